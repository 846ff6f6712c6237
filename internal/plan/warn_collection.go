package plan

import (
	"slices"

	"tidegate.dev/tidegate/internal/catalog"
	"tidegate.dev/tidegate/internal/catalog/schema"
)

// warnOfCollection finds the traps in a collection as the unit wants it.
func (p *pass) warnOfCollection(u *unit) {
	for _, reader := range p.readers {
		if !p.Offline && !p.Grants.CanEdit(reader.Name) {
			u.warn(WarnUnverified, "", "%s reads this collection and the credential may not edit it, so what a change does to it is predicted and unverified", reader.Name)
		}
	}
	with := p.wishOf(u).collection
	if with.Fields() == nil {
		u.warn(WarnUnreadableSchema, "", "tidegate cannot read the schema of %s, so only Estuary's dry run checks this", with.Name)
		return
	}
	var entries []catalog.Edit
	for _, claim := range u.wanted {
		switch claim.Slot {
		case catalog.SlotReadSchema:
			entries = append(entries, catalog.Edit{Address: claim.Address, Value: claim.Value})
		case catalog.SlotProjection:
			p.warnOfProjection(u, claim)
		}
	}
	for _, v := range typeless(entries, with) {
		u.warn(WarnNoTypes, v.Field, "%s", v.Message)
	}
	if without := with.Unmarked().Fields(); len(entries) > 0 && without != nil {
		for _, entry := range entries {
			for _, declared := range catalog.Declarations(entry.Value) {
				u.warnOfDeclaration(declared, without.Locate(declared.Pointer), with.Fields().Locate(declared.Pointer))
			}
		}
	}
}

func (p *pass) warnOfProjection(u *unit, claim catalog.Claim) {
	pointer := claim.Value.AsText()
	if u.isDormant(claim) {
		u.warn(WarnDormant, claim.Name, "%s: %s has left the schema, and projection %q is published again when it returns", u.part.label, pointer, claim.Name)
		return
	}
	var tables []string
	for _, t := range p.tables(u.owner) {
		if old := pointer[1:]; old != claim.Name && (isWritten(t.binding, old) || (t.binding.Built == nil && t.binding.Read(catalog.FieldAddress(old)) != catalog.Excluded)) {
			tables = append(tables, t.binding.Key+" of "+t.task.Name)
		}
	}
	if len(tables) > 0 {
		u.warn(WarnOldNameStillWritten, claim.Name, "%s: where field %q has a column, it is still written beside %q until a FieldSelection excludes it: %s",
			u.part.label, pointer[1:], claim.Name, list(tables))
	}
}

func (u *unit) warnOfDeclaration(declared catalog.Declaration, without, with schema.Location) {
	if with.Exists == schema.Cannot {
		return
	}
	const skipThem = "set notBefore in a FieldSelection to skip them"
	label, pointer := u.part.label, declared.Pointer
	if lost := without.Types &^ with.Types; lost != 0 && without.Types != schema.Any {
		u.warn(WarnOldDocuments, pointer, "%s: %s no longer takes [%s], so stored documents that have such a value fail when they are read; %s", label, pointer, lost, skipThem)
	}
	if declared.Required && without.Exists != schema.Must {
		u.warn(WarnOldDocuments, pointer, "%s: %s is newly required, so stored documents that lack it fail when they are read; %s", label, pointer, skipThem)
	}
	if declared.Required && with.Exists != schema.Must {
		u.warn(WarnOptionalParent, pointer, "%s: %s can still be missing, because a parent is optional or nullable; require each parent too", label, pointer)
	}
	lose := func(keyword string, winner catalog.Value) {
		if own := catalog.Canonical(declared.Keywords.Get(keyword)); own != "" && own != winner {
			u.warn(WarnAnnotationLoses, pointer, "%s: the %s %s of %s loses to %s, which an earlier schema gives; an override cannot replace it, so change it there",
				label, keyword, shorten(string(own), 80), pointer, shorten(string(winner), 80))
		}
	}
	if with.Format != "" && !slices.Contains(formatAliases, catalog.Canonical(declared.Keywords.Get("format"))) {
		lose("format", catalog.Text(with.Format))
	}
	if with.Default != nil {
		lose("default", catalog.Canonical(with.Default))
	}
}

// formatAliases are reported under other names.
var formatAliases = []catalog.Value{`"datetime"`, `"uint32"`, `"uint64"`}
