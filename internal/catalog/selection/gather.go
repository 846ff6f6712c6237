package selection

import (
	"cmp"
	"slices"
	"strings"

	"tidegate.dev/tidegate/internal/catalog/schema"
)

const operationField = "_meta/op"

// candidate is a field under consideration.
type candidate struct {
	field   string
	pointer string // empty for the root, and for a field that is not a projection
	column  string // the connector's name for it
	Outcome
}

// roster holds the candidates: first one for each projection, in order, and then any others.
type roster struct {
	all     []*candidate
	byField map[string]*candidate
}

// gather gives each field its strongest reasons before fields compete. The result is sorted by field.
func gather(in Input, keys []string) []*candidate {
	r := newRoster(in.Collection.Projections, in.Fields.Depth)
	for _, field := range keys {
		r.get(field).favour(GroupByKey, "")
	}
	for field := range in.Fields.Require {
		r.get(field).favour(UserRequires, "")
	}
	for _, field := range in.Fields.Exclude {
		r.get(field).oppose(UserExcludes, "")
	}
	if in.Live != nil {
		for _, field := range in.Live.Values {
			r.get(field).favour(CurrentValue, "")
		}
		if in.Live.Document != "" {
			r.get(in.Live.Document).favour(CurrentDocument, "")
		}
	}
	for field := range in.Constraints {
		r.get(field)
	}
	for _, c := range r.all {
		c.constrain(in.Constraints[c.field])
	}
	slices.SortFunc(r.all, func(a, b *candidate) int { return strings.Compare(a.field, b.field) })
	return r.all
}

func newRoster(projections []schema.Projection, depth int) *roster {
	r := &roster{all: make([]*candidate, len(projections)), byField: make(map[string]*candidate, len(projections))}
	candidates := make([]candidate, len(projections))
	desired := withinDepth(projections, depth)
	for i := range projections {
		p, c := &projections[i], &candidates[i]
		c.field, c.pointer = p.Field, p.Pointer
		switch {
		case p.PartitionKey:
			c.Select = PartitionKey
		case depth != 0 && p.Explicit:
			c.Select = UserDefined
		case depth != 0 && (p.Field == schema.PublishedAtField || p.Field == operationField):
			c.Select = CoreMetadata
		case desired(p):
			c.Select = DesiredDepth
		}
		r.all[i], r.byField[p.Field] = c, c
	}
	return r
}

// get finds a field's candidate. A field that is not a projection gains one.
func (r *roster) get(field string) *candidate {
	c := r.byField[field]
	if c == nil {
		c = &candidate{field: field, Outcome: Outcome{Reject: CollectionOmits}}
		r.all, r.byField[field] = append(r.all, c), c
	}
	return c
}

func (c *candidate) constrain(constraints []Constraint) {
	if len(constraints) == 0 {
		c.column = c.field
		c.oppose(ConnectorOmits, "")
		return
	}
	c.column = cmp.Or(constraints[0].FoldedField, c.field)
	for _, constraint := range constraints {
		switch constraint.Type {
		case FieldRequired:
			c.favour(ConnectorRequires, constraint.Reason)
		case LocationRequired:
			c.favour(ConnectorRequiresLocation, constraint.Reason)
		case FieldForbidden:
			c.oppose(ConnectorForbids, constraint.Reason)
		case Incompatible, Unsatisfiable:
			c.oppose(ConnectorIncompatible, constraint.Reason)
		case FieldOptional, LocationRecommended:
		}
	}
}
