package plan

import (
	"errors"
	"maps"
	"slices"

	"tidegate.dev/tidegate/internal/catalog"
	"tidegate.dev/tidegate/internal/catalog/connector"
	"tidegate.dev/tidegate/internal/catalog/schema"
	"tidegate.dev/tidegate/internal/catalog/selection"
)

// expand turns a resource's claims into those on one part, and checks each as far as that needs no rendering.
func (p *pass) expand(u *unit) {
	if u.part.binding == nil {
		u.wanted = u.owner.Claims
		return
	}
	var patterns []catalog.Claim
	for _, claim := range u.owner.Claims {
		if claim.Pattern != nil {
			patterns = append(patterns, claim)
		} else if p.admits(u, claim, u.owner.Selector.IsRule()) {
			u.wanted = append(u.wanted, claim)
		}
	}
	if len(patterns) > 0 {
		p.fillPatterns(u, patterns)
	}
}

// admits checks one claim on a binding. A lenient claim is passed over where a strict one is a violation.
func (p *pass) admits(u *unit, claim catalog.Claim, lenient bool) bool {
	fields := u.part.collection.Fields()
	for _, name := range fieldsNamed(claim.Address, claim.Value) {
		if fields == nil || fields.Field(name) != nil || (claim.Value == catalog.Excluded && (u.part.anyHolds(claim) || u.part.isLive(claim))) {
			continue
		}
		// A column's options stay, or Estuary could drop the table when the field returns without them.
		lenient = lenient && (u.held[catalog.FieldAddress(name)].Value == "" || !u.part.isConfigured(name))
		if !lenient && claim.Slot != catalog.SlotConfig {
			p.missingField(u, name, claim.Value == catalog.Excluded)
		}
		return !lenient
	}
	if lenient && claim.Field() != "" && claim.Value != catalog.Excluded && u.excludedByHand(claim.Name) {
		u.warn(WarnPassedOver, claim.Name, "%s: field %q is excluded in the live spec, so it was passed over; name it in a resource for that binding to bring it back",
			u.part.label, claim.Name)
		return false
	}
	if !u.part.isLive(claim) {
		p.checkValue(u, claim, fields)
	}
	return true
}

// fieldsNamed lists the fields that a value at an address of a binding speaks of.
func fieldsNamed(a catalog.Address, v catalog.Value) []string {
	if field := a.Field(); field != "" {
		return []string{field}
	}
	if a.Slot == catalog.SlotGroupBy {
		return v.AsTexts()
	}
	return nil
}

// excludedByHand reports whether the field is excluded by somebody who cannot be told of a conflict.
func (u *unit) excludedByHand(field string) bool {
	address := catalog.FieldAddress(field)
	_, claimed := u.part.liveHolder(address)
	return u.part.read(address) == catalog.Excluded && !claimed && u.held[address].Value == "" &&
		!slices.ContainsFunc(u.part.foreign, func(f foreignClaim) bool { return f.Address == address })
}

func (p *pass) missingField(u *unit, name string, excluded bool) {
	source := u.part.collection
	if definer := p.Arriving[SourceField{source.Name, name}]; definer != "" {
		u.violate(WaitingForDependency, name, "%s: waiting for %s to define field %q", u.part.label, definer, name)
		return
	}
	hint, fix := "", "correct the name"
	if len(u.violations) < maxSuggestions {
		hint = didYouMean(name, fieldNames(source.Fields()))
	}
	switch {
	case source.Inferred() != nil && source.Fields().Locate("/"+name).Exists == schema.May:
		fix += ", or define the field with a ReadSchemaOverride if inference has pruned it"
	case excluded:
		fix += ", or use excludeMatching for a field that has yet to arrive"
	default:
		fix += ", or remove it until the collection has such a field"
	}
	u.violate(FieldNotFound, name, "%s: collection %s has no field %q%s; %s", u.part.label, source.Name, name, hint, fix)
}

func (p *pass) checkValue(u *unit, claim catalog.Claim, fields *schema.Collection) {
	switch claim.Slot {
	case catalog.SlotConfig:
		if err := p.task.Endpoint.Connector.CheckOption(claim.Key, claim.Value.JSON(), projection(fields, claim.Name)); err != nil {
			u.violate(optionReason(err), claim.Name, "%s: %s: %v", u.part.label, claim.Address, err)
		}
	case catalog.SlotGroupBy:
		for _, name := range claim.Value.AsTexts() {
			field := projection(fields, name)
			if field != nil && !slices.Contains([]schema.Types{schema.Boolean, schema.Integer, schema.String}, field.Types&^schema.Null) {
				u.violate(InvalidSpec, name, "%s: field %q has the types [%s], but a key must be an integer, a string or a boolean; group by another field",
					u.part.label, name, field.Types)
			}
		}
	}
}

func optionReason(err error) Reason {
	switch {
	case errors.Is(err, connector.ErrInvalidDDL):
		return InvalidDDL
	case errors.Is(err, connector.ErrUnsupported):
		return UnsupportedByConnector
	}
	return InvalidSpec
}

// fillPatterns claims the fields that match. A field goes to its own entry if it has one, and else to the first pattern.
func (p *pass) fillPatterns(u *unit, patterns []catalog.Claim) {
	fields := u.part.collection.Fields()
	if fields == nil {
		u.violate(InvalidSchema, "", "%s: patterns need the fields of collection %s, which tidegate cannot read; name the fields instead",
			u.part.label, u.part.binding.Source)
		return
	}
	named, keys := map[string]catalog.Value{}, selection.Keys(fields, u.part.binding.Fields)
	for _, claim := range u.wanted {
		if claim.Slot == catalog.SlotField {
			named[claim.Name] = claim.Value
		} else if claim.Slot == catalog.SlotGroupBy {
			keys = slices.Concat(keys, claim.Value.AsTexts())
		}
	}
	for _, name := range u.candidates(fields) {
		first := slices.IndexFunc(patterns, func(c catalog.Claim) bool { return c.Pattern.Match(name) })
		if first < 0 {
			continue
		}
		match := patterns[first]
		switch field := fields.Field(name); {
		case slices.Contains(keys, name) || (field != nil && field.Pointer == ""):
			u.warn(WarnPassedOver, name, "%s: pattern %q matches %q, which was left as it is, since a pattern never takes a key or the document",
				u.part.label, match.Name, name)
		case named[name] == catalog.Required && match.Value == catalog.Excluded:
			u.violate(Conflict, name, "%s: field %q is required, and also excluded by pattern %q; remove it from require or narrow the pattern",
				u.part.label, name, match.Name)
		case named[name] == "":
			p.fillPattern(u, patterns[first:], name)
		}
	}
}

// fillPattern gives a field every claim of the first pattern in a list.
func (p *pass) fillPattern(u *unit, patterns []catalog.Claim, field string) {
	for _, claim := range patterns {
		if claim.Pattern != patterns[0].Pattern {
			return
		}
		if claim.Name, claim.Pattern = field, nil; p.admits(u, claim, true) {
			u.wanted = append(u.wanted, claim)
		}
	}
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

func fieldNames(fields *schema.Collection) []string {
	names := make([]string, len(fields.Projections))
	for i := range fields.Projections {
		names[i] = fields.Projections[i].Field
	}
	return names
}

func projection(fields *schema.Collection, name string) *schema.Projection {
	if fields == nil {
		return nil
	}
	return fields.Field(name)
}
