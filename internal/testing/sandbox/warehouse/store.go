package warehouse

import (
	"encoding/base64"
	"fmt"
	"strings"
	"time"

	"tidegate.dev/tidegate/internal/testing/sandbox/document"
)

// Store writes a document as a row. Without delta updates, it replaces the row that has the same key.
// It names every selected column, so a column's DEFAULT never applies.
func (db *Database) Store(b *Binding, d document.Document) error {
	var names, places, matches []string
	var values, keys [][]byte
	for i, f := range b.Fields {
		value, err := b.parameter(&f, d)
		if err != nil {
			return fmt.Errorf("converting field %q: %w", f.Name, err)
		}
		names, places, values = append(names, f.identifier()), append(places, fmt.Sprintf("$%d", i+1)), append(values, value)
		if f.IsKey {
			keys = append(keys, value)
			matches = append(matches, fmt.Sprintf("%s = $%d", f.identifier(), len(b.Fields)+len(keys)))
		}
	}
	columns, row := strings.Join(names, ", "), strings.Join(places, ", ")
	if !b.DeltaUpdates {
		update := fmt.Sprintf("UPDATE %s SET (%s) = ROW(%s) WHERE %s", b.Table, columns, row, strings.Join(matches, " AND "))
		if result := db.run(update, append(values, keys...)); result.Err != nil || result.CommandTag.RowsAffected() > 0 {
			return result.Err
		}
	}
	return db.run(fmt.Sprintf("INSERT INTO %s (%s) VALUES (%s)", b.Table, columns, row), values).Err
}

// parameter is the text that is sent for a field, or nil for NULL.
func (b *Binding) parameter(f *Field, d document.Document) ([]byte, error) {
	value, found := f.valueIn(d)
	if !found && f.Default != nil {
		holder, err := document.Parse(fmt.Appendf(nil, `{"default":%s}`, f.Default))
		if err != nil {
			return nil, err
		}
		value = holder["default"]
	}
	text, isString := value.(string)
	switch sentAs := b.typeOf(f); {
	case value == nil:
		return nil, nil
	case !isString, sentAs == jsonType, sentAs == jsonbType:
		return []byte(document.Encode(value)), nil
	case sentAs == binaryType:
		decoded, err := base64.StdEncoding.DecodeString(text)
		return fmt.Appendf(nil, `\x%x`, decoded), err
	}
	return []byte(text), nil
}

// valueIn also knows the two fields that Estuary computes.
func (f *Field) valueIn(d document.Document) (value any, found bool) {
	switch {
	case f.Pointer == document.UUIDPointer && f.ContentEncoding == "uuid":
		return d.WrittenAt().Format(time.RFC3339Nano), true
	case f.Pointer == "/_meta/flow_truncated":
		return false, true
	}
	return d.At(f.Pointer)
}
