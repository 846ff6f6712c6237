package main

import (
	"encoding/xml"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
)

const transcript = "Starting\n── 1. One ──\nfirst\n── 2. Two ──\n\n$ cat <a> & b\n── 3. Three ──\nlast\n"

func TestDrawsOnlyTheChosenSceneAsText(t *testing.T) {
	g := NewWithT(t)
	var out strings.Builder
	g.Expect(run(strings.NewReader(transcript), &out, []string{"2"})).To(Succeed())
	var svg struct {
		Lines []string `xml:"text"`
	}
	g.Expect(xml.Unmarshal([]byte(out.String()), &svg)).To(Succeed())
	g.Expect(svg.Lines).To(Equal([]string{"── 2. Two ──", "$ cat <a> & b"}))
}

func TestRefusesAMissingScene(t *testing.T) {
	err := run(strings.NewReader(transcript), &strings.Builder{}, []string{"2", "4"})
	NewWithT(t).Expect(err).To(MatchError(ContainSubstring(`no scene "4"`)))
}
