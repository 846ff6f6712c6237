package source

import (
	"sync"

	"tidegate.dev/tidegate/internal/catalog"
)

// Cache keeps the bodies of recently read specs, within a budget. Live catalogs can share one,
// because a body is only handed to a caller whose own credential has just read the spec's ids.
type Cache struct {
	budget int

	mu sync.Mutex
	// When recent has taken half the budget, it becomes older, and what was older is dropped.
	recent, older map[string]*catalog.Spec
	recentBytes   int
}

// NewCache returns a cache of about the given size.
func NewCache(bytes int) *Cache {
	return &Cache{budget: bytes, recent: map[string]*catalog.Spec{}}
}

func (c *Cache) get(name string) *catalog.Spec {
	c.mu.Lock()
	defer c.mu.Unlock()
	if spec := c.recent[name]; spec != nil {
		return spec
	}
	return c.older[name]
}

func (c *Cache) put(spec *catalog.Spec) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.recentBytes += size(spec) - size(c.recent[spec.Name])
	c.recent[spec.Name] = spec
	delete(c.older, spec.Name)
	if c.recentBytes > c.budget/2 {
		c.recent, c.older, c.recentBytes = map[string]*catalog.Spec{}, c.recent, 0
	}
}

func size(spec *catalog.Spec) int {
	if spec == nil {
		return 0
	}
	const bytesOfAFieldName = 40
	bytes := len(spec.Model)
	for _, binding := range spec.Built {
		bytes += bytesOfAFieldName * len(binding.Values)
	}
	return bytes
}
