package catalog

import (
	"maps"
	"slices"

	"github.com/go-json-experiment/json/jsontext"

	"tidegate.dev/tidegate/internal/catalog/schema"
)

// redactionMarker is on the schemas that were made only to hold a redaction, so that a release removes no one else's.
const redactionMarker = markerPrefix + "redaction"

type redactionEdit struct {
	tokens   []string
	strategy Value
}

// editRedactions writes under the write schema's own properties, which auto-discover leaves alone.
func editRedactions(collection *Object, edits []Edit) {
	redactions := make([]redactionEdit, len(edits))
	for i, edit := range edits {
		redactions[i] = redactionEdit{schema.Tokens(edit.Name), edit.Value}
	}
	key := writeSchemaKey(*collection)
	collection.Set(key, redact(collection.Get(key), redactions))
}

// redact returns a schema with the edits applied, or nil if nothing but our marker would be left of it.
func redact(raw jsontext.Value, edits []redactionEdit) jsontext.Value {
	marker := Object{{commentKey, Text(redactionMarker).JSON()}}
	object := members(raw)
	switch {
	case raw == nil:
		object = slices.Clone(marker)
	case raw.Kind() == 'f':
		return raw
	}
	children := map[string][]redactionEdit{}
	for _, edit := range edits {
		switch {
		case len(edit.tokens) > 0:
			children[edit.tokens[0]] = append(children[edit.tokens[0]], redactionEdit{edit.tokens[1:], edit.strategy})
		case edit.strategy == "":
			object.Delete("redact")
		default:
			object.setAt([]string{"redact", "strategy"}, edit.strategy.JSON())
		}
	}
	if len(children) > 0 {
		properties := members(object.Get("properties"))
		for _, name := range slices.Sorted(maps.Keys(children)) {
			properties.Set(name, redact(properties.Get(name), children[name]))
		}
		object.Set("properties", properties.valueOrNil())
	}
	if len(object) == 1 && string(object.Value()) == string(marker.Value()) {
		return nil
	}
	return object.Value()
}
