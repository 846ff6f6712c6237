package plan

import (
	"fmt"

	"tidegate.dev/tidegate/internal/catalog"
	"tidegate.dev/tidegate/internal/catalog/connector"
)

// withdrawnEarly marks, in a spec's history, a flag that may have dropped nothing. It is stored in Estuary, so its text must not change.
const withdrawnEarly = "flag withdrawn before the task was seen to take it"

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
		return true, "the task failed: " + p.task.Failure()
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
			if b := p.checkBackfill(m); b != nil && due == nil {
				due, err = p.start(m, b)
			} else {
				m.undecided = b != nil
			}
		}
		if err != nil {
			return nil, err
		}
	}
	return due, nil
}

// withdraw has no dry run. Whatever backfill it might start, Estuary's next build would start too, and with the flag on that drops the table.
func (p *pass) withdraw(m *member) (*Publication, error) {
	publication := &Publication{Job: *newJob("withdrawal", nil), Withdraws: true, Untouched: p.bystanders(nil)}
	if publication.Resources = []string{m.Name}; m.Record.Progress.Failure != "" {
		publication.Note = withdrawnEarly
	}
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

// backfillCondition says how a Backfill stands when it has no violation.
func (p *pass) backfillCondition(m *member) Condition {
	switch progress := m.Record.Progress; {
	case progress == nil && m.planID != "" && !m.approves(m.planID):
		return m.awaiting(m.planID, m.effects)
	case progress == nil || progress.Phase == Raising:
		return Condition{Publishing, "Publishing to " + p.Target.Name}
	case progress.Phase == Applying:
		return Condition{Publishing, fmt.Sprintf("Waiting for %s to take the build that re-creates %s", p.Target.Name, progress.Binding)}
	case progress.Phase == Withdrawing:
		return Condition{Publishing, "Withdrawing " + connector.FlagAlwaysDrop}
	case progress.Failure != "":
		return Condition{BackfillFailed, fmt.Sprintf(
			"Table %s may not have been re-created, because %s. Mend that, then create a new Backfill", progress.Binding, progress.Failure)}
	case m.Backfill.Recreate:
		return Condition{Completed, fmt.Sprintf("The task has taken the build that re-creates %s, at backfill counter %d", progress.Binding, progress.Counter)}
	}
	return Condition{Completed, fmt.Sprintf("Started the backfill of %s, by raising its counter to %d", m.Record.Progress.Binding, m.Record.Progress.Counter)}
}
