package check

import (
	"maps"
	"slices"

	"tidegate.dev/tidegate/internal/catalog"
	"tidegate.dev/tidegate/internal/catalog/selection"
	"tidegate.dev/tidegate/internal/plan/finding"
)

// maxPatternCost bounds one resource's wildcards times the bytes of the field names that they are tried on: a second or two.
const maxPatternCost = 200_000_000

// fillPatterns claims the fields that match. A field goes to its own entry if it has one, and else to the first pattern.
func (e *expander) fillPatterns(patterns []catalog.Claim) {
	fields := e.Fields()
	if fields == nil {
		e.reportUnreadableSource()
		return
	}
	// An entry of columns makes several claims with one pattern.
	distinct := slices.CompactFunc(slices.Clone(patterns), func(a, b catalog.Claim) bool { return a.Pattern == b.Pattern })
	candidates := e.candidates()
	*e.budget -= cost(distinct, candidates)
	if *e.budget < 0 {
		return
	}
	named, keys := map[string]catalog.Value{}, selection.Keys(fields, e.Binding.Fields)
	for _, claim := range e.Wanted {
		switch claim.Slot {
		case catalog.SlotField:
			named[claim.Name] = claim.Value
		case catalog.SlotGroupBy:
			keys = slices.Concat(keys, claim.Value.AsTexts())
		}
	}
	for _, name := range candidates {
		first := slices.IndexFunc(distinct, func(c catalog.Claim) bool { return c.Pattern.Match(name) })
		if first < 0 {
			continue
		}
		match := distinct[first]
		switch field := fields.Field(name); {
		case slices.Contains(keys, name) || (field != nil && field.Pointer == ""):
			e.Warn(finding.WarnPassedOver, name,
				"%s: pattern %q matches %q, which was left as it is, since a pattern never takes a key or the document", e.Label(), match.Name, name)
		case named[name] == catalog.Required && match.Value == catalog.Excluded:
			e.Violate(finding.Conflict, name,
				"%s: field %q is required, and also excluded by pattern %q; remove it from require or narrow the pattern", e.Label(), name, match.Name)
		case named[name] == "":
			for _, claim := range patterns {
				if claim.Pattern == match.Pattern {
					claim.Name, claim.Pattern = name, nil
					e.add(claim, true)
				}
			}
		}
	}
}

func (e *expander) reportUnreadableSource() {
	if source := e.Binding.Source; e.Collection == nil && !e.target.Offline && !e.target.Grants.CanRead(source) {
		e.Violate(finding.PermissionDenied, "",
			"%s: patterns need the fields of %s, which the token may not read; grant it read on a prefix of that", e.Label(), source)
	} else {
		e.Violate(finding.InvalidSchema, "",
			"%s: patterns need the fields of %s, whose schema tidegate cannot read; name the fields instead", e.Label(), source)
	}
}

func cost(patterns []catalog.Claim, fields []string) int {
	perByte, bytes := 0, 0
	for _, claim := range patterns {
		perByte += claim.Pattern.Cost
	}
	for _, name := range fields {
		bytes += len(name)
	}
	return perByte * bytes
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
