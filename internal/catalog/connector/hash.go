package connector

import (
	"fmt"

	"tidegate.dev/tidegate/internal/catalog/schema"
)

// CheckHashFits returns an error if a column of this DDL is known not to hold what sha256 redaction writes.
func (c *Connector) CheckHashFits(ddl string) error {
	c = c.orUnlisted()
	length, meaning := c.Capacity(ddl).Length, meaningOf(c.dialect.parse(ddl).name)
	switch {
	case length > 0 && length < schema.HashLength && !c.tables.widensStrings:
		return fmt.Errorf("a hash has %d characters, and a column of the DDL %q holds %d", schema.HashLength, ddl, length)
	case meaning != nil && !meaning.holdsText():
		return fmt.Errorf("a hash is text, which a column of the DDL %q does not hold", ddl)
	}
	return nil
}

// holdsText is true for JSON types too, which take any value.
func (m *meaning) holdsText() bool {
	return m.like.Types == schema.Object || (m.like.Types == schema.String && m.like.Format == "")
}
