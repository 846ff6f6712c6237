package plan

import (
	"fmt"
	"slices"
	"time"

	"tidegate.dev/tidegate/internal/catalog"
	"tidegate.dev/tidegate/internal/catalog/connector"
	"tidegate.dev/tidegate/internal/plan/effect"
)

// Phase is a step of a Backfill. It is stored in status.
type Phase string

// The phases, in order.
const (
	Raising     Phase = "Raising"
	Applying    Phase = "Applying"
	Withdrawing Phase = "Withdrawing"
	Done        Phase = "Done"
)

// Progress is how far an approved Backfill has come.
type Progress struct {
	Phase   Phase
	Binding string
	// Counter is the value to reach. Recording that, and not "add one", is what makes it happen once.
	Counter   uint32
	OwnsFlag  bool
	StartedAt time.Time
	Failure   string
}

// HoldsFlag reports whether the Backfill may have turned the drop flag on and has yet to withdraw it. p may be nil.
func (p *Progress) HoldsFlag() bool { return p != nil && p.OwnsFlag && p.Phase != Done }

// followBackfills moves every started Backfill on by what is live.
func (p *pass) followBackfills() {
	for _, m := range where(p.members, func(m *member) bool { return m.Record.Progress != nil }) {
		progress := *m.Record.Progress
		m.Record.Progress = &progress
		flagged := p.task.Endpoint.Flags.On(connector.FlagAlwaysDrop)
		if progress.Phase == Raising {
			p.followRaise(m, flagged)
		}
		if progress.Phase == Applying {
			if ended, failure := p.applied(m, flagged); ended {
				progress.Phase, progress.Failure = Withdrawing, failure
			}
		}
		if progress.Phase == Withdrawing && (!progress.OwnsFlag || !flagged) {
			progress.Phase = Done
		}
	}
}

func (p *pass) backfilled(m *member) *catalog.Binding {
	if selected := p.task.Select(m.Selector); len(selected) == 1 {
		return selected[0]
	}
	return p.task.Binding(m.Record.Progress.Binding)
}

func (p *pass) followRaise(m *member, flagged bool) {
	progress, b := m.Record.Progress, p.backfilled(m)
	raised := b != nil && b.Backfill >= progress.Counter && (flagged || !progress.OwnsFlag)
	switch {
	case raised || (b == nil && flagged && progress.OwnsFlag):
		progress.Phase, progress.StartedAt = Applying, p.Now
		p.stamp(m)
	case !m.open:
		m.Record.Progress = nil
	}
}

// applied reports whether the wait for the task is over and, if it ended badly, why.
func (p *pass) applied(m *member, flagged bool) (ended bool, failure string) {
	progress, b, task := m.Record.Progress, p.backfilled(m), p.task.Task
	switch {
	case !m.Backfill.Recreate:
		return true, ""
	case progress.OwnsFlag && !flagged:
		return true, "somebody withdrew " + connector.FlagAlwaysDrop + " before the task was seen to take it"
	case b == nil || b.Disabled:
		return true, "the binding was removed or disabled"
	case task.FailsOn(m.Record.BuildID):
		return true, "the task failed: " + task.Failure
	case task.Runs(m.Record.BuildID):
		return true, ""
	case m.Mode == Revert:
		return true, "the Backfill was deleted before the task had taken it"
	}
	return p.Now.Sub(progress.StartedAt) >= m.Backfill.Timeout, fmt.Sprintf("the task did not take the change within %s", m.Backfill.Timeout)
}

// backfill judges every Backfill, and returns the step of one of them unless a publication is due already.
func (p *pass) backfill(due *Publication) (_ *Publication, err error) {
	for _, m := range where(p.members, func(m *member) bool { return m.Backfill != nil }) {
		switch progress := m.Record.Progress; {
		case progress != nil && progress.Phase == Withdrawing && due == nil:
			due, err = p.withdraw(m)
		case (progress == nil || progress.Phase == Raising) && m.Mode != Revert && len(m.violations) == 0:
			due, err = p.start(m, due)
		}
		if err != nil {
			return nil, err
		}
	}
	return due, nil
}

