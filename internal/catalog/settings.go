package catalog

import (
	"slices"

	"github.com/go-json-experiment/json/jsontext"
)

// OtherSettings returns the settings of a binding that no claim addresses and no member of Binding shows,
// with those of its source and its resource among them.
func (b *Binding) OtherSettings() Object {
	shown := []string{"fields", "backfill", "disable", policyKey, "source", "resource", "source.name", "source.notBefore", "resource._meta"}
	settings := slices.Clone(b.object)
	for _, parent := range []string{"source", "resource"} {
		for _, member := range members(b.object.Get(parent)) {
			settings = append(settings, Member{parent + "." + member.Name, member.Value})
		}
	}
	return slices.DeleteFunc(settings, func(m Member) bool { return slices.Contains(shown, m.Name) })
}

// Reading returns the task's spec with only the bindings that read one collection. It must never be published.
func (m *Materialization) Reading(collection string) *Spec {
	var bindings []jsontext.Value
	for _, b := range m.Select(Selector{Source: collection}) {
		bindings = append(bindings, b.object.Value())
	}
	object, spec := slices.Clone(m.object), *m.Spec
	object.Set("bindings", arrayOrNil(bindings))
	spec.Model = object.Value()
	return &spec
}
