// Package selection works out, offline, which fields of a collection Estuary selects for a binding, and why.
package selection

import (
	"slices"

	"tidegate.dev/tidegate/internal/catalog/schema"
)

// Selection is the fields that a binding writes.
type Selection struct {
	// Keys are in group-by order, and Values are sorted.
	Keys, Values []string
	// Document is empty if the whole document is not stored.
	Document string
}

// Has reports whether the field is selected in any role.
func (s Selection) Has(field string) bool {
	return (field != "" && field == s.Document) || slices.Contains(s.Keys, field) || slices.Contains(s.Values, field)
}

// Fields lists the keys, the values and the document's field, which is empty if there is none.
func (s Selection) Fields() []string { return slices.Concat(s.Keys, s.Values, []string{s.Document}) }

// Input is all that decides a selection.
type Input struct {
	Collection  *schema.Collection
	Fields      Fields
	Constraints map[string][]Constraint
	// CaseInsensitive is set if the destination ignores case in field names.
	CaseInsensitive bool
	// Live is the published selection. It must be nil unless its backfill counter equals the binding's.
	Live *Selection
}

// Result is a selection with its reasons. It can be published as it is only if there are no Conflicts,
// and after a backfill if every one is with ConnectorIncompatible.
type Result struct {
	Selection
	// Outcomes has an entry for every projection, and for every other field that the input names.
	Outcomes map[string]Outcome
	// Conflicts are sorted by field.
	Conflicts []Conflict
	// Outdone are the fields that would be selected if no other had taken their column, their location or a parent.
	Outdone []string
}

// Select chooses a binding's fields.
func Select(in Input) Result {
	keys := Keys(in.Collection, in.Fields)
	candidates := gather(in, keys)
	result := Result{
		Selection: Selection{Keys: keys, Document: walk(candidates, in.CaseInsensitive)},
		Outcomes:  make(map[string]Outcome, len(candidates)),
	}
	for _, c := range candidates {
		result.Outcomes[c.field] = c.Outcome
		if c.Select != 0 && c.Reject != 0 {
			result.Conflicts = append(result.Conflicts, Conflict{c.field, c.Outcome})
		}
		if c.isWanted && c.Reject.isByOtherField() {
			result.Outdone = append(result.Outdone, c.field)
		}
		written := c.Select != 0 && (c.Reject == 0 || c.Reject == ConnectorIncompatible)
		if written && c.Select != GroupByKey && c.field != result.Document {
			result.Values = append(result.Values, c.field)
		}
	}
	return result
}
