// Package model reads catalog specs as strictly as Estuary does, and writes them in the form that Estuary stores.
// It shares no code with tidegate's own editing of specs, so that each is a check on the other.
package model

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"tidegate.dev/tidegate/internal/catalog"
	"tidegate.dev/tidegate/internal/catalog/schema"
)

// Members splits an object. Any other value has no members.
func Members(value jsontext.Value) catalog.Object {
	object, _ := catalog.ParseObject(value)
	return object
}

// Sorted orders an object's members by name, in place.
func Sorted(object catalog.Object) catalog.Object {
	slices.SortFunc(object, func(a, b catalog.Member) int { return strings.Compare(a.Name, b.Name) })
	return object
}

// Encode marshals a Go value that is known to have a JSON form.
func Encode[T any](value T) jsontext.Value {
	text, err := json.Marshal(value, json.Deterministic(true), jsontext.AllowInvalidUTF8(true))
	if err != nil {
		panic(err)
	}
	return text
}

// Decode unmarshals a value. What is absent, or of another type, is the zero value.
func Decode[T any](value jsontext.Value) T {
	var decoded, zero T
	if len(value) == 0 || json.Unmarshal(value, &decoded) != nil {
		return zero
	}
	return decoded
}

// Array joins values without parsing them again.
func Array(items []jsontext.Value) jsontext.Value {
	out := jsontext.Value{'['}
	for i, item := range items {
		if i > 0 {
			out = append(out, ',')
		}
		out = append(out, item...)
	}
	return append(out, ']')
}

// Normalize does to JSON text what a trip through Estuary's GraphQL server does: key order stays,
// spacing and escapes do not, and every number but a 64-bit integer passes through a float.
func Normalize(value jsontext.Value) (jsontext.Value, error) {
	var out bytes.Buffer
	decoder, encoder := jsontext.NewDecoder(bytes.NewBuffer(value)), jsontext.NewEncoder(&out)
	for {
		token, err := decoder.ReadToken()
		switch {
		case errors.Is(err, io.EOF):
			return bytes.TrimSpace(out.Bytes()), nil
		case err != nil:
		case token.Kind() == '0':
			err = encoder.WriteValue(normalNumber(token.String()))
		default:
			err = encoder.WriteToken(token)
		}
		if err != nil {
			return nil, err
		}
	}
}

func normalNumber(text string) jsontext.Value {
	_, signed := strconv.ParseInt(text, 10, 64)
	_, unsigned := strconv.ParseUint(text, 10, 64)
	if signed == nil || unsigned == nil {
		return jsontext.Value(text)
	}
	float, _ := strconv.ParseFloat(text, 64)
	number := jsontext.Value(jsontext.Float(float).String())
	if !bytes.ContainsAny(number, ".e") {
		number = append(number, ".0"...)
	}
	return number
}

// At returns the value at a JSON pointer, or nil.
func At(value jsontext.Value, pointer string) jsontext.Value {
	for _, token := range schema.Tokens(pointer) {
		if value.Kind() != '[' {
			value = Members(value).Get(token)
			continue
		}
		items := Decode[[]jsontext.Value](value)
		i, err := strconv.Atoi(token)
		if err != nil || i < 0 || i >= len(items) {
			return nil
		}
		value = items[i]
	}
	return value
}

// SetAt replaces the value at a JSON pointer, and makes the objects on the way.
// The token "-" appends to an array, and a nil replacement removes.
func SetAt(value jsontext.Value, pointer string, replacement jsontext.Value) (jsontext.Value, error) {
	return setAt(value, schema.Tokens(pointer), replacement)
}

func setAt(value jsontext.Value, tokens []string, replacement jsontext.Value) (jsontext.Value, error) {
	switch {
	case len(tokens) == 0:
		return replacement, nil
	case value.Kind() == '[' || tokens[0] == "-" && value == nil:
		return setItem(Decode[[]jsontext.Value](value), tokens, replacement)
	}
	object, err := catalog.ParseObject(value)
	if err != nil {
		return nil, err
	}
	child, err := setAt(object.Get(tokens[0]), tokens[1:], replacement)
	object.Set(tokens[0], child)
	return object.Value(), err
}

func setItem(items []jsontext.Value, tokens []string, replacement jsontext.Value) (jsontext.Value, error) {
	i, err := strconv.Atoi(tokens[0])
	if tokens[0] == "-" {
		i, items = len(items), append(items, nil)
	} else if err != nil || i < 0 || i >= len(items) {
		return nil, fmt.Errorf("an array of %d items has no item %q", len(items), tokens[0])
	}
	items[i], err = setAt(items[i], tokens[1:], replacement)
	return Array(slices.DeleteFunc(items, func(item jsontext.Value) bool { return item == nil })), err
}

// Walk visits every scalar within a value, in document order.
func Walk(value jsontext.Value, visit func(pointer string, scalar jsontext.Value)) {
	decoder := jsontext.NewDecoder(bytes.NewBuffer(value))
	for {
		kind, length := decoder.StackIndex(decoder.StackDepth())
		isName := kind == '{' && length%2 == 0
		if next := decoder.PeekKind(); isName || strings.ContainsRune("{}[]", rune(next)) {
			if _, err := decoder.ReadToken(); err != nil {
				return
			}
			continue
		}
		scalar, err := decoder.ReadValue()
		if err != nil {
			return
		}
		visit(string(decoder.StackPointer()), scalar)
	}
}
