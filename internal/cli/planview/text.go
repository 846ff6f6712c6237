package planview

import (
	"tidegate.dev/tidegate/api/v1alpha1"
	"tidegate.dev/tidegate/internal/cli/term"
)

var usualLimits = limits{groups: 20, items: 10, alike: 3, lines: 50}

var diffStyles = map[byte]term.Style{'+': term.Green, '-': term.Red, '@': term.Cyan}

// Text prints the plan with the most urgent last, where a terminal leaves it in view. Unless all is set, long lists are cut.
func (p *Plan) Text(out *term.Printer, all bool) {
	l := usualLimits
	if all {
		l = limits{}
	}
	specs, more := cut(p.Specs, l.groups)
	for _, spec := range specs {
		out.Gap()
		out.Prose(term.Plain.Of(string(spec.Type)+" "), term.Bold.Of(spec.Name))
		for _, line := range spec.lines(l) {
			out.Line(diffStyles[line[0]].Of(line))
		}
	}
	out.Gap()
	printOmitted(out, "", more, "spec")
	for _, s := range p.findings(l) {
		s.print(out)
	}
	out.Gap()
	for _, note := range p.Notes {
		out.Prose(term.Faint.Of(note))
	}
	out.Gap()
	verdict, figures := p.summary()
	out.Prose(verdict, term.Plain.Of(": "+figures+"."))
}

// Obstacles prints only what stands in the plan's way.
func (p *Plan) Obstacles(out *term.Printer) {
	newSection("Needs approval", p.each(approvalGroups(false)), limits{items: usualLimits.items}).print(out)
	newSection("Violations", p.each(violationGroups), limits{}).print(out)
}

// PrintEffects prints the effects of publishing a spec, by table.
func PrintEffects(out *term.Printer, spec string, effects []v1alpha1.Effect) {
	limits{}.effects([]Spec{{Name: spec, Effects: effects}}).print(out)
}

func (s section) print(out *term.Printer) {
	if len(s.groups) == 0 {
		return
	}
	out.Gap()
	out.Line(term.Bold.Of(s.title))
	for _, g := range s.groups {
		g.print(out)
	}
	printOmitted(out, "  ", s.more, s.noun)
}

func (g group) print(out *term.Printer) {
	heading, indent := []term.Span{term.Bold.Of(g.subject)}, term.Plain.Of("    ")
	if g.place != "" {
		heading = append(heading, term.Faint.Of(" in "+g.place))
	}
	out.Paragraph(term.Plain.Of("  "), heading...)
	if g.detail != "" {
		out.Paragraph(indent, term.Plain.Of(g.detail))
	}
	for _, i := range g.items {
		prose := []term.Span{term.Plain.Of(i.text)}
		if i.label != "" {
			prose = []term.Span{i.mark.Style.Of(i.label + ": "), prose[0]}
		}
		out.Paragraph(i.mark.Style.Of(indent.Text+i.mark.Text+" "), prose...)
	}
	printOmitted(out, indent.Text, g.more, "line")
	if g.advice != "" {
		out.Paragraph(indent, term.Plain.Of(g.advice))
	}
	for _, line := range g.snippet {
		out.Line(indent, term.Plain.Of("  "), term.Cyan.Of(line))
	}
}

func printOmitted(out *term.Printer, indent string, n int, noun string) {
	if n > 0 {
		out.Line(term.Faint.Of(indent + omitted(n, noun)))
	}
}
