package selection

import (
	"cmp"
	"maps"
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
	// isWanted says that the field had a reason to be selected before fields competed.
	isWanted bool
	Outcome
}

// roster holds the candidates.
type roster struct {
	projected []*candidate // sorted by field
	others    map[string]*candidate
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
	r.constrain(in.Constraints)
	all := slices.AppendSeq(r.projected, maps.Values(r.others))
	slices.SortFunc(all, func(a, b *candidate) int { return strings.Compare(a.field, b.field) })
	return all
}

func newRoster(projections []schema.Projection, depth int) *roster {
	r := &roster{projected: make([]*candidate, len(projections)), others: map[string]*candidate{}}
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
		r.projected[i] = c
	}
	return r
}

// get finds a field's candidate. A field that is not a projection gains one.
func (r *roster) get(field string) *candidate {
	i, found := slices.BinarySearchFunc(r.projected, field, func(c *candidate, field string) int {
		return strings.Compare(c.field, field)
	})
	if found {
		return r.projected[i]
	}
	if r.others[field] == nil {
		r.others[field] = &candidate{field: field, Outcome: Outcome{Reject: CollectionOmits}}
	}
	return r.others[field]
}

func (r *roster) constrain(constraints map[string][]Constraint) {
	unmatched := len(constraints)
	for _, c := range r.projected {
		own, found := constraints[c.field]
		if found {
			unmatched--
		}
		c.constrain(own)
	}
	if unmatched > 0 { // Connectors rarely name a field that is not a projection.
		for field := range constraints {
			r.get(field)
		}
	}
	for field, c := range r.others {
		c.constrain(constraints[field])
	}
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
