package plan

import (
	"errors"
	"slices"

	"tidegate.dev/tidegate/internal/catalog"
	"tidegate.dev/tidegate/internal/catalog/connector"
	"tidegate.dev/tidegate/internal/catalog/schema"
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
	if u.held[catalog.FieldAddress(name)].Value != "" && u.part.isConfigured(name) {
		u.violate(FieldNotFound, name, "%s: collection %s no longer has field %q, and every publication of %s fails while it is required; "+
			"define it with a ReadSchemaOverride, or take it out of this resource", u.part.label, source.Name, name, p.Target.Name)
		return
	}
	hint, fix := u.hint(name, source.Fields(), fieldNames), "correct the name"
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
