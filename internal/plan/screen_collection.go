package plan

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"

	"tidegate.dev/tidegate/internal/catalog"
	"tidegate.dev/tidegate/internal/catalog/schema"
)

// placeOfEntry is where an entry stands in the read schema, which its author never wrote.
var placeOfEntry = regexp.MustCompile(`(#)/allOf/\d+`)

// screenCollection lays the units over the collection, and refuses each with which a fault appears.
func screenCollection(r *revision) (refused bool) {
	l := &layering{claimed: map[*unit][]*change{}}
	for _, c := range where(r.changes, func(c *change) bool { return !c.release }) {
		for _, u := range c.units {
			l.claimed[u] = append(l.claimed[u], c)
		}
	}
	l.collection = r.part.collection.With(edits(where(r.changes, func(c *change) bool { return c.release })))
	if l.collection.Fields() == nil {
		return false
	}
	// Definitions go first, since a projection or a redaction may name what they define.
	for _, defines := range []bool{true, false} {
		l.lay(where(r.part.units, func(u *unit) bool {
			return l.claimed[u] != nil && (l.claimed[u][0].Slot == catalog.SlotReadSchema) == defines
		}))
	}
	return l.refused
}

type layering struct {
	collection *catalog.Collection
	claimed    map[*unit][]*change
	refused    bool
}

// lay adds units all at once or, if that brings a fault, by halves.
func (l *layering) lay(units []*unit) {
	var all []catalog.Edit
	for _, u := range units {
		all = append(all, edits(l.claimed[u])...)
	}
	slices.SortFunc(all, func(a, b catalog.Edit) int { return a.Compare(b.Address) })
	after := l.collection.With(slices.Compact(all))
	switch faults := l.faults(units, after); {
	case len(faults) == 0:
		l.collection = after
	case len(units) == 1:
		units[0].fallBack(l.claimed[units[0]])
		units[0].violations, l.refused = append(units[0].violations, faults...), true
	default:
		l.lay(units[:len(units)/2])
		l.lay(units[len(units)/2:])
	}
}

func (l *layering) faults(units []*unit, after *catalog.Collection) []Violation {
	var found findings
	projected, err := after.Project()
	if err != nil {
		found.violate(InvalidSchema, "", "collection %s: %v", after.Name, err)
		return found.violations
	}
	before := l.collection.Fields()
	for _, u := range units {
		for _, c := range l.claimed[u] {
			switch exists := before.Locate(c.Value.AsText()).Exists; {
			case c.Slot == catalog.SlotRedaction:
				u.checkRedaction(&found, c.Edit, before)
			case c.Slot == catalog.SlotProjection && (exists == schema.Implicit || exists == schema.Cannot):
				u.missingLocation(&found, c.Value.AsText(), before, "or define the location with a ReadSchemaOverride")
			}
		}
		if after.Fields() != nil {
			found.violations = append(found.violations, typeless(edits(l.claimed[u]), after)...)
		}
		if len(found.violations) > 0 {
			return found.violations
		}
	}
	for _, problem := range projected.Problems {
		if !slices.Contains(before.Problems, problem) {
			found.violate(InvalidSchema, problem.At, "collection %s: %s", after.Name, placeOfEntry.ReplaceAllString(problem.Message, "$1"))
		}
	}
	return found.violations
}

// typeless finds the locations that read-schema entries leave with no value to write. Estuary accepts such a schema, and the column silently stops.
func typeless(edits []catalog.Edit, with *catalog.Collection) []Violation {
	var found findings
	entries := where(edits, func(e catalog.Edit) bool { return e.Slot == catalog.SlotReadSchema })
	for _, entry := range entries {
		for _, declared := range catalog.Declarations(entry.Value) {
			now := with.Fields().Locate(declared.Pointer)
			if declared.Parent || (now.Exists != schema.Cannot && now.Types != schema.Null) || len(found.violations) >= maxSuggestions {
				continue
			}
			if without := with.Unmarked().Fields(); without != nil {
				found.violate(NoTypes, declared.Pointer, "collection %s: %s", with.Name, whyTypeless(declared, now, without))
			}
		}
	}
	return found.violations
}

