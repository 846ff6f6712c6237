package plan

import (
	"fmt"
	"slices"
	"strings"

	"tidegate.dev/tidegate/internal/catalog"
	"tidegate.dev/tidegate/internal/catalog/schema"
)

func (p *pass) warnOfUnknownConnector(f *findings) {
	f.warn(WarnUnknownConnector, "", "tidegate does not know the connector %q, so only Estuary's dry run checks this; it may ignore an option without saying so", p.task.Image)
}

// warnOfBinding finds the traps in a binding as the unit wants it.
func (p *pass) warnOfBinding(u *unit) {
	if p.task.Endpoint.Connector == nil {
		p.warnOfUnknownConnector(&u.findings)
	}
	fields := u.part.collection.Fields()
	if fields == nil {
		u.warn(WarnUnreadableSchema, "", "%s: tidegate cannot read the schema of %s, so only Estuary's dry run checks this", u.part.label, u.part.binding.Source)
		return
	}
	var excluded, required []*schema.Projection
	for _, claim := range u.unbeaten(u.wanted) {
		switch field := fields.Field(claim.Name); {
		case claim.Value == catalog.Excluded && field == nil:
			u.warn(WarnDormant, claim.Name, "%s: field %q has left collection %s, and is excluded again when it returns", u.part.label, claim.Name, u.part.binding.Source)
		case field == nil:
		case claim.IsDDL():
			for _, w := range p.task.Endpoint.Connector.DDLWarnings(claim.Value.AsText(), field) {
				u.warn(w.Reason, claim.Name, "%s: %s: %s", u.part.label, claim.Address, w.Message)
			}
		case claim.Slot == catalog.SlotField && claim.Value == catalog.Excluded:
			excluded = append(excluded, field)
		case claim.Slot == catalog.SlotField:
			required = append(required, field)
		}
	}
	p.warnOfExclusions(u, excluded, p.wishOf(u))
	u.warnOfRequirements(required)
	u.warnOfCollisions(required, p.wishOf(u))
}

func (p *pass) warnOfExclusions(u *unit, excluded []*schema.Projection, w *wish) {
	var inDocument []string
	for _, field := range excluded {
		hadColumn := u.held[catalog.FieldAddress(field.Field)].ColumnAt != nil
		if sql := p.task.Endpoint.Connector.DropColumnSQL(u.part.binding.Path, field.Field); hadColumn && sql != "" {
			u.warn(WarnColumnLeftInPlace, field.Field, "%s: the column of field %q is left in place, with its data. To remove it, wait until this is effective and run: %s",
				u.part.label, field.Field, sql)
		}
		if field.Redact != "" || field.Pointer == "" {
			continue
		}
		if carrier := carrierOf(field.Pointer, w.written); carrier != "" {
			u.warn(WarnStillReachable, field.Field, "%s: the value of excluded field %q still reaches the destination in column %q; exclude that too, or use a FieldRedaction",
				u.part.label, field.Field, carrier)
		}
		inDocument = append(inDocument, field.Field)
	}
	if len(inDocument) > 0 && w.document != "" {
		u.warn(WarnStillReachable, inDocument[0], "%s: the values of %s still reach the destination inside %s; to keep a value out, use a FieldRedaction",
			u.part.label, quoted(inDocument), w.document)
	}
}

// carrierOf finds the written field that holds a location: an alias of it, or a parent.
func carrierOf(pointer string, written map[string]string) string {
	for end := len(pointer); end > 0; end = strings.LastIndex(pointer[:end], "/") {
		if name := written[pointer[:end]]; name != "" {
			return name
		}
	}
	return ""
}

func (u *unit) warnOfRequirements(required []*schema.Projection) {
	if len(required) == 0 {
		return
	}
	afterReset := u.part.collection.AfterReset().Fields()
	for _, field := range required {
		address := catalog.FieldAddress(field.Field)
		if u.held[address].Displaced == catalog.Excluded || u.intended[address].Displaced == catalog.Excluded {
			u.warn(WarnOverridesExclusion, field.Field, "%s: field %q was excluded before this resource required it; check that it is safe to write", u.part.label, field.Field)
		}
		if afterReset != nil && !SurvivesReset(afterReset, field) {
			u.warn(WarnOnlyInferred, field.Field, "%s: only inference knows field %q, so a dataflow reset will fail to publish. "+
				"To protect it, add a ReadSchemaOverride with collection: %s and fields: [%s]",
				u.part.label, field.Field, u.part.binding.Source, fmt.Sprintf("{path: %q, schema: {type: %s}}", field.Pointer, catalog.Texts(field.Types.Names())))
		}
	}
}

// SurvivesReset reports whether a field is still there, and still has a location, in a collection that has lost its inferred schema.
func SurvivesReset(afterReset *schema.Collection, field *schema.Projection) bool {
	kept := afterReset.Field(field.Field)
	return kept != nil && kept.Exists != schema.Implicit
}

func (u *unit) warnOfCollisions(required []*schema.Projection, w *wish) {
	ours := map[string]bool{}
	for _, field := range required {
		ours[field.Field] = true
	}
	setsDepth := slices.ContainsFunc(u.wanted, func(c catalog.Claim) bool { return c.Slot == catalog.SlotDepth })
	for loser, winner := range w.collisions {
		if setsDepth || ours[loser] || ours[winner] {
			u.warn(WarnNameCollision, loser, "%s: fields %q and %q fold to one column name, so only %[2]q is written; give the other another name with a FieldProjection",
				u.part.label, winner, loser)
		}
	}
}
