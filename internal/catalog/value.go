package catalog

import (
	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// Value is canonical JSON text, so that == compares by meaning. The empty Value is an absent one.
type Value string

// Canonical sorts members and normalises spacing, escapes and fractions. Integers keep every digit.
// Text that is not JSON is absent.
func Canonical(raw []byte) Value {
	value := jsontext.Value(raw).Clone()
	if value.Canonicalize(jsontext.CanonicalizeRawInts(false)) != nil {
		return ""
	}
	return Value(value)
}

// Text is the Value of a string.
func Text(s string) Value {
	quoted, _ := jsontext.AppendQuote(nil, s)
	return Value(quoted)
}

// Texts is the Value of a list of strings. An empty list is absent.
func Texts(list []string) Value {
	items := make([]jsontext.Value, len(list))
	for i, s := range list {
		items[i] = Text(s).JSON()
	}
	return Value(arrayOrNil(items))
}

// JSON is the value's text, or nil if it is absent.
func (v Value) JSON() jsontext.Value {
	if v == "" {
		return nil
	}
	return jsontext.Value(v)
}

// AsText is the string that the value holds, or "".
func (v Value) AsText() string { return decode[string](v.JSON()) }

// AsTexts is the list of strings that the value holds, or nil.
func (v Value) AsTexts() []string { return decode[[]string](v.JSON()) }

// decode reads a part of a model that Estuary has validated. What is absent, or of another type, is the zero value.
func decode[T string | bool | uint32 | []string](raw jsontext.Value) T {
	var value, zero T
	if len(raw) == 0 || json.Unmarshal(raw, &value) != nil {
		return zero
	}
	return value
}