func whyTypeless(declared catalog.Declaration, now schema.Location, without *schema.Collection) string {
	pointer := declared.Pointer
	seen := without.Locate(pointer)
	own, err := schema.LocateIn(declared.Keywords.Value(), "")
	switch {
	case err == nil && seen.Exists != schema.Cannot && own.Types&seen.Types&^schema.Null != 0:
		return fmt.Sprintf("%s would have no types, because the declared type does not overlap what another read-schema entry declares for it or for a parent; "+
			"make the two agree", pointer)
	case seen.Exists == schema.Cannot:
		return fmt.Sprintf("%s would have no types, because it has never appeared in a document and the schema allows no such field%s; "+
			"correct the path, or capture a document that has it first", pointer, didYouMean(pointer, pointers(without)))
	case now.Exists != schema.Cannot:
		return fmt.Sprintf("%s could only be null, because the declared type does not overlap the data's [%s] in anything else; "+
			"declare a type that the data has", pointer, seen.Types)
	}
	return fmt.Sprintf("%s would have no types, because the declared type does not overlap the data's [%s], and an override can only narrow; "+
		"declare a type that the data has, also for each parent", pointer, seen.Types)
}

func pointers(fields *schema.Collection) []string {
	all := make([]string, len(fields.Projections))
	for i := range fields.Projections {
		all[i] = fields.Projections[i].Pointer
	}
	return all
}

func (u *unit) missingLocation(found *findings, pointer string, fields *schema.Collection, otherwise string) {
	for _, other := range where(u.part.units, func(other *unit) bool { return len(other.gated) > 0 }) {
		for _, claim := range other.wanted {
			if slices.ContainsFunc(catalog.Declarations(claim.Value), func(d catalog.Declaration) bool { return d.Pointer == pointer }) {
				found.violate(WaitingForDependency, pointer, "%s: waiting for %s to define %s", u.part.label, other.owner.Name, pointer)
				return
			}
		}
	}
	found.violate(FieldNotFound, pointer, "%s has no location %s%s; correct the path, %s", u.part.label, pointer, found.hint(pointer, fields, pointers), otherwise)
}

func (u *unit) checkRedaction(found *findings, edit catalog.Edit, fields *schema.Collection) {
	pointer, strategy := edit.Name, edit.Value.AsText()
	read, written := fields.Locate(pointer), fields.LocateWritten(pointer)
	types := cmp.Or(read.Types&written.Types, written.Types)
	allowMissing := u.holds(catalog.Claim{Address: edit.Address, Value: edit.Value}) ||
		slices.ContainsFunc(u.wanted, func(c catalog.Claim) bool { return c.Address == edit.Address && c.AllowMissing })
	refuse := func(why string) { found.violate(InvalidSchema, pointer, "%s: %s %s", u.part.label, pointer, why) }
	switch {
	case slices.ContainsFunc(fields.Key, func(key string) bool { return key == pointer || under(key, pointer) }):
		refuse("is part of the collection's key, which cannot be redacted; key the collection on another field first")
	case pointer == "/_meta" || pointer == "/_meta/uuid":
		refuse("holds the document's UUID, which Estuary needs; remove it from the resource")
	case insideArray(fields, pointer):
		refuse("is inside an array, where a path cannot reach every item; redact the whole array with block")
	case !allowMissing && !slices.Contains(pointers(fields), pointer):
		u.missingLocation(found, pointer, fields, "or set allowMissing for a field that has yet to arrive")
	case strategy == "block" && written.Exists == schema.Must:
		refuse("is required by the write schema, so block cannot remove it; use sha256 if it is a string")
	case strategy == "sha256" && types != 0 && types&schema.String == 0:
		refuse(fmt.Sprintf("has the types [%s], and sha256 needs a string; use block", types))
	}
}

func insideArray(fields *schema.Collection, pointer string) bool {
	return hasParent(pointer, func(parent string) bool {
		return fields.Locate(parent).Types&(schema.Array|schema.Object) == schema.Array
	})
}
