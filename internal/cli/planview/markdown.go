package planview

import (
	"fmt"
	"slices"
	"strings"

	"tidegate.dev/tidegate/internal/cli/markdown"
)

// maxCommentBytes leaves room for the closing notes within GitHub's limit of 65,536 characters to a comment.
const maxCommentBytes = 60_000

// Markdown is the plan as a comment on a pull request, with the most urgent first. Unless all is set, it is cut to fit one.
func (p *Plan) Markdown(all bool) string {
	l := usualLimits
	if all {
		l = limits{}
	}
	verdict, figures := p.summary()
	blocks := []string{fmt.Sprintf("### tidegate plan: %s\n\n%s.", strings.ToLower(verdict.Text), figures)}
	for _, s := range slices.Backward(p.findings(l)) {
		blocks = append(blocks, "#### "+s.title)
		for _, g := range s.groups {
			blocks = append(blocks, g.markdown())
		}
		if s.more > 0 {
			blocks = append(blocks, omitted(s.more, s.noun))
		}
	}
	if len(p.Specs) > 0 {
		blocks = append(blocks, "#### Changes")
	}
	for _, spec := range p.Specs {
		blocks = append(blocks, fmt.Sprintf("%s %s\n\n%s", spec.Type, markdown.Code(spec.Name), markdown.Fenced("diff", spec.lines(l))))
	}

	var out strings.Builder
	for _, block := range blocks {
		if !all && out.Len()+len(block) > maxCommentBytes {
			out.WriteString("**The rest is too long for a comment.** `--all` shows it.\n\n")
			break
		}
		out.WriteString(block + "\n\n")
	}
	for _, note := range p.Notes {
		out.WriteString("> " + markdown.Prose(note) + "\n\n")
	}
	return strings.TrimSuffix(out.String(), "\n")
}

func (g group) markdown() string {
	parts := []string{"**" + markdown.Code(g.subject) + "**"}
	if g.place != "" {
		parts[0] += " in " + markdown.Code(g.place)
	}
	if g.detail != "" {
		parts = append(parts, markdown.Prose(g.detail))
	}
	var bullets []string
	for _, i := range g.items {
		switch {
		case i.destructive:
			bullets = append(bullets, "- **Destructive:** "+markdown.Prose(i.text))
		case i.label != "":
			bullets = append(bullets, "- "+markdown.Code(i.label)+": "+markdown.Prose(i.text))
		default:
			bullets = append(bullets, "- "+markdown.Prose(i.text))
		}
	}
	if g.more > 0 {
		bullets = append(bullets, "- "+omitted(g.more, "line"))
	}
	if bullets != nil {
		parts = append(parts, strings.Join(bullets, "\n"))
	}
	if g.advice != "" {
		parts = append(parts, markdown.Prose(g.advice))
	}
	if g.snippet != nil {
		parts = append(parts, markdown.Fenced("", g.snippet))
	}
	return strings.Join(parts, "\n\n")
}
