package warehouse

import (
	"slices"
	"strings"
)

// Binding is what the connector is told about one table.
type Binding struct {
	Table        Table
	Backfill     uint32
	DeltaUpdates bool
	// Fields are those that are selected, with the keys first.
	Fields []Field
	// Flags is the endpoint's advanced.feature_flags.
	Flags string
}

// Field is a selected projection, with its field config.
type Field struct {
	Name, Pointer string
	IsKey         bool
	// Types are JSON types, without null.
	Types []string
	// NotNull says that every document has a value other than null here.
	NotNull bool
	// Default is JSON, or nil.
	Default                                   []byte
	Format, ContentEncoding, ContentMediaType string
	Enum                                      []string
	// IsWide says that an integer may not fit 64 bits.
	IsWide bool

	CastToString bool
	DDL          string
}

// ColumnName is the name that PostgreSQL gives a field's column.
func ColumnName(field string) string {
	const maxBytes = 63
	return strings.ToValidUTF8(field[:min(len(field), maxBytes)], "")
}

func (f *Field) identifier() string { return Quote(ColumnName(f.Name)) }

func (f *Field) hasTypes(types ...string) bool { return slices.Equal(f.Types, types) }

func (b *Binding) keys() []Field {
	return slices.DeleteFunc(slices.Clone(b.Fields), func(f Field) bool { return !f.IsKey })
}

// flag reads a feature flag, whose last mention decides.
func (b *Binding) flag(name string, byDefault bool) bool {
	for _, mention := range slices.Backward(strings.Split(b.Flags, ",")) {
		switch strings.TrimSpace(mention) {
		case name:
			return true
		case "no_" + name:
			return false
		}
	}
	return byDefault
}
