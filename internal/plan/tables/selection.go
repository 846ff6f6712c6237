package tables

import (
	"maps"
	"slices"

	"tidegate.dev/tidegate/internal/catalog"
	"tidegate.dev/tidegate/internal/lists"
	"tidegate.dev/tidegate/internal/plan/effect"
	"tidegate.dev/tidegate/internal/plan/ledger"
)

// SelectionIsKnown reports whether the scope is a binding whose fields and live selection are known.
func SelectionIsKnown(s catalog.Scope) bool {
	return s.Binding != nil && s.Binding.Built != nil && s.Fields() != nil
}

// CompareWithBackfill holds a binding's live values against those that it would have after a backfill.
// Stale fields are written only because they were before, and missing ones are not written for the same reason.
func CompareWithBackfill(task *catalog.Materialization, s catalog.Scope) (stale map[string]bool, missing []string) {
	unbuilt := *s.Binding
	unbuilt.Built = nil
	wanted := effect.Select(effect.State{Endpoint: task.Endpoint, Binding: &unbuilt, Fields: s.Fields()})
	stale = map[string]bool{}
	for _, field := range s.Binding.Built.Values {
		if s.Fields().Field(field) != nil {
			stale[field] = true
		}
	}
	missing = lists.Where(wanted.Values, func(field string) bool { return !stale[field] })
	for _, field := range slices.Concat(wanted.Keys, wanted.Values, []string{wanted.Document}) {
		delete(stale, field)
	}
	return stale, missing
}

// FollowLingering forgets the fields that a set once required and that are no longer selected for that reason.
func FollowLingering(task *catalog.Materialization, l ledger.Ledger) ledger.Ledger {
	if !slices.ContainsFunc(l.Sets, func(s *ledger.ClaimSet) bool { return len(s.Lingering) > 0 }) || !SelectionIsKnown(l.Scope) {
		return l
	}
	stale, _ := CompareWithBackfill(task, l.Scope)
	for i := range l.Sets {
		var set *ledger.ClaimSet
		l, set = l.Edit(i)
		maps.DeleteFunc(set.Lingering, func(field string, _ bool) bool { return !stale[field] })
	}
	return l
}
