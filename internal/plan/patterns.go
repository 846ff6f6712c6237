package plan

import (
	"maps"
	"slices"

	"tidegate.dev/tidegate/internal/catalog"
	"tidegate.dev/tidegate/internal/catalog/schema"
	"tidegate.dev/tidegate/internal/catalog/selection"
)

// maxPatternCost bounds one resource's wildcards times the bytes of the field names that they are tried on: a second or two.
const maxPatternCost = 200_000_000

// fillPatterns claims the fields that match. A field goes to its own entry if it has one, and else to the first pattern.
func (p *pass) fillPatterns(u *unit, patterns []catalog.Claim) {
	fields := u.part.collection.Fields()
	if source := u.part.binding.Source; fields == nil {
		if u.part.collection == nil && !p.Offline && !p.Grants.CanRead(source) {
			u.violate(PermissionDenied, "", "%s: patterns need the fields of %s, which the token may not read; grant it read on a prefix of that", u.part.label, source)
		} else {
			u.violate(InvalidSchema, "", "%s: patterns need the fields of %s, whose schema tidegate cannot read; name the fields instead", u.part.label, source)
		}
		return
	}
	// An entry of columns makes several claims with one pattern.
	distinct := slices.CompactFunc(slices.Clone(patterns), func(a, b catalog.Claim) bool { return a.Pattern == b.Pattern })
	candidates := u.candidates(fields)
	if !u.owner.affords(distinct, candidates) {
		return
	}
	named, keys := map[string]catalog.Value{}, selection.Keys(fields, u.part.binding.Fields)
	for _, claim := range u.wanted {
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
			u.warn(WarnPassedOver, name, "%s: pattern %q matches %q, which was left as it is, since a pattern never takes a key or the document",
				u.part.label, match.Name, name)
		case named[name] == catalog.Required && match.Value == catalog.Excluded:
			u.violate(Conflict, name, "%s: field %q is required, and also excluded by pattern %q; remove it from require or narrow the pattern",
				u.part.label, name, match.Name)
		case named[name] == "":
			p.fillPattern(u, where(patterns, func(c catalog.Claim) bool { return c.Pattern == match.Pattern }), name)
		}
	}
}

func (p *pass) fillPattern(u *unit, claims []catalog.Claim, field string) {
	for _, claim := range claims {
		if claim.Name, claim.Pattern = field, nil; p.admits(u, claim, true) {
			u.wanted = append(u.wanted, claim)
		}
	}
}

func (m *member) affords(patterns []catalog.Claim, fields []string) bool {
	perByte := 0
	for _, claim := range patterns {
		perByte += claim.Pattern.Cost
	}
	for _, name := range fields {
		m.patternCost += perByte * len(name)
	}
	if m.patternCost > maxPatternCost {
		m.violate(InvalidSpec, "", "matching its patterns against the fields would take too long; use fewer patterns or wildcards, or split it into several resources")
	}
	return m.patternCost <= maxPatternCost
}

// candidates are the collection's fields, and those that left it after they were excluded.
func (u *unit) candidates(fields *schema.Collection) []string {
	names := fieldNames(fields)
	for _, address := range slices.SortedFunc(maps.Keys(u.held), catalog.Address.Compare) {
		if address.Slot == catalog.SlotField && fields.Field(address.Name) == nil {
			names = append(names, address.Name)
		}
	}
	return names
}
