package catalog

import (
	"maps"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"tidegate.dev/tidegate/internal/catalog/schema"
)

// annex is tidegate's own member of the write schema's allOf. It holds the redactions in arrays and maps, the copies,
// and whatever else cannot stand among the schema's own properties.
type annex map[schema.Path]annexed

type annexed struct {
	strategy Value
	copyOf   schema.Path
}

var wildcardKeywords = map[string]string{schema.Items: "items", schema.Values: "additionalProperties"}

func isAnnex(entry jsontext.Value) bool {
	return decode[string](members(entry).Get(commentKey)) == annexMarker
}

func readAnnex(write Object) annex {
	a := annex{}
	entries, _ := parseArray(write.Get("allOf"))
	for _, entry := range entries {
		if isAnnex(entry) {
			a.read("", members(entry))
		}
	}
	return a
}

func (a annex) read(at schema.Path, object Object) {
	if strategy := object.Get("redact", "strategy"); strategy != nil {
		source, _ := strings.CutPrefix(decode[string](object.Get(commentKey)), copyMarker)
		a[at] = annexed{Canonical(strategy), schema.Path(source)}
	}
	for _, property := range members(object.Get("properties")) {
		a.read(at.Child(schema.EscapeToken(property.Name)), members(property.Value))
	}
	for segment, keyword := range wildcardKeywords {
		if child := object.Get(keyword); child != nil {
			a.read(at.Child(segment), members(child))
		}
	}
	entries, _ := parseArray(object.Get("allOf"))
	for _, entry := range entries {
		a.read(at, members(entry))
	}
}

// writeTo returns the write schema with the annex in place of the one that it has.
func (a annex) writeTo(write Object) jsontext.Value {
	entries, _ := parseArray(write.Get("allOf"))
	if len(a) == 0 && !slices.ContainsFunc(entries, isAnnex) {
		return write.Value()
	}
	entries = slices.DeleteFunc(entries, isAnnex)
	if len(a) > 0 {
		marker := Object{{commentKey, Text(annexMarker).JSON()}}
		entries = append(entries, append(marker, a.schemaAt("", slices.Collect(maps.Keys(a)))...).Value())
	}
	write = slices.Clone(write)
	write.Set("allOf", arrayOrNil(entries))
	return write.Value()
}

// schemaAt builds the schema of one location from the paths at it and beneath it.
func (a annex) schemaAt(at schema.Path, paths []schema.Path) Object {
	var object, properties Object
	if redaction, found := a[at]; found {
		if redaction.copyOf != "" {
			object.Set(commentKey, Text(copyMarker+string(redaction.copyOf)).JSON())
		}
		object.setAt([]string{"redact", "strategy"}, redaction.strategy.JSON())
	}
	children := map[string][]schema.Path{}
	for _, path := range paths {
		if path != at {
			segment, _, _ := strings.Cut(string(path[len(at)+1:]), "/")
			children[segment] = append(children[segment], path)
		}
	}
	for _, segment := range slices.Sorted(maps.Keys(children)) {
		child := a.schemaAt(at.Child(segment), children[segment]).Value()
		if keyword := wildcardKeywords[segment]; keyword != "" {
			object.Set(keyword, child)
		} else {
			properties = append(properties, Member{schema.UnescapeToken(segment), child})
		}
	}
	// Beside properties, additionalProperties would skip the names that are listed.
	if values := object.Get("additionalProperties"); values != nil && properties != nil {
		object.Delete("additionalProperties")
		object.Set("allOf", arrayOrNil([]jsontext.Value{Object{{"additionalProperties", values}}.Value()}))
	}
	object.Set("properties", properties.valueOrNil())
	return object
}
