package plan

import (
	"slices"
	"strings"

	"tidegate.dev/tidegate/internal/catalog"
	"tidegate.dev/tidegate/internal/plan/effect"
)

// The prefixes of a revision's index.
const (
	indexField   = "field "
	indexAt      = "at "
	indexBeneath = "beneath "
)

func (r *revision) lookUp(key string) []*change {
	if r.index == nil {
		r.index = map[string][]*change{}
		for _, c := range r.changes {
			keys := indexKeys(c)
			slices.Sort(keys)
			for _, key := range slices.Compact(keys) {
				r.index[key] = append(r.index[key], c)
			}
		}
	}
	return r.index[key]
}

func indexKeys(c *change) []string {
	var keys []string
	switch c.Slot {
	case catalog.SlotProjection:
		keys = append(keys, indexField+c.Name, indexAt+c.Meaning(c.Value).AsText())
	case catalog.SlotRedaction:
		keys = append(keys, indexAt+c.Name)
	case catalog.SlotReadSchema:
		for _, declared := range slices.Concat(catalog.Declarations(c.Value), catalog.Declarations(c.live)) {
			if declared.Parent {
				keys = append(keys, indexBeneath+declared.Pointer)
			} else {
				keys = append(keys, indexAt+declared.Pointer)
			}
		}
	default:
		for _, field := range fieldsNamed(c.Address, c.Value) {
			keys = append(keys, indexField+field)
		}
	}
	return keys
}

// touching finds the changes that speak of a field.
func (r *revision) touching(field string) []*change {
	changes := r.lookUp(indexField + field)
	if len(changes) > 0 || r.binding != nil || field == "" {
		return changes
	}
	for _, c := range []*catalog.Collection{r.collection, r.part.collection} {
		if found := projection(c.Fields(), field); found != nil {
			return r.touchingLocation(found.Pointer)
		}
	}
	return r.touchingLocation("/" + field)
}

// touchingLocation finds the changes that speak of a location or, failing that, of one inside it or around it.
func (r *revision) touchingLocation(pointer string) []*change {
	if pointer == "" {
		return nil
	}
	changes := r.lookUp(indexAt + pointer)
	if len(changes) == 0 {
		changes = r.lookUp(indexBeneath + pointer)
	}
	for end := strings.LastIndex(pointer, "/"); len(changes) == 0 && end > 0; end = strings.LastIndex(pointer[:end], "/") {
		changes = r.lookUp(indexAt + pointer[:end])
	}
	return changes
}

// causes are the changes most likely to have done something to a field. There is always one.
func (r *revision) causes(field string) []*change {
	if changes := r.touching(field); len(changes) > 0 {
		return changes
	}
	if field == "" {
		return r.changes
	}
	return r.inSlotOrAll(catalog.SlotDepth)
}

func (r *revision) causesOf(t effect.Trigger) []*change {
	if t.KeyChanged {
		return r.inSlotOrAll(catalog.SlotGroupBy)
	}
	return r.causes(t.Field)
}

func (r *revision) inSlotOrAll(slot catalog.Slot) []*change {
	if at, found := findChange(r.changes, catalog.Address{Slot: slot}); found {
		return r.changes[at : at+1]
	}
	return r.changes
}

// named finds the changes that an error names, by their field, location or option.
func (d draft) named(e catalog.BuildError) []*change {
	r, _ := d.site(e)
	switch {
	case e.Option != "":
		option := catalog.ConfigAddress("", e.Option).Key
		return where(d.changes(), func(c *change) bool { return c.Slot == catalog.SlotConfig && c.Key == option && !c.release })
	case r == nil:
		return nil
	case e.Field == "":
		return r.touchingLocation(e.Pointer)
	}
	return r.touching(e.Field)
}
