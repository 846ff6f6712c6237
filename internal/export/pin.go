package export

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"tidegate.dev/tidegate/api/v1alpha1"
	"tidegate.dev/tidegate/internal/catalog"
	"tidegate.dev/tidegate/internal/catalog/schema"
	"tidegate.dev/tidegate/internal/plan"
)

// Pins adds a ReadSchemaOverride for each source of the task that would lose a field, which the task needs, in a dataflow reset.
func (m *Manifests) Pins(task *catalog.Materialization, sources map[string]*catalog.Spec) {
	// For each source, the fields that are needed, and whether as a key.
	needs := map[string]map[string]bool{}
	for _, b := range task.Bindings {
		for _, field := range slices.Concat(slices.Collect(maps.Keys(b.Fields.Require)), b.Fields.GroupBy) {
			if needs[b.Source] == nil {
				needs[b.Source] = map[string]bool{}
			}
			needs[b.Source][field] = needs[b.Source][field] || slices.Contains(b.Fields.GroupBy, field)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(needs)) {
		var c *catalog.Collection
		if sources[name] != nil {
			c, _ = catalog.ParseCollection(name, sources[name].Model)
		}
		if c.Fields() == nil || c.AfterReset().Fields() == nil {
			m.note("the schema of %s cannot be read, so its fields are not pinned; check that the collection exists and may be read", name)
		} else {
			m.addFields(name, m.pins(c, needs[name]), task.Name, name, "pins")
		}
	}
}

// pins is empty if no field needs one. Otherwise it repeats the earlier pins, since its manifest replaces theirs.
func (m *Manifests) pins(c *catalog.Collection, needs map[string]bool) []v1alpha1.SchemaField {
	pins, afterReset, lacking := map[string]v1alpha1.SchemaField{}, c.AfterReset().Fields(), false
	pin := func(pointer string, isKey bool) {
		address := catalog.Address{Slot: catalog.SlotReadSchema, Name: pointer}
		if earlier, found := fieldOf(catalog.Entry{Name: pointer, Value: c.Read(address)}); found {
			pins[pointer] = earlier
		} else if at := c.Fields().Locate(pointer); !pins[pointer].Required {
			field := Definition(pointer, at)
			field.Required = isKey && at.Exists == schema.Must
			pins[pointer] = field
		}
	}
	for _, name := range slices.Sorted(maps.Keys(needs)) {
		field := c.Fields().Field(name)
		if field == nil {
			m.note("%s has no field %q, so its type is not known; define it, or stop requiring it", c.Name, name)
			continue
		}
		survives := plan.SurvivesReset(afterReset, field)
		if survives && c.Read(catalog.Address{Slot: catalog.SlotReadSchema, Name: field.Pointer}) == "" {
			continue
		}
		lacking = lacking || !survives
		pin(field.Pointer, needs[name])
		// A key has to be there in every document, and so have its parents.
		for end := strings.LastIndex(field.Pointer, "/"); needs[name] && end > 0; end = strings.LastIndex(field.Pointer[:end], "/") {
			pin(field.Pointer[:end], true)
		}
	}
	if !lacking {
		return nil
	}
	return slices.SortedFunc(maps.Values(pins), func(a, b v1alpha1.SchemaField) int { return cmp.Compare(a.Path, b.Path) })
}

// Definition declares what decides the type of a location's column. Bounds are left to inference, which can widen them.
func Definition(pointer string, at schema.Location) v1alpha1.SchemaField {
	var keywords catalog.Object
	if names := at.Types.Names(); len(names) == 1 {
		keywords.Set("type", catalog.Text(names[0]).JSON())
	} else {
		keywords.Set("type", catalog.Texts(names).JSON())
	}
	if at.Format != "" {
		keywords.Set("format", catalog.Text(at.Format).JSON())
	}
	if at.ContentEncoding != "" {
		keywords.Set("contentEncoding", catalog.Text(at.ContentEncoding).JSON())
	}
	return v1alpha1.SchemaField{Path: v1alpha1.Pointer(pointer), Schema: rawJSON(catalog.Value(keywords.Value()))}
}
