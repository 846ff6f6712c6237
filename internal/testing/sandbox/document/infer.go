package document

import (
	"encoding/json"
	"math/bits"
	"slices"
	"strconv"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/santhosh-tekuri/jsonschema/v6"
)

// Widen returns an inferred schema that also admits the documents. With no schema, it infers one from them alone.
// It leaves a part that has no type as it is, and prunes nothing.
func Widen(inferred []byte, documents []Document) (string, error) {
	var schema any = false
	if inferred != nil {
		parsed, err := Parse(inferred)
		if err != nil {
			return "", err
		}
		schema = map[string]any(parsed)
	}
	for _, d := range documents {
		schema = widen(schema, map[string]any(d))
	}
	return Encode(schema), nil
}

func widen(current, value any) any {
	schema, _ := current.(map[string]any)
	switch {
	case current == nil, current == false:
		schema = map[string]any{}
	case schema["type"] == nil:
		return current
	}
	isFirst := addType(schema, typeOf(value))
	switch value := value.(type) {
	case string:
		widenString(schema, value, isFirst)
	case json.Number:
		number, _ := value.Float64()
		if bound, isSet := numberOf(schema["minimum"]); isSet && number < bound {
			schema["minimum"] = value
		}
		if bound, isSet := numberOf(schema["maximum"]); isSet && number > bound {
			schema["maximum"] = value
		}
	case []any:
		for _, item := range value {
			schema["items"] = widen(schema["items"], item)
		}
	case map[string]any:
		widenObject(schema, value, isFirst)
	}
	return schema
}

func typeOf(value any) string {
	switch value := value.(type) {
	case nil:
		return "null"
	case bool:
		return "boolean"
	case string:
		return "string"
	case []any:
		return "array"
	case json.Number:
		if strings.ContainsAny(value.String(), ".eE") {
			return "number"
		}
		return "integer"
	}
	return "object"
}

// addType reports whether the type is new to the schema.
func addType(schema map[string]any, name string) bool {
	types := stringsOf(schema["type"])
	if slices.Contains(types, name) || name == "integer" && slices.Contains(types, "number") {
		return false
	}
	if name == "number" {
		types = slices.DeleteFunc(types, func(other string) bool { return other == "integer" })
	}
	schema["type"] = name
	if len(types) > 0 {
		schema["type"] = slices.Sorted(slices.Values(append(types, name)))
	}
	return true
}

func stringsOf(keyword any) (names []string) {
	switch keyword := keyword.(type) {
	case string:
		return []string{keyword}
	case []string:
		return keyword
	case []any:
		for _, item := range keyword {
			names = append(names, stringsOf(item)...)
		}
	}
	return names
}

func numberOf(keyword any) (number float64, isSet bool) {
	text, _ := keyword.(json.Number)
	number, err := text.Float64()
	return number, err == nil
}

// inferredFormats are the formats that inference looks for, in order.
var inferredFormats = []string{"integer", "number", "date-time", "date", "uuid"}

var formatSchemas sync.Map

func hasFormat(text, format string) bool {
	schema, isKnown := formatSchemas.Load(format)
	if !isKnown {
		compiled, err := compile(map[string]any{rootURL: map[string]any{"format": format}})
		if err != nil {
			return false
		}
		schema, _ = formatSchemas.LoadOrStore(format, compiled.root)
	}
	return schema.(*jsonschema.Schema).Validate(text) == nil
}

func widenString(schema map[string]any, text string, isFirst bool) {
	length := utf8.RuneCountInString(text)
	if bound, isSet := numberOf(schema["maxLength"]); isFirst || isSet && float64(length) > bound {
		nextPowerOfTwo := 1 << bits.Len(uint(max(length, 1)-1))
		schema["maxLength"] = json.Number(strconv.Itoa(nextPowerOfTwo))
	}
	if bound, isSet := numberOf(schema["minLength"]); isSet && float64(length) < bound {
		delete(schema, "minLength")
	}
	if format, isSet := schema["format"].(string); isSet && !hasFormat(text, format) {
		delete(schema, "format")
	}
	if !isFirst {
		return
	}
	if i := slices.IndexFunc(inferredFormats, func(format string) bool { return hasFormat(text, format) }); i >= 0 {
		schema["format"] = inferredFormats[i]
	}
}

func widenObject(schema, object map[string]any, isFirst bool) {
	properties, _ := schema["properties"].(map[string]any)
	if properties == nil {
		properties = map[string]any{}
	}
	required := stringsOf(schema["required"])
	_, isPruned := schema["additionalProperties"].(map[string]any)
	for name, child := range object {
		if isPruned && properties[name] == nil {
			schema["additionalProperties"] = widen(schema["additionalProperties"], child)
			continue
		}
		properties[name] = widen(properties[name], child)
		if isFirst {
			required = append(required, name)
		}
	}
	required = slices.DeleteFunc(required, func(name string) bool {
		_, present := object[name]
		return !present
	})
	slices.Sort(required)
	delete(schema, "required")
	if len(required) > 0 {
		schema["required"] = required
	}
	if len(properties) > 0 {
		schema["properties"] = properties
	}
	if isFirst {
		schema["additionalProperties"] = false
	}
}
