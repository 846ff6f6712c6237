package planview

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"tidegate.dev/tidegate/api/v1alpha1"
	"tidegate.dev/tidegate/internal/cli/term"
	"tidegate.dev/tidegate/internal/plan"
	"tidegate.dev/tidegate/internal/plan/effect"
	"tidegate.dev/tidegate/internal/rehearsal"
)

// This file says what a person is told, and in what groups. The text and Markdown writers only lay that out.

type section struct {
	title  string
	groups []group
	// more counts the groups that were left out.
	more int
}

// group is the items about one table or resource.
type group struct {
	// subject and place are names, and detail is prose.
	subject, place, detail string
	items                  []item
	more                   int
	// advice leads up to snippet, which is something to copy.
	advice  string
	snippet []string
}

type item struct {
	mark        term.Span
	label, text string
	destructive bool
}

// limits keep a long plan readable. Zero is no limit.
type limits struct{ groups, items, lines int }

func cut[T any](list []T, limit int) (kept []T, more int) {
	if limit == 0 || len(list) <= limit+1 {
		return list, 0
	}
	return list[:limit], len(list) - limit
}

func newSection(title string, groups []group, l limits) section {
	s := section{title: title}
	s.groups, s.more = cut(groups, l.groups)
	for i := range s.groups {
		s.groups[i].items, s.groups[i].more = cut(s.groups[i].items, l.items)
	}
	return s
}

var effectMarks = map[effect.Type]term.Span{effect.ColumnAdded: term.Green.Of("+"), effect.NoLongerWritten: term.Yellow.Of("-"), effect.Unknown: term.Yellow.Of("?")}

func effectItem(e v1alpha1.Effect) item {
	out := item{mark: cmp.Or(effectMarks[effect.Type(e.Type)], term.Cyan.Of("~")), text: e.Message, destructive: e.Destructive}
	if e.Destructive {
		out.mark = term.Red.Of("!")
	}
	if e.Unverified {
		out.text += " (predicted: no dry run could check this)"
	}
	return out
}

// effectGroups groups effects by table, with the destructive ones and their tables first. Those with no table are the spec's own.
func effectGroups(specs []Spec) []group {
	var groups []group
	index := map[[2]string]int{}
	for _, spec := range specs {
		for _, e := range spec.Effects {
			key := [2]string{cmp.Or(e.Table, spec.Name), e.Materialization}
			if _, seen := index[key]; !seen {
				index[key], groups = len(groups), append(groups, group{subject: key[0], place: key[1]})
			}
			groups[index[key]].items = append(groups[index[key]].items, effectItem(e))
		}
	}
	destructiveFirst := func(a, b item) int { return rank(b.destructive) - rank(a.destructive) }
	for _, g := range groups {
		slices.SortStableFunc(g.items, destructiveFirst)
	}
	slices.SortStableFunc(groups, func(a, b group) int { return destructiveFirst(a.items[0], b.items[0]) })
	return groups
}

func rank(b bool) int {
	if b {
		return 1
	}
	return 0
}

func (r Resource) group() group {
	subject := r.Kind + "/" + r.Name
	if r.Namespace != "" {
		subject = r.Namespace + "/" + subject
	}
	return group{subject: subject, place: r.File}
}

// isNews reports whether a reader of this change needs the resource's warnings.
func (r Resource) isNews() bool { return r.Publishes || r.Change != rehearsal.Unchanged }

func (p *Plan) each(describe func(Resource) []group) []group {
	var groups []group
	for _, r := range p.Resources {
		groups = append(groups, describe(r)...)
	}
	return groups
}

func violationGroups(r Resource) []group {
	g := r.group()
	for _, v := range r.Violations {
		g.items = append(g.items, item{mark: term.Red.Of("x"), label: v.Constraint, text: v.Message})
	}
	return []group{g}[:min(len(g.items), 1)]
}

func warningGroups(r Resource) []group {
	g := r.group()
	for _, w := range r.Warnings {
		g.items = append(g.items, item{mark: term.Yellow.Of("*"), label: w.Reason, text: w.Message})
	}
	return []group{g}[:rank(len(g.items) > 0 && r.isNews())]
}

func removalGroups(r Resource) []group {
	g := r.group()
	switch {
	case r.Change == rehearsal.Orphaned:
		g.detail = "Orphaned: what it applied stays in Estuary."
	case r.Change != rehearsal.Reverted:
		return nil
	case r.Publishes || len(r.Violations) > 0:
		g.detail = "Reverted: its deletionPolicy takes what it applied out of Estuary."
	default:
		g.detail = "Reverted, with nothing to undo: what it declared is not live, or another resource holds it."
	}
	return []group{g}
}

func heldBackGroups(r Resource) []group {
	g := r.group()
	switch {
	case !r.isNews():
		return nil
	case r.Reason == plan.Suspended:
		g.detail = "It differs from the live spec, and spec.suspend is set."
	case r.Reason == plan.DryRun:
		g.detail = "spec.dryRun is set. " + strings.Replace(r.Message, "and status.plan says what it would do", "with these effects", 1)
		for _, e := range r.Preview {
			g.items = append(g.items, effectItem(e))
		}
	default:
		return nil
	}
	return []group{g}
}

