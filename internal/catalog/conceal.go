package catalog

import (
	"bytes"
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
)

// Redacted stands in a text for what must not be shown.
const Redacted = "[redacted]"

// minTelling is the length from which any value of a config is hidden. Shorter ones are mostly
// common words, such as "public", and are hidden only under a name that suggests a secret.
const minTelling = 8

var secretName = regexp.MustCompile(`(?i)pass|secret|token|key|credential`)

// ConfigValues are the telling strings in some tasks' endpoint configs. A connector's errors can quote them.
type ConfigValues []string

// ConfigValuesOf reads them from the tasks' models.
func ConfigValuesOf(models ...jsontext.Value) ConfigValues {
	var values ConfigValues
	for _, model := range models {
		endpoints := members(members(model).Get("endpoint"))
		for _, endpoint := range endpoints {
			values = append(values, tellingStrings(endpoints.Get(endpoint.Name, "config"))...)
		}
	}
	// Longest first, since one value can hold another.
	slices.SortFunc(values, func(a, b string) int { return cmp.Compare(len(b), len(a)) })
	return values
}

// Conceal takes the values out of a text.
func (values ConfigValues) Conceal(text string) string {
	for _, value := range values {
		text = hide(text, value)
	}
	return text
}

func tellingStrings(config jsontext.Value) []string {
	var values []string
	decoder := jsontext.NewDecoder(bytes.NewBuffer(config))
	for token, err := decoder.ReadToken(); err == nil; token, err = decoder.ReadToken() {
		parent, index := decoder.StackIndex(decoder.StackDepth())
		if isName := parent == '{' && index%2 == 1; isName || token.Kind() != '"' {
			continue
		}
		value := token.String()
		if len(value) >= minTelling || value != "" && secretName.MatchString(string(decoder.StackPointer())) {
			values = append(values, value)
		}
	}
	return values
}

// hide replaces a value wherever it is not just a part of a longer word.
func hide(text, value string) string {
	var out strings.Builder
	for {
		before, after, found := strings.Cut(text, value)
		out.WriteString(before)
		if !found {
			return out.String()
		}
		if before != "" && inWord(before[len(before)-1]) || after != "" && inWord(after[0]) {
			out.WriteString(value)
		} else {
			out.WriteString(Redacted)
		}
		text = after
	}
}

func inWord(b byte) bool {
	return b == '_' || 'a' <= b && b <= 'z' || 'A' <= b && b <= 'Z' || '0' <= b && b <= '9'
}
