// Package connector knows Estuary's materialization connectors: the options that they take, the columns that they
// make, and what they do to a table when its binding changes. It is pure, and connects to nothing.
package connector

import (
	"encoding/json"
	"path"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
)

// BackfillKind says what a backfill does to the data that a destination holds.
type BackfillKind uint8

// The kinds of backfill.
const (
	// Truncates empties the table, and drops it only where the change or a flag demands that.
	Truncates BackfillKind = iota
	// AlwaysDrops drops the table and creates it again.
	AlwaysDrops
	// Resends deletes nothing, and sends every document again.
	Resends
)

// Connector is one of Estuary's connectors. Every method is safe on nil, which stands for an unknown image.
type Connector struct {
	// Name is the image's name after "materialize-". A variant has the name of the program that it runs.
	Name     string
	Backfill BackfillKind
	// HasFlags says whether the endpoint config has advanced.feature_flags.
	HasFlags bool
	SQL      bool
	// CaseInsensitive says whether names that differ only in case are one column.
	CaseInsensitive bool

	variants []string
	// options are the field config keys that take effect, and others is the fate of the rest.
	options []string
	others  treatment
	demands demands
	// types is nil where nothing is kept that a new type could conflict with.
	types *typeSystem
	// syntax lists the ways in which the destination may read a DDL.
	syntax []syntax

	tableKey, schemaKey string
	delta               deltaMode
	fold                func(field string) string
	quote               func(identifier string) string
	maxName             int
}

type deltaMode uint8

const (
	deltaByResource deltaMode = iota
	deltaNever
	deltaAlways
)

// generic stands in for an unknown image: a SQL destination of no particular dialect.
var generic = &Connector{SQL: true, options: sqlOptions, others: ignored, types: genericTypes(), syntax: everySyntax}

func (c *Connector) orGeneric() *Connector {
	if c == nil {
		return generic
	}
	return c
}

var byName = func() map[string]*Connector {
	index := map[string]*Connector{}
	for _, c := range connectors {
		index[c.Name] = c
		for _, name := range c.variants {
			variant := *c
			if types, ok := variantTypes[name]; ok {
				variant.types = types
			}
			index[name] = &variant
		}
	}
	return index
}()

// Lookup finds the connector of an image by its name alone, whatever its registry, tag or digest.
func Lookup(image string) (*Connector, bool) {
	image, _, _ = strings.Cut(image, "@")
	name, _, _ := strings.Cut(path.Base(image), ":")
	name, ok := strings.CutPrefix(name, "materialize-")
	if !ok {
		return nil, false
	}
	c, ok := byName[name]
	return c, ok
}

// TablePath guesses the resource path of a binding that Estuary has not validated yet, or returns nil.
// It lacks the schema where the binding leaves that to the endpoint.
func (c *Connector) TablePath(resource jsontext.Value) []string {
	if c == nil {
		return nil
	}
	table, schema := member[string](resource, c.tableKey), member[string](resource, c.schemaKey)
	switch {
	case table == "":
		return nil
	case schema == "":
		return []string{table}
	}
	return []string{schema, table}
}

// DeltaUpdates reports whether a binding appends documents, where standard updates keep one row for each key.
func (c *Connector) DeltaUpdates(resource jsontext.Value) bool {
	mode := c.orGeneric().delta
	return mode == deltaAlways || mode == deltaByResource && member[bool](resource, "delta_updates")
}

// ConvertsByCopy reports whether a column is converted by copying the selected columns to a new table,
// which removes the others.
func (c *Connector) ConvertsByCopy() bool { return c.is(fabric) }

func (c *Connector) is(name string) bool { return c != nil && c.Name == name }

// member reads one member of a resource config. What is absent, or of another type, is the zero value.
func member[T string | bool](object jsontext.Value, key string) (value T) {
	var members map[string]json.RawMessage
	if json.Unmarshal(object, &members) == nil {
		_ = json.Unmarshal(members[key], &value)
	}
	return value
}

// Endpoint is a connector with the settings of one materialization that bear on its tables.
type Endpoint struct {
	Connector      *Connector
	Flags          Flags
	NoFlowDocument bool
}
