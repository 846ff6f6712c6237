package main

import (
	"fmt"
	"io"
	"os"
	"strings"
	"time"

	"golang.org/x/term"
)

const width = 80

// style is an ANSI text attribute.
type style string

const (
	plain  style = ""
	bold   style = "1"
	red    style = "31"
	green  style = "32"
	yellow style = "33"
	cyan   style = "36"
)

type screen struct {
	out    io.Writer
	colour bool
	// pause is the reading time for each line.
	pause time.Duration
}

func newScreen(out *os.File) screen {
	if !term.IsTerminal(int(out.Fd())) {
		return screen{out: out}
	}
	return screen{out: out, colour: os.Getenv("NO_COLOR") == "", pause: 200 * time.Millisecond}
}

func (s screen) line(style style, text string) {
	if s.colour && style != plain {
		text = fmt.Sprintf("\x1b[%sm%s\x1b[0m", style, text)
	}
	_, _ = fmt.Fprintln(s.out, text)
	time.Sleep(s.pause)
}

// wrap fills lines with words. The first starts with prefix, and the rest are indented as far.
func wrap(prefix, text string) string {
	lines, gap := []string{prefix}, ""
	for word := range strings.FieldsSeq(text) {
		if last := len(lines) - 1; gap == "" || len(lines[last]+gap+word) <= width {
			lines[last], gap = lines[last]+gap+word, " "
		} else {
			lines = append(lines, strings.Repeat(" ", len(prefix))+word)
		}
	}
	return strings.Join(lines, "\n")
}

// fold breaks long lines, as tidegate does by itself in a terminal. The rest goes under the indent, or the last column.
func fold(text string) string {
	lines := strings.Split(text, "\n")
	for i, line := range lines {
		if len(line) <= width {
			continue
		}
		start := 0
		if gap := strings.LastIndex(line[:width], "  "); gap >= 0 {
			start = gap + 2
		}
		lines[i] = wrap(line[:start], line[start:])
	}
	return strings.Join(lines, "\n")
}
