package plan

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"tidegate.dev/tidegate/internal/plan/effect"
)

// maxMessageBytes keeps a long error of a connector from filling a status.
const maxMessageBytes = 2000

func (p *pass) reports(publication *Publication) []Report {
	for _, m := range p.members {
		for _, u := range m.units {
			if u.asserts() {
				u.adopt()
			}
		}
	}
	reports := make([]Report, len(p.members))
	for i, m := range p.members {
		publishing := publication != nil && slices.Contains(publication.Resources, m.Name)
		if publishing {
			p.takeOff(m, publication)
		}
		reports[i] = p.report(m, publishing)
	}
	return reports
}

// takeOff records that a publication for the member is about to be sent.
func (p *pass) takeOff(m *member, publication *Publication) {
	flight := InFlight{ExpectPubID: p.Target.PubID, Since: p.Now}
	if m.open {
		flight = *m.Record.InFlight
	}
	if m.spendsApproval() {
		flight.Approval = m.Approval
		publication.Note = strings.TrimPrefix(publication.Note+", "+approvedNote+m.Approval, ", ")
	}
	m.Record.InFlight = &flight
}

func (p *pass) report(m *member, publishing bool) Report {
	report := Report{Name: m.Name, Undecided: m.Mode == Preview || m.undecided, PlanID: m.planID, Effects: m.effects}
	if m.Mode == Revert && m.Backfill == nil {
		m.violations = where(m.violations, func(v Violation) bool { return v.Reason.Reconciling() })
	}
	all := p.collect(m)
	if len(m.hazards) > 0 {
		report.PlanID = p.planID(m)
	}
	for _, u := range m.units {
		report.Effects = append(report.Effects, u.effects...)
	}
	report.Effects = sortEffects(report.Effects)
	if m.Selector.IsRule() {
		report.Bindings = m.counts()
	}
	report.Ready = p.ready(m, all.violations, report, publishing)
	report.Ready.Message = shorten(report.Ready.Message, 3*maxMessageBytes)
	report.Violations = where(all.violations, func(v Violation) bool { return !v.Reason.Reconciling() && m.Mode != Suspend })
	report.Warnings = all.warnings

	if m.Record.PubID == "" && report.Ready.Reason == Published && m.Mode != Preview {
		// What was adopted has been live for a while, and a collection's readers need not have been built since.
		if p.stamp(m); p.task == nil {
			m.Record.BuildID = ""
		}
	}
	report.Effective = p.effective(m)
	report.Record = m.record()
	report.Released = m.Mode == Revert && !m.open && !publishing && !m.Record.Progress.HoldsFlag() &&
		!slices.ContainsFunc(m.units, func(u *unit) bool { return !u.done() })
	return report
}

// collect gathers the findings of a member and its units, sorted and each once.
func (p *pass) collect(m *member) findings {
	all := findings{slices.Clone(m.violations), slices.Clone(m.warnings)}
	if m.Selector.IsRule() && len(m.units) == 0 {
		all.warn(WarnNoBindings, "", "no binding of %s has a source that starts with %q; check the prefix", p.Target.Name, m.Selector.SourcePrefix)
	}
	for _, u := range m.units {
		u.letGo()
		if len(u.violations)+len(m.Invalid) == 0 && m.Mode != Revert {
			if u.part.binding != nil {
				p.warnOfBinding(u)
			} else {
				p.warnOfCollection(u)
			}
		}
		all.violations, all.warnings = append(append(all.violations, u.violations...), u.conflicts...), append(all.warnings, u.warnings...)
	}
	for _, h := range m.hazards {
		if h.backfilled != nil && !m.admitted {
			all.violations = append(all.violations, h.violation())
		}
	}
	for i := range all.violations {
		all.violations[i].Message = shorten(all.violations[i].Message, maxMessageBytes)
	}
	slices.SortFunc(all.violations, func(a, b Violation) int {
		return cmp.Or(cmp.Compare(a.Field, b.Field), cmp.Compare(a.Reason, b.Reason), cmp.Compare(a.Message, b.Message))
	})
	slices.SortFunc(all.warnings, func(a, b Warning) int {
		return cmp.Or(cmp.Compare(a.Reason, b.Reason), cmp.Compare(a.Field, b.Field), cmp.Compare(a.Message, b.Message))
	})
	return findings{slices.Compact(all.violations), interleave(slices.Compact(all.warnings))}
}

// interleave puts the first of each reason before the second of any, so that a capped list shows every kind of trap.
func interleave(sorted []Warning) []Warning {
	var rounds [][]Warning
	seen := map[string]int{}
	for _, w := range sorted {
		if seen[w.Reason] == len(rounds) {
			rounds = append(rounds, nil)
		}
		rounds[seen[w.Reason]] = append(rounds[seen[w.Reason]], w)
		seen[w.Reason]++
	}
	return slices.Concat(rounds...)
}

