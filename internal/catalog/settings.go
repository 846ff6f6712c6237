package catalog

import "slices"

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
