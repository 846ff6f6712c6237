package plan

import (
	"slices"

	"tidegate.dev/tidegate/internal/catalog"
	"tidegate.dev/tidegate/internal/catalog/selection"
	"tidegate.dev/tidegate/internal/plan/effect"
)

// wish is a part as it will be once its valid units are live. Warnings speak of that, so they are the same before and after a publication.
type wish struct {
	collection *catalog.Collection
	// The rest is for a binding. written maps pointers to the fields that hold them, and collisions the losers of a column name to its winners.
	written, collisions map[string]string
	document            string
}

// wishOf is shared by the units of a part, but for one that has a wish of its own because it will not be published.
func (p *pass) wishOf(u *unit) *wish {
	if unlive := u.unlive(u.unbeaten(u.wanted)); len(unlive) > 0 && (u.stance != wants || len(u.conflicts) > 0) {
		return p.wish(u.part, unlive)
	}
	if u.part.wish == nil {
		var all []catalog.Edit
		for _, other := range u.part.units {
			if other.stance == wants && len(other.conflicts) == 0 {
				all = append(all, other.unlive(other.unbeaten(other.wanted))...)
			}
		}
		slices.SortStableFunc(all, func(a, b catalog.Edit) int { return a.Compare(b.Address) })
		u.part.wish = p.wish(u.part, slices.CompactFunc(all, func(a, b catalog.Edit) bool { return a.Address == b.Address }))
	}
	return u.part.wish
}

func (p *pass) wish(on *part, edits []catalog.Edit) *wish {
	if on.binding == nil {
		return &wish{collection: on.collection.With(edits)}
	}
	w, fields := &wish{written: map[string]string{}, collisions: map[string]string{}}, on.collection.Fields()
	b, err := on.binding.With(edits)
	if err != nil {
		return w
	}
	selected := effect.Select(effect.State{Endpoint: p.task.Endpoint, Binding: b, Fields: fields})
	w.document = selected.Document
	for _, name := range slices.Concat(selected.Keys, selected.Values) {
		if field := fields.Field(name); field != nil {
			w.written[field.Pointer] = name
		}
	}
	for name, outcome := range selected.Outcomes {
		if outcome.Reject == selection.DuplicateFold {
			w.collisions[name] = outcome.OtherField
		}
	}
	return w
}

// unlive lists the claims that the live spec lacks, as edits.
func (u *unit) unlive(claims []catalog.Claim) []catalog.Edit {
	var edits []catalog.Edit
	for _, claim := range claims {
		if !u.part.isLive(claim) && !u.isDormant(claim) {
			edits = append(edits, catalog.Edit{Address: claim.Address, Value: claim.Value})
		}
	}
	return edits
}
