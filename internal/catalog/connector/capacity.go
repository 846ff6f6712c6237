package connector

import (
	"cmp"
	"slices"
	"strings"
)

// Capacity is how much a column holds. At most one of Length, Precision and Bits is set.
type Capacity struct {
	Length int
	// InBytes is true where Length counts bytes of UTF-8, and not characters.
	InBytes bool

	Precision, Scale int
	// Bits is the width of a signed integer.
	Bits int
}

var integerBits = map[string]int{"smallint": 16, "int": 32, "integer": 32, "bigint": 64}

// Capacity reads the limit in a DDL. It is zero for a type that has none, or whose limit is not known.
func (c *Connector) Capacity(ddl string) Capacity {
	dialect := c.orUnlisted().dialect
	d := dialect.parse(ddl)
	switch meaning := meaningOf(d.name); {
	case d.array || d.has("unsigned"):
	case slices.Contains(boundedStrings, d.name) && d.size() > 0:
		return Capacity{Length: d.size(), InBytes: dialect.countsBytes && !strings.HasPrefix(d.name, "n")}
	case integerBits[d.name] > 0:
		return cmp.Or(dialect.integers, Capacity{Bits: integerBits[d.name]})
	case meaning != nil && meaning.exact:
		precision, scale := d.precision()
		return Capacity{Precision: precision, Scale: scale}
	}
	return Capacity{}
}
