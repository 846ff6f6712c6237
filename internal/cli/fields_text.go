package cli

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"tidegate.dev/tidegate/internal/catalog/schema"
	"tidegate.dev/tidegate/internal/cli/term"
	"tidegate.dev/tidegate/internal/explain"
)

// printFields numbers the owners, since their names would not fit a row.
func printFields(out *term.Printer, t *explain.Table) {
	rows := [][]term.Span{{term.Bold.Of("FIELD"), term.Bold.Of("TYPES"), term.Bold.Of("COLUMN"), term.Bold.Of("SELECTED")}}
	var owners []string
	numbers, selected := map[string]int{}, 0
	for _, f := range t.Fields {
		style, verdict := term.Faint, term.Faint.Of("no: "+f.Why)
		if f.Selected {
			style, verdict = term.Plain, term.Green.Of("yes: "+f.Why)
			selected++
		}
		var marks []string
		for _, owner := range f.Owners {
			if numbers[owner] == 0 {
				owners = append(owners, owner)
				numbers[owner] = len(owners)
			}
			marks = append(marks, fmt.Sprint(numbers[owner]))
		}
		if marks != nil {
			verdict.Text += " [" + strings.Join(marks, ",") + "]"
		}
		rows = append(rows, []term.Span{style.Of(f.Name), style.Of(shortTypes(f)), style.Of(cmp.Or(f.Column, "-")), verdict})
	}
	out.Table(rows)
	out.Gap()
	for i, owner := range owners {
		out.Line(term.Plain.Of(fmt.Sprintf("[%d] %s", i+1, owner)))
	}
	out.Gap()
	out.Prose(term.Bold.Of(t.Binding), term.Plain.Of(fmt.Sprintf(" in %s writes %s of the %s of %s (depth %s).",
		t.Materialization, term.Number(selected), term.Count(len(t.Fields), "field"), t.Source, t.Depth())))
	out.Prose(term.Faint.Of("A ? means that null is allowed. COLUMN is the type that a new column gets. To ask about one field, add --field NAME."))
}

func shortTypes(f explain.Field) string {
	if slices.Equal(f.Types, schema.Any.Names()) {
		return "any"
	}
	types := slices.DeleteFunc(slices.Clone(f.Types), func(name string) bool { return name == "null" && len(f.Types) > 1 })
	if len(types) < len(f.Types) {
		return strings.Join(types, "|") + "?"
	}
	return cmp.Or(strings.Join(types, "|"), "none")
}

func printAnswer(out *term.Printer, t *explain.Table, a explain.Answer) {
	verdict := term.Yellow.Of(" is not selected")
	if a.Cause == explain.Selected {
		verdict = term.Green.Of(" is selected")
	}
	out.Prose(term.Bold.Of(a.Name), verdict, term.Plain.Of(" for "+t.Binding+"."))
	out.Prose(term.Plain.Of(a.Explanation))
	if f := a.Field; f != nil {
		out.Gap()
		types := strings.Join(f.Types, ", ")
		if f.Format != "" {
			types += " (" + f.Format + ")"
		}
		for _, fact := range [][2]string{{"Location", f.Pointer}, {"Types", types}, {"Column", f.Column}, {"Owners", strings.Join(f.Owners, ", ")}} {
			if fact[1] != "" {
				out.Paragraph(term.Faint.Of(fmt.Sprintf("  %-10s", fact[0])), term.Plain.Of(fact[1]))
			}
		}
	}
	if out.Gap(); a.Fix != "" {
		out.Prose(term.Plain.Of(a.Fix))
	}
	out.Gap()
	for line := range strings.Lines(strings.Join(a.Manifests, "---\n")) {
		out.Line(term.Cyan.Of(strings.TrimSuffix(line, "\n")))
	}
}
