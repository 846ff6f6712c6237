package connector

import (
	"slices"
	"strings"
)

// Flags is the text of an endpoint's advanced.feature_flags: names between commas, each turned off by "no_" before it.
type Flags string

// The flags that decide what a backfill does.
const (
	FlagAlwaysDrop = "always_drop_tables_on_backfill"
	FlagRetainData = "retain_existing_data_on_backfill"
)

const (
	flagAdoptTables    = "allow_existing_tables_for_new_bindings"
	flagDateKeysAsText = "datetime_keys_as_string"
	flagBinary         = "native_binary_column_type"
	flagEnum           = "enum"
	flagJSONB          = "jsonb"
	flagObjectsAsJSON  = "objects_and_arrays_as_json"
)

var onByDefault = []string{flagDateKeysAsText, flagBinary, flagEnum, flagJSONB, flagObjectsAsJSON}

// On reports whether a flag is on. Its last mention decides, or else its default.
func (f Flags) On(name string) bool {
	on := slices.Contains(onByDefault, name)
	for entry := range strings.SplitSeq(string(f), ",") {
		if mentioned, off := strings.CutPrefix(strings.TrimSpace(entry), "no_"); mentioned == name {
			on = !off
		}
	}
	return on
}

// With turns a flag on, if it is off, by mentioning it last.
func (f Flags) With(name string) Flags {
	switch {
	case f.On(name):
		return f
	case f == "":
		return Flags(name)
	}
	return f + "," + Flags(name)
}

// Without removes the mention that With added, and leaves every other byte as it is.
func (f Flags) Without(name string) Flags {
	entries := strings.Split(string(f), ",")
	for i, entry := range slices.Backward(entries) {
		switch strings.TrimSpace(entry) {
		case name:
			return Flags(strings.Join(slices.Delete(entries, i, i+1), ","))
		case "no_" + name:
			return f
		}
	}
	return f
}
