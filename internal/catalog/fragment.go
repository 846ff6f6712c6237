package catalog

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"tidegate.dev/tidegate/internal/catalog/schema"
)

// The limits on a schema in a resource. What it adds is kept in status twice at most, so it must stay well inside etcd's limit.
const (
	MaxFragmentBytes = 256 << 10
	MaxFragmentDepth = 64
	// MaxNesting bounds any JSON in a resource. A level of a schema takes two of it.
	MaxNesting = 256
)

// ErrRedactInReadSchema refuses a redaction that would protect nothing.
var ErrRedactInReadSchema = errors.New(
	"redact is not allowed in a read schema, where the value has already been stored; use a FieldRedaction")

var (
	keywordsWithSchemas = []string{
		"additionalItems", "additionalProperties", "allOf", "anyOf", "contains", "else", "if", "items", "not",
		"oneOf", "prefixItems", "propertyNames", "then", "unevaluatedItems", "unevaluatedProperties",
	}
	keywordsWithNamedSchemas = []string{"$defs", "definitions", "dependentSchemas", "patternProperties", "properties"}
)

// ParseFragment reads a schema that a user wrote for a read schema. A bare YAML null among its types becomes "null".
func ParseFragment(raw []byte) (Value, error) {
	if err := CheckSize(raw); err != nil {
		return "", err
	}
	if jsontext.Value(raw).Kind() != '{' {
		return "", errors.New("the schema must be an object, such as {type: string}")
	}
	tidied, err := tidy(raw, 0)
	if err != nil {
		return "", err
	}
	return Canonical(tidied), nil
}

// CheckSize refuses JSON from a resource that is too large or too deeply nested.
func CheckSize(raw []byte) error {
	if len(raw) > MaxFragmentBytes {
		return fmt.Errorf("it has %d bytes and the limit is %d; split it over several resources", len(raw), MaxFragmentBytes)
	}
	for decoder := jsontext.NewDecoder(bytes.NewBuffer(raw)); decoder.PeekKind() != 0; {
		if _, err := decoder.ReadToken(); err != nil {
			return err
		}
		if decoder.StackDepth() > MaxNesting {
			return fmt.Errorf("it is nested more than %d levels deep; flatten it", MaxNesting)
		}
	}
	return nil
}

// CheckPointer refuses a location that is nested past the limit.
func CheckPointer(pointer string) error {
	if strings.Count(pointer, "/") > MaxFragmentDepth {
		return fmt.Errorf("the path is more than %d levels deep; give a shorter one", MaxFragmentDepth)
	}
	return nil
}

// tidy visits only the places that hold schemas, so a property or a default that is named type or redact is left alone.
func tidy(raw jsontext.Value, depth int) (jsontext.Value, error) {
	if depth > MaxFragmentDepth {
		return nil, fmt.Errorf("the schema is nested more than %d levels deep; flatten it", MaxFragmentDepth)
	}
	deeper := func(child jsontext.Value) (jsontext.Value, error) { return tidy(child, depth+1) }
	if raw.Kind() != '{' {
		return mapChildren(raw, deeper)
	}
	object, err := ParseObject(raw)
	for i := 0; i < len(object) && err == nil; i++ {
		switch keyword := &object[i]; {
		case keyword.Name == "redact":
			err = ErrRedactInReadSchema
		case keyword.Name == "type":
			keyword.Value, _ = quoteNull(keyword.Value)
			keyword.Value, err = mapChildren(keyword.Value, quoteNull)
		case slices.Contains(keywordsWithSchemas, keyword.Name):
			keyword.Value, err = deeper(keyword.Value)
		case slices.Contains(keywordsWithNamedSchemas, keyword.Name):
			keyword.Value, err = mapChildren(keyword.Value, deeper)
		}
	}
	return object.Value(), err
}

func quoteNull(value jsontext.Value) (jsontext.Value, error) {
	if value.Kind() == 'n' {
		return Text("null").JSON(), nil
	}
	return value, nil
}

// mapChildren replaces each item of a list, or each value of an object. Anything else is returned as it is.
func mapChildren(raw jsontext.Value, replace func(jsontext.Value) (jsontext.Value, error)) (_ jsontext.Value, err error) {
	if items, _ := parseArray(raw); len(items) > 0 {
		for i := 0; i < len(items) && err == nil; i++ {
			items[i], err = replace(items[i])
		}
		return arrayOrNil(items), err
	}
	if object := members(raw); len(object) > 0 {
		for i := 0; i < len(object) && err == nil; i++ {
			object[i].Value, err = replace(object[i].Value)
		}
		return object.Value(), err
	}
	return raw, nil
}

// Declaration is what a schema says of one location that it reaches through properties.
type Declaration struct {
	Pointer string
	// Keywords are the location's own, without properties and required.
	Keywords Object
	Required bool
	// Parent is true if the schema declares locations beneath this one.
	Parent bool
}

// Declarations lists the locations that a schema names in properties and required, at any depth.
func Declarations(fragment Value) []Declaration {
	return appendDeclarations(nil, "", members(fragment.JSON()), 0)
}

func appendDeclarations(out []Declaration, parent string, object Object, depth int) []Declaration {
	if depth > MaxFragmentDepth {
		return out
	}
	required := map[string]bool{}
	names := decode[[]string](object.Get("required"))
	for _, name := range names {
		required[name] = true
	}
	for _, property := range members(object.Get("properties")) {
		pointer, child := parent+"/"+schema.EscapeToken(property.Name), members(property.Value)
		keywords := slices.DeleteFunc(slices.Clone(child), func(m Member) bool { return m.Name == "properties" || m.Name == "required" })
		out = append(out, Declaration{pointer, keywords, required[property.Name], len(keywords) < len(child)})
		out = appendDeclarations(out, pointer, child, depth+1)
		delete(required, property.Name)
	}
	for _, name := range names {
		if required[name] {
			out = append(out, Declaration{Pointer: parent + "/" + schema.EscapeToken(name), Required: true})
		}
	}
	return out
}
