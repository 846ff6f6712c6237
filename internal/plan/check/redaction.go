package check

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"tidegate.dev/tidegate/internal/catalog"
	"tidegate.dev/tidegate/internal/catalog/schema"
	"tidegate.dev/tidegate/internal/plan/finding"
	"tidegate.dev/tidegate/internal/plan/merge"
)

func checkRedaction(found *finding.Findings, p merge.Position, edit catalog.Edit, fields *schema.Collection) {
	pointer, strategy := edit.Name, edit.Value.AsText()
	read, written := fields.Locate(pointer), fields.LocateWritten(pointer)
	types := cmp.Or(read.Types&written.Types, written.Types)
	allowMissing := p.Set.Holds(catalog.Claim{Address: edit.Address, Value: edit.Value}) ||
		slices.ContainsFunc(p.Set.Wanted, func(c catalog.Claim) bool { return c.Address == edit.Address && c.AllowMissing })
	refuse := func(why string) { found.Violate(finding.InvalidSchema, pointer, "%s: %s %s", p.Label(), pointer, why) }
	switch {
	case slices.ContainsFunc(fields.Key, func(key string) bool { return key == pointer || strings.HasPrefix(key, pointer+"/") }):
		refuse("is part of the collection's key, which cannot be redacted; key the collection on another field first")
	case pointer == "/_meta" || pointer == "/_meta/uuid":
		refuse("holds the document's UUID, which Estuary needs; remove it from the resource")
	case insideArray(fields, pointer):
		refuse("is inside an array, where a path cannot reach every item; redact the whole array with block")
	case !allowMissing && !slices.Contains(pointers(fields), pointer):
		missingLocation(found, p.Result, pointer, fields, "or set allowMissing for a field that has yet to arrive")
	case strategy == "block" && written.Exists == schema.Must:
		refuse("is required by the write schema, so block cannot remove it; use sha256 if it is a string")
	case strategy == "sha256" && types != 0 && types&schema.String == 0:
		refuse(fmt.Sprintf("has the types [%s], and sha256 needs a string; use block", types))
	}
}

func insideArray(fields *schema.Collection, pointer string) bool {
	return catalog.HasParent(pointer, func(parent string) bool {
		return fields.Locate(parent).Types&(schema.Array|schema.Object) == schema.Array
	})
}
