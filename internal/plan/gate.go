package plan

import (
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"

	"tidegate.dev/tidegate/internal/catalog"
	"tidegate.dev/tidegate/internal/catalog/connector"
	"tidegate.dev/tidegate/internal/plan/effect"
)

// hazard is one thing that a draft would destroy.
type hazard struct {
	// key says what is destroyed, and site where, with the backfill counter that makes a plan id single-use.
	key, site string
	causes    []*change
	// backfilled is the table that would be backfilled, if one would, and trigger is why.
	backfilled *impact
	trigger    effect.Trigger
	// dueAnyway is true if the changes would only be the occasion of the backfill.
	dueAnyway bool
}

func (r *revision) hazards() []*hazard {
	var hazards []*hazard
	for _, c := range r.changes {
		if e, found := redactionEffect(c); found && e.Destructive {
			hazards = append(hazards, &hazard{key: c.key(), causes: []*change{c}})
		}
	}
	for _, i := range r.impacts {
		at := site(i.task, i.before.Binding)
		for _, t := range i.triggers {
			h := &hazard{key: "backfill " + at, site: at, causes: r.causesOf(t), backfilled: i, trigger: t}
			h.dueAnyway = t.SourceReset || (!t.KeyChanged && len(i.prediction.Triggers) == 0 && r.binding != nil &&
				len(r.touching(t.Field)) == 0 && h.causes[0].Slot != catalog.SlotDepth)
			if t.SourceReset {
				h.site += " after a reset"
			}
			hazards = append(hazards, h)
		}
		for _, e := range i.effects {
			if e.Destructive && len(i.triggers) == 0 {
				hazards = append(hazards, &hazard{key: fmt.Sprintf("convert %q %s", e.Field, at), site: at + " in place", causes: r.causes(e.Field)})
			}
		}
	}
	return hazards
}

func (h *hazard) violation() Violation {
	what := "needs a backfill for this change"
	if h.dueAnyway {
		what = "is due for a backfill with or without this change, and this publication would start it"
	}
	if disables(h.backfilled.before.Binding) {
		what += ", and its onIncompatibleSchemaChange disables it instead"
	}
	return Violation{h.trigger.Field, Incompatible, fmt.Sprintf("%s %s; approve the plan, or take the change back: %s", h.backfilled.label(), what, h.trigger.Detail)}
}

// site tells apart what would be backfilled, disabled, and disabled with its task, so that approving one does not allow another.
func site(task *catalog.Materialization, b *catalog.Binding) string {
	at := fmt.Sprintf("%q %s %d %t", task.Name, b.Identity(), b.Backfill, disables(b))
	if b.Policy == catalog.PolicyDisableTask {
		at += " with its task"
	}
	return at
}

func disables(b *catalog.Binding) bool {
	return b.Policy == catalog.PolicyDisableBinding || b.Policy == catalog.PolicyDisableTask
}

// gate takes out of the draft whatever would destroy something without an approval, and reports whether there was any.
func (p *pass) gate(d draft) (stopped bool) {
	for _, r := range d {
		for _, h := range r.hazards() {
			if !p.admitted[h.key] {
				p.stop(r, h)
				stopped = true
			}
		}
	}
	return stopped
}

func (p *pass) stop(r *revision, h *hazard) {
	// Only by raising the counter itself can tidegate get past abort, and that works neither for a key nor in another task.
	if i := h.backfilled; i != nil && i.before.Binding.Policy == catalog.PolicyAbort && (h.trigger.KeyChanged || p.task == nil) {
		reject(h.causes, Violation{h.trigger.Field, PublicationRejected, fmt.Sprintf(
			"%s would need a backfill, which its onIncompatibleSchemaChange: abort forbids; set that to backfill in Estuary, or drop the change: %s",
			i.label(), h.trigger.Detail)})
		return
	}
	for _, u := range owners(h.causes) {
		if u.owner.admitted {
			u.fallBack(h.causes)
			u.violate(PublicationRejected, h.trigger.Field,
				"%s: together with other changes this would destroy more than was approved; apply one destructive change at a time", u.part.label)
			continue
		}
		if len(u.gated) == 0 {
			u.effects = r.plannedFor(u)
		}
		for _, c := range h.causes {
			if c.by(u) {
				u.gated[c.Address] = true
			}
		}
		u.owner.hazards = append(u.owner.hazards, h)
	}
}

