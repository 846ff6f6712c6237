package plan

import (
	"errors"
	"fmt"
	"slices"

	"tidegate.dev/tidegate/internal/catalog"
	"tidegate.dev/tidegate/internal/catalog/connector"
	"tidegate.dev/tidegate/internal/plan/effect"
)

// checkBackfill returns the binding of a Backfill, or nil if something stops it or it has to wait.
func (p *pass) checkBackfill(m *member) *catalog.Binding {
	selected := p.task.Select(m.Selector)
	if len(selected) != 1 {
		m.violations = append(m.violations, notOneBinding(p.task, m.Selector, selected))
		return nil
	}
	b := selected[0]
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
		m.violate(WaitingForDependency, "", "binding %s: waiting for the changes of %s to be live, so that the table is loaded with them; to go on without them, suspend %[2]s",
			b.Key, blocker)
	default:
		return b
	}
	return nil
}

// start plans a Backfill, and returns its publication once that is approved.
func (p *pass) start(m *member, b *catalog.Binding) (*Publication, error) {
	endpoint, flagged, raised := p.task.Endpoint, p.task, b.WithBackfill(b.Backfill+1)
	drops := endpoint.Flags.On(connector.FlagAlwaysDrop) || (endpoint.Connector != nil && endpoint.Connector.Backfill == connector.AlwaysDrops)
	if m.Backfill.Recreate && !drops {
		flagged = p.task.WithFlags(endpoint.Flags.With(connector.FlagAlwaysDrop))
	}
	m.effects = p.backfillEffects(m, b, effect.State{Endpoint: flagged.Endpoint, Binding: raised})
	if m.Backfill.Recreate || drops {
		p.warnOfLiveDDL(m, b)
	}
	var dryRuns []Digest
	if !m.Backfill.Recreate && !drops {
		var err error
		if drops, err = p.dropsAnyway(m, b); err != nil {
			return nil, err
		}
		dryRuns = append(dryRuns, p.consulted)
	}
	if len(m.violations) > 0 {
		return nil, nil
	}
	losses := []string{fmt.Sprintf("backfill recreate=%t drops=%t at %s", m.Backfill.Recreate, drops, site(p.task, b))}
	if flagged != p.task && !p.hasUnappliedBackfill(b) {
		for _, other := range p.perhapsUnapplied(b) {
			m.effects = append(m.effects, effect.DroppedAlong(p.Target.Name, other.Key))
			losses = append(losses, "may drop "+site(p.task, other))
		}
	}
	m.planID = p.hash(losses)

	publication, err := p.raise(m, flagged, raised)
	if publication == nil || !m.approves(m.planID) {
		return nil, err
	}
	// The task reads the flag when it applies a build, so a backfill that it has yet to apply would become a drop too.
	if flagged != p.task && (p.task.Task.Lags(p.task.BuildID) || p.hasUnappliedBackfill(b)) {
		m.violate(WaitingForDependency, "", "approved, and waiting for %s to run on its latest build, so that the flag drops no other table", p.Target.Name)
		return nil, nil
	}
	publication.DryRuns = slices.Concat(dryRuns, []Digest{p.consulted})
	m.Record.Progress = &Progress{Phase: Raising, Binding: b.Key, Counter: raised.Backfill, OwnsFlag: flagged != p.task}
	return publication, nil
}

// hasUnappliedBackfill reports whether a failing task still owes a Backfill of another binding than b.
func (p *pass) hasUnappliedBackfill(b *catalog.Binding) bool {
	records := make([]Record, 0, len(p.members)+len(p.Foreign))
	for _, m := range p.members {
		records = append(records, m.Record)
	}
	for _, r := range p.Foreign {
		records = append(records, r.Record)
	}
	return slices.ContainsFunc(records, func(r Record) bool {
		return r.Progress != nil && r.Progress.Binding != b.Key && r.Progress.Failure == "" && !r.Taken && p.task.Task.FailsOn(r.BuildID)
	})
}

// perhapsUnapplied lists the bindings, other than b, that the history shows a backfill of while the task is down.
// Estuary does not say since when that is, and waiting could be for ever, since a Recreate may be the cure.
func (p *pass) perhapsUnapplied(b *catalog.Binding) []*catalog.Binding {
	if p.task.Task.Shards != catalog.ShardsFailed {
		return nil
	}
	return where(p.task.Bindings, func(other *catalog.Binding) bool {
		return other != b && !other.Disabled && slices.ContainsFunc(p.history(), func(task *catalog.Materialization) bool {
			then := task.Binding(other.Key)
			return then != nil && then.Backfill < other.Backfill
		})
	})
}

// warnOfLiveDDL tells whoever approves a drop what is doubtful about the DDL of the new table. By the time that fails, the old one is gone.
func (p *pass) warnOfLiveDDL(m *member, b *catalog.Binding) {
	for name := range b.Fields.Require {
		address := catalog.ConfigAddress(name, catalog.OptionDDL)
		if ddl, field := b.Read(address).AsText(), projection(p.source(b.Source).Fields(), name); ddl != "" && field != nil {
			for _, w := range p.task.Endpoint.Connector.DDLWarnings(ddl, field) {
				m.warn(w.Reason, name, "binding %s: %s: %s", b.Key, address, w.Message)
			}
		}
	}
}

// dropsAnyway finds out whether a column does not fit its field or, after a reset, may not.
// A raised counter would hide that, so the dry run is of the spec as it is.
func (p *pass) dropsAnyway(m *member, b *catalog.Binding) (bool, error) {
	outcome, err := p.outcome(nil)
	for _, e := range outcome.Errors {
		if e.Binding == b.Index && e.NeedsBackfill() {
			backfilled := *b
			backfilled.Policy = catalog.PolicyBackfill
			m.effects = []effect.Effect{effect.Backfill(p.Target.Name, effect.State{Endpoint: p.task.Endpoint, Binding: &backfilled}, triggerOf(e))}
			if e.Cause != catalog.CauseSourceReset && p.task.Endpoint.Flags.On(connector.FlagRetainData) {
				p.refuseUnderRetain(m, b)
			}
			return true, nil
		}
	}
	return false, err
}

// raise returns the publication that starts a Backfill, or nil if Estuary refuses it.
func (p *pass) raise(m *member, task *catalog.Materialization, raised *catalog.Binding) (*Publication, error) {
	dryRun := newJob("dry run", nil)
	publication := &Publication{Job: *newJob("backfill", nil), Effects: m.effects, Note: approvedNote + m.planID}
	dryRun.Resources, publication.Resources = []string{m.Name}, []string{m.Name}
	publication.Untouched = where(p.bystanders(nil), func(b UntouchedBinding) bool { return b.Binding != raised.Key })
	if err := errors.Join(dryRun.stage(p.Target, task.RenderAborting(nil, raised)), publication.stage(p.Target, task.Render(raised))); err != nil {
		return nil, err
	}
	outcome, err := p.consult(dryRun)
	if err != nil {
		return nil, err
	}
	if refusals := slices.Concat(outcome.Errors, p.Outcomes[publication.Digest].Errors); len(refusals) > 0 {
		m.violations = append(m.violations, p.explain(refusals[0], "binding "+raised.Key))
		return nil, nil
	}
	return publication, nil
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
	return p.Unsettled[b.Source]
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
