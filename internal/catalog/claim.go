package catalog

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"
	"time"

	"tidegate.dev/tidegate/internal/catalog/connector"
)

// Slot is a kind of address inside a binding or a collection.
type Slot string

// The slots. They are stored in status, so their text must not change.
const (
	SlotDepth      Slot = "depth"
	SlotGroupBy    Slot = "groupBy"
	SlotNotBefore  Slot = "notBefore"
	SlotField      Slot = "field"      // Name is a field; the value is Required or Excluded
	SlotConfig     Slot = "config"     // Name is a field, and Key a key of its config
	SlotReadSchema Slot = "readSchema" // Name is what the entry's marker says
	SlotProjection Slot = "projection" // Name is a field; the value is a pointer
	SlotRedaction  Slot = "redaction"  // Name is a pointer; the value is a strategy
)

// The values of SlotField. A live field that is required with a config reads as that config,
// so that a release can put the config back.
const (
	Required Value = `"required"`
	Excluded Value = `"excluded"`
)

// The keys of a field's config that SQL connectors know.
const (
	OptionDDL                = "DDL"
	OptionCastToString       = "castToString"
	OptionIgnoreStringFormat = "ignoreStringFormat"
)

// Address is one place in a binding or a collection.
type Address struct {
	Slot Slot
	Name string
	Key  string
}

// Claim is the value wanted at an address.
type Claim struct {
	Address
	Value Value
	// Pattern is set if Name is a pattern that stands for many fields.
	Pattern *Pattern
	// Implied marks the requirement that comes with a field's config.
	Implied bool
	// AllowMissing lets a claim name a location that is not there yet.
	AllowMissing bool
}

// Edit sets the value at an address. An absent value removes the entry.
type Edit struct {
	Address
	Value Value
}

// FieldAddress is the address of whether a field is required or excluded.
func FieldAddress(field string) Address { return Address{Slot: SlotField, Name: field} }

// ConfigAddress is the address of one key of a field's config, in whatever casing the key is given.
func ConfigAddress(field, key string) Address {
	return Address{Slot: SlotConfig, Name: field, Key: connector.CanonicalOption(key)}
}

// Field is the field that the address concerns, or "".
func (a Address) Field() string {
	if a.Slot == SlotField || a.Slot == SlotConfig {
		return a.Name
	}
	return ""
}

// IsDDL reports whether the address is a field's DDL.
func (a Address) IsDDL() bool { return a.Slot == SlotConfig && a.Key == OptionDDL }

// Compare orders addresses.
func (a Address) Compare(b Address) int {
	return cmp.Or(cmp.Compare(a.Slot, b.Slot), cmp.Compare(a.Name, b.Name), cmp.Compare(a.Key, b.Key))
}

// String names the address in a message.
func (a Address) String() string {
	switch a.Slot {
	case SlotField:
		return fmt.Sprintf("field %q", a.Name)
	case SlotConfig:
		return fmt.Sprintf("%s of field %q", a.Key, a.Name)
	case SlotReadSchema:
		return fmt.Sprintf("read-schema entry %q", a.Name)
	case SlotProjection, SlotRedaction:
		return fmt.Sprintf("%s %q", a.Slot, a.Name)
	case SlotDepth:
		return "recommended"
	}
	return string(a.Slot)
}

// Describe names a value at the address in a message, in the words of a manifest.
func (a Address) Describe(v Value) string {
	const longest = 80
	switch {
	case a.Slot == SlotField && v == Excluded:
		return "the exclusion of " + a.String()
	case a.Slot == SlotField:
		return "the requirement of " + a.String()
	case a.Slot == SlotReadSchema:
		v = Unmarked(v)
	}
	if len(v) > longest {
		v = Value(strings.ToValidUTF8(string(v[:longest]), "") + "…")
	}
	return fmt.Sprintf("%s = %s", a, v)
}

// Accepts reports whether a value, which may be absent, has the form that the address takes.
func (a Address) Accepts(v Value) bool {
	kind := v.JSON().Kind()
	switch a.Slot {
	case SlotDepth:
		_, err := strconv.ParseUint(string(v), 10, 31)
		return v == "" || err == nil || kind == 't' || kind == 'f'
	case SlotGroupBy:
		return v == "" || v.AsTexts() != nil
	case SlotField:
		return v == "" || v == Required || v == Excluded || kind == '{'
	case SlotNotBefore, SlotRedaction, SlotProjection:
		return v == "" || a.Meaning(v).AsText() != ""
	case SlotReadSchema:
		return v == "" || kind == '{'
	}
	return a.Slot == SlotConfig
}

// InCollection reports whether the address is in a collection, and not in a binding.
func (a Address) InCollection() bool {
	return a.Slot == SlotReadSchema || a.Slot == SlotProjection || a.Slot == SlotRedaction
}

// Same reports whether two values mean the same at this address.
func (a Address) Same(x, y Value) bool { return x == y || a.Meaning(x) == a.Meaning(y) }

// Meaning maps all the spellings that Estuary takes for a value to one.
func (a Address) Meaning(v Value) Value {
	switch a.Slot {
	case SlotDepth:
		if v == "false" {
			return "0"
		}
	case SlotNotBefore:
		if t, err := time.Parse(time.RFC3339, v.AsText()); err == nil {
			return Text(t.UTC().Format(time.RFC3339Nano))
		}
	case SlotField:
		if v.JSON().Kind() == '{' {
			return Required
		}
	case SlotConfig:
		if v == "false" || v == "null" || v == `""` {
			return ""
		}
	case SlotProjection:
		if location := members(v.JSON()).Get("location"); location != nil {
			return Canonical(location)
		}
	}
	return v
}
