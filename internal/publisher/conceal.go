package publisher

import (
	"bytes"
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"tidegate.dev/tidegate/internal/catalog"
	"tidegate.dev/tidegate/internal/estuary"
)

// minTelling is the length from which any value of a config is hidden. Shorter ones are mostly
// common words, such as "public", and are hidden only under a name that suggests a secret.
const minTelling = 8

var secretName = regexp.MustCompile(`(?i)pass|secret|token|key|credential`)

// conceal makes errors fit to show. A connector's errors can quote its config, so those lose the config's values too.
func (j *Job) conceal(errs []catalog.BuildError) {
	values := map[string][]string{}
	for i := range errs {
		e := &errs[i]
		if e.Binding == catalog.NoBinding && (e.Cause == catalog.CauseOther || e.Cause == catalog.CauseUnknownOption) {
			if _, known := values[e.Spec]; !known {
				values[e.Spec] = configValues(j.request.Specs, e.Spec)
			}
			for _, value := range values[e.Spec] {
				e.Detail = hide(e.Detail, value)
			}
		}
		e.Detail = j.publisher.client.Scrub(e.Detail)
	}
}

// configValues lists the telling strings in the endpoint config of the named spec, or of all specs, longest first.
func configValues(specs []catalog.Staged, name string) []string {
	var values []string
	for _, spec := range specs {
		if name != "" && name != spec.Name() {
			continue
		}
		model, _ := catalog.ParseObject(spec.Model())
		endpoints, _ := catalog.ParseObject(model.Get("endpoint"))
		for _, endpoint := range endpoints {
			values = append(values, tellingStrings(endpoints.Get(endpoint.Name, "config"))...)
		}
	}
	slices.SortFunc(values, func(a, b string) int { return cmp.Compare(len(b), len(a)) })
	return values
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
			out.WriteString(estuary.Redacted)
		}
		text = after
	}
}

func inWord(b byte) bool {
	return b == '_' || 'a' <= b && b <= 'z' || 'A' <= b && b <= 'Z' || '0' <= b && b <= '9'
}
