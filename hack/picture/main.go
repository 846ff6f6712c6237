// Command picture draws scenes of the demo's output as an SVG of a terminal.
package main

import (
	"flag"
	"fmt"
	"html"
	"io"
	"os"
	"regexp"
	"slices"
	"strings"
)

const (
	width      = 720 // The demo prints at most 80 columns.
	margin     = 20
	lineHeight = 18
)

// heading matches the line that starts a scene, and captures the scene's number.
var heading = regexp.MustCompile(`^── (\d+)\. `)

func main() {
	scenes := flag.String("scenes", "1", "the numbers of the scenes to draw, separated by commas")
	flag.Parse()
	if err := run(os.Stdin, os.Stdout, strings.Split(*scenes, ",")); err != nil {
		fmt.Fprintln(os.Stderr, "picture:", err)
		os.Exit(1)
	}
}

func run(in io.Reader, out io.Writer, scenes []string) error {
	transcript, err := io.ReadAll(in)
	if err != nil {
		return err
	}
	lines, err := pick(string(transcript), scenes)
	if err != nil {
		return err
	}
	_, err = io.WriteString(out, draw(lines))
	return err
}

// pick returns the lines of some scenes, and fails if one of them is missing.
func pick(transcript string, scenes []string) ([]string, error) {
	var picked strings.Builder
	scene, seen := "", map[string]bool{}
	for line := range strings.Lines(transcript) {
		if match := heading.FindStringSubmatch(line); match != nil {
			scene = match[1]
			seen[scene] = true
		}
		if slices.Contains(scenes, scene) {
			picked.WriteString(line)
		}
	}
	for _, wanted := range scenes {
		if !seen[wanted] {
			return nil, fmt.Errorf("the demo's output has no scene %q", wanted)
		}
	}
	return strings.Split(strings.TrimSpace(picked.String()), "\n"), nil
}

func draw(lines []string) string {
	var svg strings.Builder
	fmt.Fprintf(&svg, `<svg xmlns="http://www.w3.org/2000/svg" width="%d" height="%d" `+
		`font-family="Menlo, Consolas, 'DejaVu Sans Mono', monospace" font-size="14">`+"\n",
		width, len(lines)*lineHeight+2*margin)
	svg.WriteString(`<rect width="100%" height="100%" rx="8" fill="#161b22"/>` + "\n")
	for i, line := range lines {
		if line != "" {
			fmt.Fprintf(&svg, `<text x="%d" y="%d" fill="%s" xml:space="preserve">%s</text>`+"\n",
				margin, margin+(i+1)*lineHeight, colour(line), html.EscapeString(line))
		}
	}
	svg.WriteString("</svg>\n")
	return svg.String()
}

// colour goes by how a line starts, because the demo prints no colours into a pipe.
func colour(line string) string {
	switch {
	case heading.MatchString(line):
		return "#79c0ff"
	case strings.HasPrefix(line, "$ "):
		return "#e3b341"
	case strings.HasPrefix(line, "+"):
		return "#7ee787"
	case strings.HasPrefix(line, "-"):
		return "#ff7b72"
	}
	return "#e6edf3"
}