func (p *pass) withdraw(m *member) (*Publication, error) {
	publication := &Publication{Job: *newJob("withdrawal", nil), Bystanders: p.bystanders(nil)}
	publication.Resources = []string{m.Name}
	if err := publication.stage(p.Target, p.task.WithFlags(p.task.Endpoint.Flags.Without(connector.FlagAlwaysDrop)).Render()); err != nil {
		return nil, err
	}
	if refusals := p.Outcomes[publication.Digest].Errors; len(refusals) > 0 {
		m.violate(PublicationRejected, "", "%s is still on, so any backfill of %s drops its table; mend the task, or remove the flag by hand. Estuary says: %s",
			connector.FlagAlwaysDrop, p.Target.Name, refusals[0].Detail)
		return nil, nil
	}
	return publication, nil
}

func (p *pass) start(m *member, due *Publication) (*Publication, error) {
	selected := p.task.Select(m.Selector)
	if len(selected) != 1 {
		m.violations = append(m.violations, notOneBinding(p.task, m.Selector, selected))
		return due, nil
	}
	b := selected[0]
	if p.checkBackfill(m, b); len(m.violations) > 0 {
		return due, nil
	}
	endpoint, flagged := p.task.Endpoint, p.task
	drops := endpoint.Flags.On(connector.FlagAlwaysDrop) || (endpoint.Connector != nil && endpoint.Connector.Backfill == connector.AlwaysDrops)
	if m.Backfill.Recreate && !drops {
		flagged = p.task.WithFlags(endpoint.Flags.With(connector.FlagAlwaysDrop))
	}
	raised := b.WithBackfill(b.Backfill + 1)
	m.effects = p.backfillEffects(m, b, effect.State{Endpoint: flagged.Endpoint, Binding: raised})
	m.planID = p.hash([]string{fmt.Sprintf("backfill recreate=%t drops=%t at %s", m.Backfill.Recreate, drops, site(p.task, b))})
	if due != nil || len(m.violations) > 0 {
		return due, nil
	}

	publication, err := p.raise(m, flagged, raised)
	if publication == nil || !m.approves(m.planID) {
		return nil, err
	}
	// The task reads the flag when it applies a build, so a backfill that it has yet to apply would become a drop too.
	if flagged != p.task && p.task.Task.Lags(p.task.BuildID) {
		m.violate(WaitingForDependency, "", "approved, and waiting for %s to take its latest build", p.Target.Name)
		return nil, nil
	}
	m.Record.Progress = &Progress{Phase: Raising, Binding: b.Key, Counter: raised.Backfill, OwnsFlag: flagged != p.task}
	return publication, nil
}

// raise returns the publication that starts a Backfill, or nil if Estuary refuses it.
func (p *pass) raise(m *member, task *catalog.Materialization, raised *catalog.Binding) (*Publication, error) {
	dryRun := newJob("dry run", nil)
	publication := &Publication{Job: *newJob("backfill", nil), Effects: m.effects}
	dryRun.Resources, publication.Resources = []string{m.Name}, []string{m.Name}
	publication.Bystanders = where(p.bystanders(nil), func(b Bystander) bool { return b.Binding != raised.Key })
	if err := dryRun.stage(p.Target, task.RenderAborting(raised)); err != nil {
		return nil, err
	}
	if err := publication.stage(p.Target, task.Render(raised)); err != nil {
		return nil, err
	}
	if _, known := p.Outcomes[dryRun.Digest]; !known && !p.Offline {
		return nil, dryRunNeeded{dryRun}
	}
	if refusals := slices.Concat(p.Outcomes[dryRun.Digest].Errors, p.Outcomes[publication.Digest].Errors); len(refusals) > 0 {
		m.violations = append(m.violations, p.explain(refusals[0], "binding "+raised.Key))
		return nil, nil
	}
	return publication, nil
}
