package check

import (
	"maps"
	"slices"
	"strings"

	"tidegate.dev/tidegate/internal/catalog"
	"tidegate.dev/tidegate/internal/catalog/selection"
	"tidegate.dev/tidegate/internal/plan/finding"
)

// maxPatternCost bounds one resource's wildcards times the bytes of the names that they are tried on: a second or two.
const maxPatternCost = 200_000_000

// matching follows the patterns of one resource over all its scopes.
type matching struct {
	// budget is what the resource may still spend on matching.
	budget  int
	matched map[*catalog.Pattern]bool
	// names are those of the first few scopes, in which to look for the slip in a pattern that matches nothing.
	names []string
}

// afford pays for trying patterns on names, and reports whether the resource could.
func (m *matching) afford(patterns []catalog.Claim, names []string) bool {
	const namesForASlip = 2000
	perByte, bytes := 0, 0
	for _, claim := range patterns {
		perByte += claim.Pattern.Cost
	}
	for _, name := range names {
		bytes += len(name)
	}
	if len(m.names) < namesForASlip {
		m.names = append(m.names, names...)
	}
	m.budget -= perByte * bytes
	return m.budget >= 0
}

// warnOfUnmatched warns of each pattern on fields that takes none in any of the resource's bindings.
func (m *matching) warnOfUnmatched(found *finding.Findings, claims []catalog.Claim) {
	for _, claim := range distinctPatterns(claims) {
		if claim.Slot == catalog.SlotField && !m.matched[claim.Pattern] && len(m.names) > 0 && m.budget >= 0 {
			found.Warn(finding.WarnNoMatch, "", "pattern %q matches no field%s", claim.Name, because(claim.Pattern.Slip(m.names)))
		}
	}
}

func because(slip string) string { return strings.TrimSuffix(": "+slip, ": ") }

// distinctPatterns has one claim for each pattern, where an entry of columns makes several.
func distinctPatterns(claims []catalog.Claim) []catalog.Claim {
	patterns := slices.DeleteFunc(slices.Clone(claims), func(c catalog.Claim) bool { return c.Pattern == nil || c.Rest })
	return slices.CompactFunc(patterns, func(a, b catalog.Claim) bool { return a.Pattern == b.Pattern })
}

// fillPatterns claims the fields that match. A field goes to its own entry if it has one, and else to the first pattern.
func (e *expander) fillPatterns(patterns []catalog.Claim) {
	distinct, candidates := distinctPatterns(patterns), e.candidates()
	if !e.matching.afford(distinct, candidates) {
		return
	}
	named, keys := e.named(), selection.Keys(e.Fields(), e.Binding.Fields)
	for _, claim := range e.Wanted {
		if claim.Slot == catalog.SlotGroupBy {
			keys = slices.Concat(keys, claim.Value.AsTexts())
		}
	}
	isWritten, willBeWritten := e.foreseeWritten()
	for _, name := range candidates {
		match, found := e.firstMatch(distinct, name)
		switch field := e.Fields().Field(name); {
		case !found:
		case slices.Contains(keys, name):
			e.Warn(finding.WarnPassedOver, name,
				"%s: pattern %q matches %q, which was skipped, since a pattern never takes a key", e.Label(), match.Name, name)
		case field != nil && field.Pointer == "":
			e.Warn(finding.WarnPassedOver, name,
				"%s: pattern %q matches %q, which was skipped, since it stores the whole document", e.Label(), match.Name, name)
		case named[name] == catalog.Required && match.Value == catalog.Excluded:
			e.Violate(finding.Conflict, name,
				"%s: field %q is required, and also excluded by pattern %q; remove it from require or narrow the pattern",
				e.Label(), name, match.Name)
		case named[name] != "":
		case match.Value == catalog.Excluded || e.isExcludedByHand(name) || isWritten(name) || willBeWritten(name):
			for _, claim := range patterns {
				if claim.Pattern == match.Pattern {
					claim.Name, claim.Pattern, claim.Yields = name, nil, match.Value != catalog.Excluded
					claim.Foreseen = claim.Yields && !isWritten(name)
					e.add(claim, true)
				}
			}
		}
	}
}

func (e *expander) firstMatch(patterns []catalog.Claim, name string) (first catalog.Claim, found bool) {
	for _, claim := range patterns {
		// A later pattern is tried only to learn that it matches something.
		if (!found || !e.matching.matched[claim.Pattern]) && claim.Pattern.Match(name) {
			e.matching.matched[claim.Pattern] = true
			if !found {
				first, found = claim, true
			}
		}
	}
	return first, found
}

// named says which fields the set has required or excluded so far.
func (e *expander) named() map[string]catalog.Value {
	named := map[string]catalog.Value{}
	for _, claim := range e.Wanted {
		if claim.Slot == catalog.SlotField {
			named[claim.Name] = claim.Value
		}
	}
	return named
}

func (e *expander) reportUnreadableSource() {
	if source := e.Binding.Source; e.Collection == nil && !e.target.Offline && !e.target.Grants.CanRead(source) {
		e.Violate(finding.PermissionDenied, "",
			"%s: patterns and only need the fields of %s, which the token may not read; grant it read on a prefix of that",
			e.Label(), source)
	} else {
		e.Violate(finding.InvalidSchema, "",
			"%s: patterns and only need the fields of %s, whose schema tidegate cannot read; name the fields instead",
			e.Label(), source)
	}
}

// candidates are the collection's fields, and those that left it after they were excluded.
func (e *expander) candidates() []string {
	names := fieldNames(e.Fields())
	for _, address := range slices.SortedFunc(maps.Keys(e.Set.Held), catalog.Address.Compare) {
		if address.Slot == catalog.SlotField && e.Fields().Field(address.Name) == nil {
			names = append(names, address.Name)
		}
	}
	return names
}
