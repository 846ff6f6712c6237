package planview

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"tidegate.dev/tidegate/internal/cli/term"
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
		blocks = append(blocks, fmt.Sprintf("%s %s\n\n%s", spec.Type, code(spec.Name), fenced("diff", spec.lines(l))))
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
		out.WriteString("> " + prose(note) + "\n\n")
	}
	return strings.TrimSuffix(out.String(), "\n")
}

func (g group) markdown() string {
	parts := []string{"**" + code(g.subject) + "**"}
	if g.place != "" {
		parts[0] += " in " + code(g.place)
	}
	if g.detail != "" {
		parts = append(parts, prose(g.detail))
	}
	var bullets []string
	for _, i := range g.items {
		switch {
		case i.destructive:
			bullets = append(bullets, "- **Destructive:** "+prose(i.text))
		case i.label != "":
			bullets = append(bullets, "- "+code(i.label)+": "+prose(i.text))
		default:
			bullets = append(bullets, "- "+prose(i.text))
		}
	}
	if g.more > 0 {
		bullets = append(bullets, "- "+omitted(g.more, "line"))
	}
	if bullets != nil {
		parts = append(parts, strings.Join(bullets, "\n"))
	}
	if g.advice != "" {
		parts = append(parts, prose(g.advice))
	}
	if g.snippet != nil {
		parts = append(parts, fenced("", g.snippet))
	}
	return strings.Join(parts, "\n\n")
}

var (
	markup = regexp.MustCompile("[\\\\`*_\\[\\]<>|~&#$]|^[-+=]")
	// A forge makes links, mentions and emoji of these even when they are escaped.
	autolink  = regexp.MustCompile(`(?i)(@|:|www)([\w/.+-])`)
	backticks = regexp.MustCompile("`+")
)

// prose keeps a sentence from being read as Markdown or HTML.
func prose(text string) string {
	const hiddenBreak = "<!---->"
	return autolink.ReplaceAllString(markup.ReplaceAllString(term.Safe(strings.TrimSpace(text)), `\$0`), "${1}"+hiddenBreak+"${2}")
}

func code(text string) string {
	text = term.Safe(text)
	ticks := longerRun(text, 1)
	if len(ticks) > 1 {
		text = " " + text + " "
	}
	return ticks + text + ticks
}

func fenced(language string, lines []string) string {
	var body strings.Builder
	for _, line := range lines {
		body.WriteString(term.Safe(line) + "\n")
	}
	fence := longerRun(body.String(), 3)
	return fence + language + "\n" + body.String() + fence
}

// longerRun is a run of backticks that none in the text can close.
func longerRun(text string, least int) string {
	for _, run := range backticks.FindAllString(text, -1) {
		least = max(least, len(run)+1)
	}
	return strings.Repeat("`", least)
}
