package model

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"tidegate.dev/tidegate/internal/catalog"
)

// reader takes the known members out of one object. Readers of one model share its first error.
type reader struct {
	rest catalog.Object
	err  *error
}

func newReader(value jsontext.Value) *reader {
	return (&reader{err: new(error)}).open(value)
}

func (r *reader) open(value jsontext.Value) *reader {
	object, err := catalog.ParseObject(value)
	if err != nil || value.Kind() != '{' {
		r.failf("invalid type: expected an object")
	}
	return &reader{rest: object, err: r.err}
}

func (r *reader) failf(format string, args ...any) {
	*r.err = cmp.Or(*r.err, fmt.Errorf(format, args...))
}

func (r *reader) has(name string) bool { return r.rest.Get(name) != nil }

func (r *reader) raw(name string) jsontext.Value {
	value := r.rest.Get(name)
	r.rest.Delete(name)
	return value
}

func (r *reader) require(names ...string) {
	for _, name := range names {
		if !r.has(name) {
			r.failf("missing field `%s`", name)
		}
	}
}

// either takes a member that also has an older name.
func (r *reader) either(name, older string) jsontext.Value {
	if !r.has(older) {
		return r.raw(name)
	}
	if r.raw(name) != nil {
		r.failf("duplicate field `%s`", name)
	}
	return r.raw(older)
}

func take[T any](r *reader, name string) T {
	var decoded T
	if value := r.raw(name); value != nil && (value.Kind() == 'n' || json.Unmarshal(value, &decoded) != nil) {
		r.failf("invalid value for field `%s`: expected %T", name, decoded)
	}
	return decoded
}

// writer builds an object in the stored form, which leaves out what is empty.
type writer struct{ catalog.Object }

func put[T comparable](w *writer, name string, value T) {
	var zero T
	if value != zero {
		w.Set(name, Encode(value))
	}
}

func (w *writer) list(name string, items []string) {
	if len(items) > 0 {
		w.Set(name, Encode(items))
	}
}

func (w *writer) object(name string, members catalog.Object) {
	if len(members) > 0 {
		w.Set(name, members.Value())
	}
}

func (w *writer) finish(unknown catalog.Object) jsontext.Value {
	return append(w.Object, unknown...).Value()
}

// UnknownKey is a key that the model's form does not have, at one level of a model.
type UnknownKey struct{ Level, Name string }

func appendUnknown(keys []UnknownKey, level string, rest catalog.Object) []UnknownKey {
	for _, member := range rest {
		if key := (UnknownKey{level, member.Name}); !slices.Contains(keys, key) {
			keys = append(keys, key)
		}
	}
	return keys
}

// Transient holds the keys that steer one publication and are never stored.
type Transient struct{ Delete, Reset bool }

func takeTransient(r *reader) Transient {
	r.raw("expectPubId")
	return Transient{Delete: take[bool](r, "delete"), Reset: take[bool](r, "reset")}
}
