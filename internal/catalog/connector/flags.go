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

const flagAdoptTables = "allow_existing_tables_for_new_bindings"

// On reports whether a flag that is off by default is turned on.
func (f Flags) On(name string) bool { return f.lastMention(name) == name }

// turnedOff reports whether a flag that is on by default is turned off.
func (f Flags) turnedOff(name string) bool { return strings.HasPrefix(f.lastMention(name), "no_") }

// lastMention is the entry that decides a flag, or empty.
func (f Flags) lastMention(name string) (last string) {
	for entry := range strings.SplitSeq(string(f), ",") {
		entry = strings.TrimSpace(entry)
		if strings.TrimPrefix(entry, "no_") == name {
			last = entry
		}
	}
	return last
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
