package selection

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"tidegate.dev/tidegate/internal/catalog/schema"
)

// Unlimited is the Depth of `recommended: true`.
const Unlimited = -1

// Fields is a binding's fields stanza.
type Fields struct {
	GroupBy []string
	// Require holds each required field's configuration, which selection does not read.
	Require map[string]jsontext.Value
	Exclude []string
	// Depth is how many levels of fields are selected without being asked for.
	Depth int
}

// ParseFields reads a fields stanza. An absent one selects to an Unlimited depth.
// Unknown members are skipped, since Estuary adds them often.
func ParseFields(stanza []byte) (Fields, error) {
	if len(stanza) == 0 || string(stanza) == "null" {
		return Fields{Depth: Unlimited}, nil
	}
	var parsed struct {
		GroupBy     []string                  `json:"groupBy"`
		Require     map[string]jsontext.Value `json:"require"`
		Include     map[string]jsontext.Value `json:"include"`
		Exclude     []string                  `json:"exclude"`
		Recommended jsontext.Value            `json:"recommended"`
	}
	if err := json.Unmarshal(stanza, &parsed); err != nil {
		return Fields{}, fmt.Errorf("malformed fields: %w", err)
	}
	if parsed.Include != nil {
		if parsed.Require != nil {
			return Fields{}, errors.New("fields has both require and include, which mean the same; keep only require")
		}
		parsed.Require = parsed.Include
	}
	depth, err := parseDepth(parsed.Recommended)
	if err != nil {
		return Fields{}, err
	}
	return Fields{GroupBy: parsed.GroupBy, Require: parsed.Require, Exclude: parsed.Exclude, Depth: depth}, nil
}

func parseDepth(recommended jsontext.Value) (int, error) {
	switch recommended.Kind() {
	case 't':
		return Unlimited, nil
	case 'f':
		return 0, nil
	}
	depth, err := strconv.Atoi(string(recommended))
	if err != nil || depth < 0 {
		return 0, errors.New("fields must set recommended to true, false or a depth of 0 or more")
	}
	return depth, nil
}

// Keys names the fields by which a binding groups documents: its groupBy, or else the collection's key.
func Keys(c *schema.Collection, f Fields) []string {
	if len(f.GroupBy) > 0 {
		return slices.Clone(f.GroupBy)
	}
	keys := make([]string, len(c.Key))
	for i, pointer := range c.Key {
		keys[i] = strings.TrimPrefix(pointer, "/")
	}
	return keys
}
