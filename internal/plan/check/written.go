package check

import (
	"cmp"
	"maps"
	"slices"
	"sync"

	"tidegate.dev/tidegate/internal/catalog"
	"tidegate.dev/tidegate/internal/catalog/selection"
	"tidegate.dev/tidegate/internal/plan/effect"
	"tidegate.dev/tidegate/internal/plan/ledger"
)

// selectWith is what a binding would select after some edits. Afresh is as after a backfill.
func selectWith(task *catalog.Materialization, s catalog.Scope, edits []catalog.Edit, afresh bool) selection.Result {
	b, err := s.Binding.With(edits)
	if err != nil {
		return selection.Result{}
	}
	if afresh {
		b.Built = nil
	}
	return effect.Select(effect.State{Endpoint: task.Endpoint, Binding: b, Fields: s.Fields()})
}

// foreseeWritten returns the test of whether a column pattern may type a field. A config requires its field, so a
// pattern takes only what is written anyway, or is about to be because another resource asks for it.
func (e *expander) foreseeWritten() func(field string) bool {
	others := sync.OnceValue(e.otherIntents)
	written := sync.OnceValue(func() map[string]bool {
		var edits []catalog.Edit
		for _, other := range others() {
			edits = append(edits, other.edits...)
		}
		written := map[string]bool{}
		for _, field := range slices.Concat(e.values(nil), e.values(edits)) {
			written[field] = true
		}
		return written
	})
	return func(field string) bool {
		isExcluded := slices.ContainsFunc(others(), func(other intent) bool { return other.excludes(field) })
		return !isExcluded && (e.Set.Held[catalog.FieldAddress(field)].Value == catalog.Required || written()[field])
	}
}

func (e *expander) values(edits []catalog.Edit) []string {
	return selectWith(e.target.Task, e.Scope, edits, false).Values
}

// intent is what a resource's manifest says about which fields are selected.
type intent struct {
	edits []catalog.Edit
	named map[string]catalog.Value
	// exclusions are its patterns.
	exclusions []catalog.Claim
}

func (i intent) excludes(field string) bool {
	return i.named[field] == catalog.Excluded || (i.named[field] == "" &&
		slices.ContainsFunc(i.exclusions, func(c catalog.Claim) bool { return c.StandsFor(catalog.FieldAddress(field)) }))
}

// otherIntents are those of the other resources on the binding that can be published, the most specific last.
func (e *expander) otherIntents() []intent {
	sets := slices.Clone(e.Sets)
	slices.SortStableFunc(sets, func(a, b *ledger.ClaimSet) int { return cmp.Compare(a.Owner.Rank(), b.Owner.Rank()) })
	var intents []intent
	for _, set := range sets {
		if other, isValid := e.intentOf(set.Owner); isValid && set.Owner != e.Set.Owner {
			intents = append(intents, other)
		}
	}
	return intents
}

func (e *expander) intentOf(owner *ledger.Owner) (i intent, isValid bool) {
	i.named = map[string]catalog.Value{}
	for _, claim := range owner.Claims {
		switch {
		case claim.Slot != catalog.SlotField && claim.Slot != catalog.SlotDepth:
		case claim.Pattern != nil:
			if claim.Value == catalog.Excluded {
				i.exclusions = append(i.exclusions, claim)
			}
		case !e.Lacks(claim):
			i.edits, i.named[claim.Name] = append(i.edits, catalog.Edit{Address: claim.Address, Value: claim.Value}), claim.Value
		case claim.Value == catalog.Required && !owner.Selector.IsRule():
			return i, false
		}
	}
	return i, owner.Mode == ledger.Apply && len(owner.Invalid) == 0
}

// excludeRest fills in the claim of only. A depth of 0 keeps new fields out, so it excludes just those that would be
// written all the same: because they were before, or are projections, or are required by hand.
func (e *expander) excludeRest(rest catalog.Claim) {
	named, excluded := e.named(), map[string]bool{}
	for address, held := range e.Set.Held {
		if held.Value == catalog.Excluded && named[address.Name] == "" {
			excluded[address.Name] = true
		}
	}
	edits := func() []catalog.Edit {
		var edits []catalog.Edit
		for _, claim := range e.Wanted {
			edits = append(edits, catalog.Edit{Address: claim.Address, Value: claim.Value})
		}
		for _, name := range slices.Sorted(maps.Keys(excluded)) {
			edits = append(edits, catalog.Edit{Address: catalog.FieldAddress(name), Value: catalog.Excluded})
		}
		return edits
	}
	add := func(fields []string) (added bool) {
		for _, name := range fields {
			if named[name] == "" && !excluded[name] && e.Fields().Field(name) != nil {
				excluded[name], added = true, true
			}
		}
		return added
	}
	add(e.values(nil))
	// Excluding a field can make room for another name of the same location.
	for added := true; added; {
		added = add(e.values(edits()))
	}
	// What the connector needs shows as a conflict, though sometimes only once the table has no column for it.
	for _, conflict := range selectWith(e.target.Task, e.Scope, edits(), true).Conflicts {
		delete(excluded, conflict.Field)
	}
	for _, name := range slices.Sorted(maps.Keys(excluded)) {
		rest.Name, rest.Pattern = name, nil
		e.add(rest, true)
	}
}