func approvalGroups(given bool) func(Resource) []group {
	return func(r Resource) (groups []group) {
		for _, a := range r.Approvals {
			if a.Given == given {
				groups = append(groups, r.approvalGroup(a))
			}
		}
		return groups
	}
}

func (r Resource) approvalGroup(a Approval) group {
	g := r.group()
	for _, e := range a.Effects {
		g.items = append(g.items, item{mark: term.Red.Of("!"), text: headline(e), destructive: true})
	}
	g.advice, g.snippet = "To approve, add this under metadata.annotations:", []string{v1alpha1.ApproveAnnotation + ": " + a.ID}
	switch {
	case a.Given:
		g.advice, g.snippet = "The manifest approves plan "+a.ID+".", nil
	case r.Change == rehearsal.Reverted:
		g.advice = "Its deletion waits for plan " + a.ID + ". After the merge, run:"
		g.snippet = []string{strings.TrimSuffix(fmt.Sprintf("tidegate approve %s/%s --plan %s -n %s", r.Kind, r.Name, a.ID, r.Namespace), " -n ")}
	case a.Replaces != "" && r.Kind == "Backfill":
		g.advice = "Its approval is for another plan. If it has run already, remove its manifest, or give --base. To run it now, set:"
	case a.Replaces != "":
		g.advice = "Its approval is for another plan. To approve this one, set:"
	}
	return g
}

var headlines = map[effect.Type]string{
	effect.TableTruncated:   "empties %[1]s",
	effect.TableRecreated:   "drops and re-creates %[1]s",
	effect.Resent:           "sends every document to %[1]s again",
	effect.BindingDisabled:  "disables the binding of %[1]s",
	effect.TaskDisabled:     "disables the task that writes %[1]s",
	effect.ConvertedInPlace: "can lose values in converting %[2]s of %[1]s",
	effect.RedactionAdded:   "redacts %[2]s",
	effect.RedactionRemoved: "stops redacting %[2]s",
}

// headline recalls an effect that has been given in full.
func headline(e v1alpha1.Effect) string {
	if format, known := headlines[effect.Type(e.Type)]; known {
		return fmt.Sprintf(format, e.Table+" in "+e.Materialization, e.Field)
	}
	return e.Message
}

// findings are the sections but for the diff, the least urgent first. Every missing approval is listed, whatever the limits.
func (p *Plan) findings(l limits) []section {
	return slices.DeleteFunc([]section{
		newSection("Effects", effectGroups(p.Specs), l),
		newSection("Removed", p.each(removalGroups), l),
		newSection("Not published", p.each(heldBackGroups), l),
		newSection("Warnings", p.each(warningGroups), l),
		newSection("Approved", p.each(approvalGroups(true)), l),
		newSection("Needs approval", p.each(approvalGroups(false)), limits{items: l.items}),
		newSection("Violations", p.each(violationGroups), l),
	}, func(s section) bool { return len(s.groups) == 0 })
}

type tally struct{ violations, warnings, missing, destructive int }

func (p *Plan) tally() (t tally) {
	for _, r := range p.Resources {
		t.violations += len(r.Violations)
		t.warnings += len(r.Warnings) * rank(r.isNews())
		for _, a := range r.Approvals {
			t.missing += rank(!a.Given)
			t.destructive += len(a.Effects)
		}
	}
	return t
}

// summary is the verdict and its figures.
func (p *Plan) summary() (verdict term.Span, figures string) {
	t := p.tally()
	var parts []string
	add := func(n int, noun, rest string) {
		if n > 0 {
			parts = append(parts, term.Count(n, noun)+rest)
		}
	}
	add(t.violations, "violation", "")
	add(t.missing, "approval", " missing")
	add(len(p.Specs), "spec", " to change")
	add(t.destructive*rank(t.missing == 0), "destructive effect", " approved")
	add(len(p.Resources)*rank(p.Result == NoChanges), "resource", " checked")
	add(t.warnings, "warning", "")
	verdict = map[Result]term.Span{
		NoChanges: term.Green.Of("No changes"), Ready: term.Green.Of("Can be applied"),
		NeedsApproval: term.Yellow.Of("Needs approval"), Refused: term.Red.Of("Cannot be applied"),
	}[p.Result]
	return verdict, cmp.Or(strings.Join(parts, ", "), "no resources")
}

// title names the bindings of a diff.
func (d Diff) title() string {
	named, more := cut(d.Bindings, 3)
	switch {
	case more > 0:
		return fmt.Sprintf("bindings %s and %s more", strings.Join(named, ", "), term.Number(more))
	case len(named) > 1:
		return "bindings " + strings.Join(named, ", ")
	}
	return "binding " + named[0]
}

// lines are the diffs of a spec, each under the name of its bindings.
func (s Spec) lines(l limits) []string {
	var lines []string
	shown, moreDiffs := cut(s.Diffs, l.groups)
	for _, d := range shown {
		if len(d.Bindings) > 0 {
			lines = append(lines, "@@ "+d.title()+" @@")
		}
		kept, more := cut(d.Lines, l.lines)
		if lines = append(lines, kept...); more > 0 {
			lines = append(lines, "  "+omitted(more, "line"))
		}
	}
	if moreDiffs > 0 {
		lines = append(lines, "  "+omitted(moreDiffs, "diff"))
	}
	return lines
}

func omitted(n int, noun string) string {
	return fmt.Sprintf("... and %s (--all shows them)", term.Count(n, "more "+noun))
}
