package model

import (
	"slices"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"tidegate.dev/tidegate/internal/catalog"
)

// Policy is a value of onIncompatibleSchemaChange. It is empty where none is set.
type Policy string

// What to do about a change that a table cannot take in place.
const (
	Abort          Policy = "abort"
	Backfill       Policy = "backfill"
	DisableBinding Policy = "disableBinding"
	DisableTask    Policy = "disableTask"
)

const policyKey = "onIncompatibleSchemaChange"

// Materialization is the model of a materialization.
type Materialization struct {
	Transient
	Source   jsontext.Value
	Policy   Policy
	Endpoint jsontext.Value
	Bindings []Binding
	Shards   catalog.Object

	targetNaming, secrets, triggers, syncSchedule jsontext.Value
	unknown                                       catalog.Object
}

// Binding joins a collection to a table.
type Binding struct {
	Resource jsontext.Value
	Source   Source
	Disable  bool
	Fields   Fields
	Backfill uint32
	Policy   Policy

	priority int32
	unknown  catalog.Object
}

// Source names a binding's collection, and perhaps a part of it.
type Source struct {
	Name                string
	NotBefore, NotAfter time.Time

	isObject   bool
	partitions jsontext.Value
	unknown    catalog.Object
}

// Partitions lists the values of each partition field under "include" or "exclude".
func (s *Source) Partitions(list string) map[string][]jsontext.Value {
	return Decode[map[string][]jsontext.Value](At(s.partitions, "/"+list))
}

// Fields is a binding's field selection.
type Fields struct {
	GroupBy     []string
	Require     catalog.Object
	Exclude     []string
	Recommended jsontext.Value
	// Include says that require goes by its older name.
	Include bool

	unknown catalog.Object
}

// ParseMaterialization reads a model. Keys that it does not know are kept, and listed by UnknownKeys.
func ParseMaterialization(value jsontext.Value) (*Materialization, error) {
	r := newReader(value)
	r.require("endpoint", "bindings")
	m := &Materialization{
		Transient:    takeTransient(r),
		Source:       r.either("source", "sourceCapture"),
		Policy:       takePolicy(r),
		Endpoint:     r.raw("endpoint"),
		targetNaming: r.raw("targetNaming"),
		secrets:      r.raw("secrets"),
		triggers:     r.raw("triggers"),
		syncSchedule: r.raw("syncSchedule"),
	}
	if r.has("shards") {
		m.Shards = r.open(r.raw("shards")).rest
	}
	for _, binding := range take[[]jsontext.Value](r, "bindings") {
		m.Bindings = append(m.Bindings, readBinding(r.open(binding)))
	}
	m.unknown = r.rest
	return m, *r.err
}

func takePolicy(r *reader) Policy {
	policy := take[Policy](r, policyKey)
	if !slices.Contains([]Policy{"", Abort, Backfill, DisableBinding, DisableTask}, policy) {
		r.failf("unknown variant `%s`, expected one of `abort`, `backfill`, `disableBinding`, `disableTask`", policy)
	}
	return policy
}

func readBinding(r *reader) Binding {
	r.require("resource", "source")
	b := Binding{
		Resource: r.raw("resource"),
		Source:   readSource(r, r.raw("source")),
		Disable:  take[bool](r, "disable"),
		Fields:   Fields{Recommended: jsontext.Value("true")},
		Backfill: take[uint32](r, "backfill"),
		Policy:   takePolicy(r),
		priority: take[int32](r, "priority"),
	}
	if r.has("fields") {
		b.Fields = readFields(r.open(r.raw("fields")))
	}
	b.unknown = r.rest
	return b
}

func readSource(binding *reader, value jsontext.Value) Source {
	if value.Kind() == '"' {
		return Source{Name: Decode[string](value)}
	}
	r := binding.open(value)
	r.require("name")
	s := Source{
		Name:       take[string](r, "name"),
		NotBefore:  take[time.Time](r, "notBefore"),
		NotAfter:   take[time.Time](r, "notAfter"),
		isObject:   true,
		partitions: r.raw("partitions"),
	}
	s.unknown = r.rest
	return s
}

