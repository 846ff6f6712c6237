package source

import (
	"maps"
	"sync"

	"tidegate.dev/tidegate/internal/catalog"
)

// Cache keeps the bodies of specs: all that are in use, and recent others within a budget. Live catalogs can share
// one, because a body is only handed to a caller whose own credential has just read the spec's ids.
type Cache struct {
	budget  int
	isInUse func(name string) bool

	mu      sync.Mutex
	entries map[string]entry
	// Once spareBytes of specs that are not in use have taken half the budget, an age ends.
	age, spareBytes int
}

type entry struct {
	spec *catalog.Spec
	// age is the last in which the spec was asked for.
	age int
}

// NewCache returns a cache with a budget in bytes. isInUse may be nil.
func NewCache(budget int, isInUse func(name string) bool) *Cache {
	if isInUse == nil {
		isInUse = func(string) bool { return false }
	}
	return &Cache{budget: budget, isInUse: isInUse, entries: map[string]entry{}}
}

func (c *Cache) get(name string) *catalog.Spec {
	c.mu.Lock()
	defer c.mu.Unlock()
	e, found := c.entries[name]
	if found {
		c.entries[name] = entry{e.spec, c.age}
	}
	return e.spec
}

// put never drops the specs that it is given, since their reader has yet to say that they are in use.
func (c *Cache) put(specs map[string]*catalog.Spec) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for name, spec := range specs {
		c.entries[name] = entry{spec, c.age}
		if !c.isInUse(name) {
			c.spareBytes += size(spec)
		}
	}
	if c.spareBytes > c.budget/2 {
		maps.DeleteFunc(c.entries, func(name string, e entry) bool { return e.age < c.age && !c.isInUse(name) })
		c.age, c.spareBytes = c.age+1, 0
	}
}

func size(spec *catalog.Spec) int {
	const bytesOfAFieldName = 40
	bytes := len(spec.Model)
	for _, binding := range spec.Built {
		bytes += bytesOfAFieldName * len(binding.Values)
	}
	return bytes
}