func sortEffects(effects []effect.Effect) []effect.Effect {
	destructive := func(e effect.Effect) bool { return e.Destructive }
	return slices.Concat(where(effects, destructive), slices.DeleteFunc(slices.Clone(effects), destructive))
}

// done reports whether the live spec is as the unit wants it.
func (u *unit) done() bool {
	if u.stance == frozen {
		return len(u.violations)+len(u.owner.Invalid)+len(u.unlive(u.unbeaten(u.wanted))) == 0 && !u.wouldRelease()
	}
	return u.asserts() && len(u.violations)+len(u.intended) == 0
}

func (m *member) counts() *Counts {
	counts := &Counts{}
	for _, u := range m.units {
		switch {
		case u.done():
			counts.Applied++
		case slices.ContainsFunc(slices.Concat(m.violations, u.violations, u.conflicts), func(v Violation) bool { return v.Reason.Stalled() }):
			counts.Failed = append(counts.Failed, u.part.key)
		default:
			counts.Waiting = append(counts.Waiting, u.part.key)
		}
	}
	return counts
}

// ready picks what a person most needs to know.
func (p *pass) ready(m *member, violations []Violation, report Report, publishing bool) Condition {
	faults := where(violations, func(v Violation) bool { return v.Reason.Stalled() })
	waits := where(violations, func(v Violation) bool { return v.Reason.Reconciling() })
	switch {
	case m.Mode == Suspend && (len(violations) > 0 || slices.ContainsFunc(m.units, func(u *unit) bool { return !u.done() })):
		return Condition{Suspended, "The live spec differs from this resource, and nothing is published while spec.suspend is set"}
	case len(faults) > 0 && len(m.hazards) > 0 && !m.approves(report.PlanID):
		stalled := summarize(faults)
		stalled.Message += ". Other changes wait for an approval. " + m.awaiting(report.PlanID, report.Effects).Message
		return stalled
	case len(faults) > 0:
		return summarize(faults)
	case len(waits) > 0 && !publishing:
		return summarize(waits)
	case m.Backfill != nil:
		return p.backfillCondition(m)
	case publishing:
		return Condition{Publishing, "Publishing to " + p.Target.Name}
	case len(m.hazards) > 0 && !m.admitted:
		return m.awaiting(report.PlanID, report.Effects)
	case m.open && m.Mode != Suspend && len(p.fenceRefusals) > 0:
		return Condition{Retrying, "An earlier publication may still commit, and only another can rule that out, but " + p.brokenAnyway(p.fenceRefusals[0]).Message}
	case m.open && m.Mode != Suspend:
		return Condition{Publishing, "Publishing to " + p.Target.Name}
	case m.Selector.IsRule():
		return Condition{Published, fmt.Sprintf("Live on every binding of %s whose source starts with %s", p.Target.Name, m.Selector.SourcePrefix)}
	}
	return Condition{Published, "Live in " + p.Target.Name}
}

func summarize(violations []Violation) Condition {
	first := Condition{violations[0].Reason, violations[0].Message}
	if len(violations) > 1 {
		first.Message += fmt.Sprintf(" (and %d more)", len(violations)-1)
	}
	return first
}

func (m *member) awaiting(id string, effects []effect.Effect) Condition {
	var message strings.Builder
	if destructive := where(effects, func(e effect.Effect) bool { return e.Destructive }); len(destructive) > 0 {
		if task := destructive[0].Materialization; task != "" {
			message.WriteString("In " + task + ", ")
		}
		message.WriteString(strings.TrimSuffix(shorten(destructive[0].Message, maxMessageBytes), ".") + ". ")
		if len(destructive) > 1 {
			fmt.Fprintf(&message, "The plan has %d more destructive effects. ", len(destructive)-1)
		}
	}
	switch m.Approval {
	case "":
	case id:
		message.WriteString("The approval that is set has been used before; remove it first. ")
	default:
		if m.Backfill != nil {
			message.WriteString("The approval that is set is spent, or for another plan: if this Backfill has run before, as in a rebuilt cluster, delete it. ")
		} else {
			message.WriteString("The approval that is set is for another plan. ")
		}
	}
	return Condition{AwaitingApproval, message.String() + "To approve, set the annotation tidegate.dev/approve: " + id}
}

// previewed is the report of a resource under dryRun: what it would be told, over what it really holds.
func previewed(actual, whatIf Report) Report {
	whatIf.Record, whatIf.Effective = actual.Record, actual.Effective
	switch whatIf.Ready.Reason {
	case Published:
		whatIf.Ready = Condition{DryRun, "The live spec holds all of this already; remove spec.dryRun to keep it so"}
	case Publishing:
		whatIf.Ready = Condition{DryRun, "This can be published, and status.plan says what it would do; remove spec.dryRun to publish it"}
	case AwaitingApproval:
		whatIf.Ready = Condition{DryRun, "Without spec.dryRun this would need an approval. " + whatIf.Ready.Message}
	}
	return whatIf
}
