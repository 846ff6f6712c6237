package plan

import (
	"fmt"
	"maps"
	"slices"

	"tidegate.dev/tidegate/internal/catalog"
	"tidegate.dev/tidegate/internal/catalog/connector"
	"tidegate.dev/tidegate/internal/plan/effect"
)

// checkBackfill finds what stops a Backfill, or what it has to wait for.
func (p *pass) checkBackfill(m *member, b *catalog.Binding) {
	endpoint := p.task.Endpoint
	if endpoint.Connector == nil {
		p.warnOfUnknownConnector(&m.findings)
	}
	switch blocker := p.pendingOn(b); {
	case m.Backfill.Recreate && endpoint.Flags.On(connector.FlagRetainData):
		p.refuseUnderRetain(m, b)
	case m.Backfill.Recreate && endpoint.Connector != nil && endpoint.Connector.Backfill == connector.Resends:
		m.violate(UnsupportedByConnector, "", "binding %s: the %s connector deletes nothing on a backfill, so it has no table to re-create; use mode Truncate",
			b.Key, endpoint.Connector.Name)
	case b.Disabled:
		m.violate(WaitingForDependency, "", "binding %s is disabled, or its task is; enable it in Estuary", b.Key)
	case p.recreating(p.task) != "":
		m.violate(WaitingForDependency, "", "waiting for %s, since no other backfill may start on %s while it runs", p.recreating(p.task), p.Target.Name)
	case blocker != "":
		m.violate(WaitingForDependency, "", "binding %s: waiting for the changes of %s to be live, so that the table is loaded with them; suspend it to go on without",
			b.Key, blocker)
	}
}

func (p *pass) refuseUnderRetain(m *member, b *catalog.Binding) {
	m.violate(UnsupportedByConnector, "", "binding %s: %s has the feature flag %s, under which a backfill that drops a table fails the task; remove the flag first",
		b.Key, p.Target.Name, connector.FlagRetainData)
}

// pendingOn names a resource with changes to the binding, or to its source, that are not live yet.
func (p *pass) pendingOn(b *catalog.Binding) string {
	if on := p.partsByKey[b.Key]; on != nil {
		for _, u := range on.units {
			if u.stance != frozen && !u.done() {
				return u.owner.Name
			}
		}
	}
	definers := maps.Clone(p.Arriving)
	maps.DeleteFunc(definers, func(f SourceField, _ string) bool { return f.Collection != b.Source })
	if len(definers) > 0 {
		return slices.Min(slices.Collect(maps.Values(definers)))
	}
	return ""
}

func (p *pass) backfillEffects(m *member, b *catalog.Binding, after effect.State) []effect.Effect {
	after.Fields = p.source(b.Source).Fields()
	before := effect.State{Endpoint: p.task.Endpoint, Binding: b, Fields: after.Fields}
	prediction := effect.Predict(effect.Change{Materialization: p.Target.Name, Earlier: p.earlier(b), Before: before, After: after})
	if prediction.Action == connector.ActionRefuse {
		p.refuseUnderRetain(m, b)
	}
	if slices.ContainsFunc(prediction.Effects, isBackfill) {
		return prediction.Effects
	}
	unknown := effect.Effect{Type: effect.TableTruncated, Materialization: p.Target.Name, Table: b.Key, Destructive: true}
	if after.Endpoint.Flags.On(connector.FlagAlwaysDrop) {
		unknown.Type = effect.TableRecreated
	}
	unknown.Message = fmt.Sprintf("Table %s is backfilled: expect it to lose its rows, and to be loaded again from what its collection still holds.", b.Key)
	return append([]effect.Effect{unknown}, prediction.Effects...)
}

// backfillCondition says how a Backfill stands when it has no violation.
func (p *pass) backfillCondition(m *member) Condition {
	switch progress := m.Record.Progress; {
	case progress == nil && m.planID != "" && !m.approves(m.planID):
		return m.awaiting(m.planID, m.effects)
	case progress == nil || progress.Phase == Raising:
		return Condition{Publishing, "Raising the backfill counter"}
	case progress.Phase == Applying:
		return Condition{Publishing, fmt.Sprintf("Waiting for %s to take the build that re-creates %s", p.Target.Name, progress.Binding)}
	case progress.Phase == Withdrawing:
		return Condition{Publishing, "Withdrawing " + connector.FlagAlwaysDrop}
	case progress.Failure != "":
		return Condition{BackfillFailed, fmt.Sprintf(
			"Table %s may not have been re-created, because %s. Mend that, then create a new Backfill", progress.Binding, progress.Failure)}
	}
	return Condition{Completed, fmt.Sprintf("Raised the backfill counter of binding %s to %d", m.Record.Progress.Binding, m.Record.Progress.Counter)}
}
