package term

import (
	"slices"
	"strings"
)

const gutter = 2

// Table prints rows in columns. A cell is never cut: in a terminal, one that is too wide for its column pushes the rest
// of its row to the next line.
func (p *Printer) Table(rows [][]Span) {
	widths := p.fit(rows)
	for _, row := range rows {
		var line []Span
		start, used := 0, 0
		for i, cell := range row {
			if cell.Text != "" {
				if used > 0 && used+gutter > start {
					p.Line(line...)
					line, used = nil, 0
				}
				line, used = append(line, Plain.Of(strings.Repeat(" ", start-used)), cell), start+Width(cell.Text)
			}
			start += widths[i] + gutter
		}
		p.Line(line...)
	}
}

// fit narrows columns until the table fits, each time the one that gains the most room for each row that it wraps.
// No column gets narrower than its heading, and the last, which nothing follows, keeps its width.
func (p *Printer) fit(rows [][]Span) []int {
	var cells [][]int
	for _, row := range rows {
		for i, cell := range row {
			if i == len(cells) {
				cells = append(cells, nil)
			}
			cells[i] = append(cells[i], Width(cell.Text))
		}
	}
	widths, total := make([]int, len(cells)), -gutter
	for i := range cells {
		slices.Sort(cells[i])
		widths[i] = cells[i][len(cells[i])-1]
		total += widths[i] + gutter
	}
	for p.width > 0 && total > p.width {
		best, bestWidth, bestGain := -1, 0, 0.0
		for i := range len(cells) - 1 {
			fitting, _ := slices.BinarySearch(cells[i], widths[i])
			if fitting == 0 || widths[i] == Width(rows[0][i].Text) {
				continue
			}
			next := cells[i][fitting-1]
			if gain := float64(widths[i]-next) / float64(len(cells[i])-fitting); gain > bestGain {
				best, bestWidth, bestGain = i, next, gain
			}
		}
		if best < 0 {
			break
		}
		total, widths[best] = total-widths[best]+bestWidth, bestWidth
	}
	return widths
}
