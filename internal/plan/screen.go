package plan

import (
	"fmt"
	"slices"

	"tidegate.dev/tidegate/internal/catalog"
	"tidegate.dev/tidegate/internal/catalog/selection"
	"tidegate.dev/tidegate/internal/plan/effect"
)

// screen refuses what needs no dry run to be refused, or what no dry run would catch. It reports whether it refused anything.
func (p *pass) screen(d draft) (refused bool) {
	for _, r := range d {
		refused = p.screenRepeats(r) || refused
		if r.binding == nil {
			refused = refused || screenCollection(r)
		}
	}
	if refused {
		return true
	}
	for _, r := range d {
		p.assess(r)
		for _, i := range r.impacts {
			refused = (!i.verified && p.screenPrediction(r, i)) || refused
		}
	}
	return refused
}

// screenRepeats keeps tidegate out of a loop with Estuary's own fixes, or with another writer.
func (p *pass) screenRepeats(r *revision) (refused bool) {
	for _, c := range r.changes {
		id := r.part.key + " " + c.key()
		undone := p.Undone[id] || (p.Last != nil && p.Last.PubID == p.Target.PubID && p.Last.Changes[id])
		if undone {
			p.undone[id] = true
		}
		switch {
		case undone && c.release:
			for _, u := range c.units {
				u.forget(u.held[c.Address])
			}
		case undone:
			reject([]*change{c}, Violation{c.Name, PublicationRejected, fmt.Sprintf(
				"%s: Estuary accepted the change to %s but stored another value; the spec's history says why", r.part.label, c.Address)})
		case p.HoldDrift && c.isDrift():
			reject([]*change{c}, Violation{c.Name, Retrying, fmt.Sprintf(
				"%s: another writer keeps undoing %s, so tidegate waits longer each time; stop that writer, or suspend this resource", r.part.label, c.Address)})
		default:
			continue
		}
		refused = true
	}
	return refused
}

// screenPrediction stands in for the dry run on a binding that no dry run checks.
func (p *pass) screenPrediction(r *revision, i *impact) (refused bool) {
	for _, conflict := range i.prediction.After.Conflicts {
		certain := i.prediction.Known || conflict.Select == selection.GroupByKey || conflict.Reject == selection.CollectionOmits
		if changes := r.touching(conflict.Field); certain && len(changes) > 0 && conflict.Reject != selection.ConnectorIncompatible {
			e := catalog.BuildError{Cause: causeOf(conflict), Spec: i.task.Name, Field: conflict.Field, Detail: conflict.Error()}
			reject(changes, p.explain(e, r.part.label))
			refused = true
		}
	}
	if !refused && i.after.Endpoint.Connector != nil && i.prediction.Publication == effect.RejectedByConnector &&
		effect.Predict(effect.Change{Before: i.before, After: i.before}).Publication != effect.RejectedByConnector {
		reject(r.inSlotOrAll(catalog.SlotGroupBy), p.explain(catalog.BuildError{Spec: i.task.Name, Detail: i.prediction.Rejection}, r.part.label))
		refused = true
	}
	return refused
}

func causeOf(c selection.Conflict) catalog.Cause {
	required := []selection.SelectReason{selection.GroupByKey, selection.CurrentDocument, selection.ConnectorRequires}
	switch {
	case c.Reject == selection.ConnectorForbids:
		return catalog.CauseFieldForbidden
	case c.Reject == selection.CollectionOmits:
		return catalog.CauseFieldNotFound
	case c.Reject == selection.UserExcludes && c.Select == selection.ConnectorRequiresLocation:
		return catalog.CauseLocationRequired
	case c.Reject == selection.UserExcludes && slices.Contains(required, c.Select):
		return catalog.CauseFieldRequired
	}
	return catalog.CauseFieldConflict
}