// plannedFor lists a unit's effects. They were predicted for all the changes together, so a backfill's message says if it counts others'.
func (r *revision) plannedFor(u *unit) []effect.Effect {
	effects := slices.Clone(r.effectsOf(u))
	for i := range effects {
		if isBackfill(effects[i]) && slices.ContainsFunc(r.changes, func(c *change) bool { return !c.by(u) }) {
			effects[i].Message += ". This counts the unpublished changes of other resources too"
		}
	}
	return effects
}

// admit lets the approved changes back in, all together, so that two on one table backfill it once.
func (p *pass) admit() (admitted bool) {
	for _, m := range p.members {
		if len(m.hazards) == 0 || !m.approves(p.planID(m)) {
			continue
		}
		if p.wasApprovedBefore(m) {
			m.Record.SpentApproval = m.Approval
			continue
		}
		if task, backfill := p.blockedBy(m.hazards); backfill != "" {
			m.violate(WaitingForDependency, "", "approved, and waiting for %s, since no other backfill may start on %s while it runs", backfill, task)
			continue
		}
		for _, h := range m.hazards {
			p.admitted[h.key] = true
		}
		for _, u := range m.units {
			clear(u.gated)
		}
		m.admitted, admitted = true, true
	}
	return admitted
}

// approvedNote precedes the ids in a publication's note. It is stored in Estuary, so its text must not change.
const approvedNote = "approved "

// wasApprovedBefore looks in the spec's history for an approval that came with its resource, as in a cluster rebuilt from Git.
// Most plans need no such check, since their backfill moves a counter that is part of the id.
func (p *pass) wasApprovedBefore(m *member) bool {
	movesACounter := slices.ContainsFunc(m.hazards, func(h *hazard) bool { return h.backfilled != nil && !disables(h.backfilled.before.Binding) })
	return !movesACounter && m.Asked != m.Approval &&
		slices.ContainsFunc(p.revisions(), func(r catalog.Revision) bool { return strings.Contains(r.Detail, approvedNote+m.Approval) })
}

func (m *member) approves(id string) bool { return m.Approval == id && m.Record.SpentApproval != id }

func (p *pass) blockedBy(hazards []*hazard) (task, backfill string) {
	for _, h := range hazards {
		if h.backfilled != nil {
			if backfill := p.recreating(h.backfilled.task); backfill != "" {
				return h.backfilled.task.Name, backfill
			}
		}
	}
	return "", ""
}

// recreating names the Backfill, if any, that is re-creating a table of the task.
func (p *pass) recreating(task *catalog.Materialization) string {
	flagged := task.Endpoint.Flags.On(connector.FlagAlwaysDrop)
	if task != p.task {
		if flagged {
			return p.Recreating[task.Name]
		}
		return ""
	}
	for _, m := range p.members {
		if progress := m.Record.Progress; progress != nil && (progress.Phase == Applying || progress.Phase == Withdrawing) {
			return m.Name
		}
	}
	for _, r := range p.Foreign {
		if flagged && r.Record.Progress.HoldsFlag() {
			return r.Name
		}
	}
	return ""
}

// planID names a member's hazards by their causes and sites alone. It is therefore the same whether a prediction
// or a dry run found them, and it survives every publication that does not backfill those bindings.
func (p *pass) planID(m *member) string {
	var lines []string
	for _, h := range m.hazards {
		for _, c := range h.causes {
			if slices.ContainsFunc(c.units, func(u *unit) bool { return u.owner == m }) {
				lines = append(lines, c.key()+" at "+h.site)
			}
		}
	}
	return p.hash(lines)
}

// hash starts with a letter, so that YAML never takes it for a number.
func (p *pass) hash(lines []string) string {
	slices.Sort(lines)
	sum := sha256.Sum256([]byte(p.Target.Name + "\n" + strings.Join(slices.Compact(lines), "\n")))
	return fmt.Sprintf("%c%x", 'a'+sum[0]%6, sum[1:7])[:12]
}

// spendsApproval reports whether the publication holds a change that the member's approval was needed for.
func (m *member) spendsApproval() bool {
	for _, h := range m.hazards {
		for _, c := range h.causes {
			for _, u := range c.units {
				if _, intended := u.intended[c.Address]; intended && u.owner == m && m.admitted {
					return true
				}
			}
		}
	}
	return false
}
