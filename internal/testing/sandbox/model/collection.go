package model

import (
	"slices"

	"github.com/go-json-experiment/json/jsontext"

	"tidegate.dev/tidegate/internal/catalog"
)

// Collection is the model of a collection.
type Collection struct {
	Transient
	Schema, WriteSchema, ReadSchema jsontext.Value
	Key                             []string
	// Projections is sorted by field.
	Projections []Projection

	journals, derive jsontext.Value
	unknown          catalog.Object
}

// Projection gives a location a field name.
type Projection struct {
	Field, Location string
	Partition       bool

	isObject bool
}

// ParseCollection reads a model. Keys that it does not know are kept, and listed by UnknownKeys.
func ParseCollection(value jsontext.Value) (*Collection, error) {
	r := newReader(value)
	r.require("key")
	c := &Collection{
		Transient:   takeTransient(r),
		Schema:      r.raw("schema"),
		WriteSchema: r.raw("writeSchema"),
		ReadSchema:  r.raw("readSchema"),
		Key:         take[[]string](r, "key"),
		journals:    r.raw("journals"),
		derive:      r.raw("derive"),
	}
	if r.has("projections") {
		for _, member := range Sorted(r.open(r.raw("projections")).rest) {
			c.Projections = append(c.Projections, readProjection(r, member))
		}
	}
	c.unknown = r.rest
	return c, *r.err
}

func readProjection(collection *reader, member catalog.Member) Projection {
	if member.Value.Kind() == '"' {
		return Projection{Field: member.Name, Location: Decode[string](member.Value)}
	}
	r := collection.open(member.Value)
	r.require("location")
	p := Projection{
		Field:     member.Name,
		Location:  take[string](r, "location"),
		Partition: take[bool](r, "partition"),
		isObject:  true,
	}
	for _, unknown := range r.rest {
		r.failf("unknown field `%s`, expected `location` or `partition`", unknown.Name)
	}
	return p
}

// UnknownKeys lists the keys that the model's form does not have.
func (c *Collection) UnknownKeys() []UnknownKey { return appendUnknown(nil, "collection", c.unknown) }

// Has reports whether the collection has this very projection, in either form.
func (c *Collection) Has(p Projection) bool {
	return slices.ContainsFunc(c.Projections, func(q Projection) bool {
		return q.Field == p.Field && q.Location == p.Location && q.Partition == p.Partition
	})
}

// Partitions names the partitioned fields.
func (c *Collection) Partitions() []string {
	var fields []string
	for _, p := range c.Projections {
		if p.Partition {
			fields = append(fields, p.Field)
		}
	}
	return fields
}

// Value is the stored form.
func (c *Collection) Value() jsontext.Value {
	projections := make(catalog.Object, len(c.Projections))
	for i, p := range c.Projections {
		projections[i] = catalog.Member{Name: p.Field, Value: p.value()}
	}
	w := &writer{}
	w.Set("schema", c.Schema)
	w.Set("writeSchema", c.WriteSchema)
	w.Set("readSchema", c.ReadSchema)
	w.Set("key", Encode(c.Key))
	w.object("projections", projections)
	w.Set("journals", c.journals)
	w.Set("derive", c.derive)
	return w.finish(c.unknown)
}

func (p Projection) value() jsontext.Value {
	if !p.isObject {
		return Encode(p.Location)
	}
	return catalog.Object{
		{Name: "location", Value: Encode(p.Location)},
		{Name: "partition", Value: Encode(p.Partition)},
	}.Value()
}