func readFields(r *reader) Fields {
	r.require("recommended")
	f := Fields{
		GroupBy:     take[[]string](r, "groupBy"),
		Exclude:     take[[]string](r, "exclude"),
		Recommended: r.raw("recommended"),
		Include:     r.has("include"),
	}
	if kind := f.Recommended.Kind(); kind != 't' && kind != 'f' && Decode[*uint64](f.Recommended) == nil {
		r.failf("invalid value for field `recommended`: expected a boolean or a depth of 0 or more")
	}
	if require := r.either("require", "include"); require != nil {
		f.Require = Sorted(r.open(require).rest)
	}
	f.unknown = r.rest
	return f
}

// UnknownKeys lists the keys that the model's form does not have.
func (m *Materialization) UnknownKeys() []UnknownKey {
	keys := appendUnknown(nil, "materialization", m.unknown)
	for _, b := range m.Bindings {
		keys = appendUnknown(keys, "binding", b.unknown)
		keys = appendUnknown(keys, "source", b.Source.unknown)
		keys = appendUnknown(keys, "fields", b.Fields.unknown)
	}
	return keys
}

// Disabled reports whether the whole task is disabled.
func (m *Materialization) Disabled() bool { return Decode[bool](m.Shards.Get("disable")) }

// Sources lists the collections of the enabled bindings, sorted.
func (m *Materialization) Sources() []string {
	var names []string
	for _, b := range m.Bindings {
		if !b.Disable {
			names = append(names, b.Source.Name)
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// Path is the resource path that an earlier publication recorded, or nil.
func (b *Binding) Path() []string { return Decode[[]string](Members(b.Resource).Get("_meta", "path")) }

// SetPath records the resource path, which sorts the resource's keys.
func (b *Binding) SetPath(path []string) {
	resource := Members(b.Resource)
	resource.Set("_meta", catalog.Object{{Name: "path", Value: Encode(path)}}.Value())
	b.Resource = Sorted(resource).Value()
}

// Value is the stored form.
func (m *Materialization) Value() jsontext.Value {
	bindings := make([]jsontext.Value, len(m.Bindings))
	for i := range m.Bindings {
		bindings[i] = m.Bindings[i].value()
	}
	w := &writer{}
	w.Set("source", m.Source)
	w.Set("targetNaming", m.targetNaming)
	if m.Policy != Backfill {
		put(w, policyKey, m.Policy)
	}
	w.Set("endpoint", m.Endpoint)
	w.Set("secrets", m.secrets)
	w.Set("bindings", Array(bindings))
	w.object("shards", m.Shards)
	w.Set("triggers", m.triggers)
	w.Set("syncSchedule", m.syncSchedule)
	return w.finish(m.unknown)
}

func (b *Binding) value() jsontext.Value {
	w := &writer{}
	w.Set("resource", b.Resource)
	w.Set("source", b.Source.value())
	put(w, "disable", b.Disable)
	put(w, "priority", b.priority)
	w.Set("fields", b.Fields.value())
	put(w, "backfill", b.Backfill)
	put(w, policyKey, b.Policy)
	return w.finish(b.unknown)
}

func (s *Source) value() jsontext.Value {
	if !s.isObject {
		return Encode(s.Name)
	}
	w := &writer{}
	w.Set("name", Encode(s.Name))
	w.Set("partitions", s.partitions)
	put(w, "notBefore", s.NotBefore.UTC())
	put(w, "notAfter", s.NotAfter.UTC())
	return w.finish(s.unknown)
}

func (f *Fields) value() jsontext.Value {
	w := &writer{}
	w.list("groupBy", f.GroupBy)
	if f.Include {
		w.object("include", f.Require)
	} else {
		w.object("require", f.Require)
	}
	w.list("exclude", f.Exclude)
	w.Set("recommended", f.Recommended)
	return w.finish(f.unknown)
}
