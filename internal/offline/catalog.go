// Package offline lets the files of a catalog stand in for Estuary.
package offline

import (
	"context"
	"maps"
	"slices"
	"strings"

	"tidegate.dev/tidegate/internal/catalog"
)

// Catalog answers the reads that commands make of Estuary, from specs in memory.
type Catalog struct {
	specs   map[string]*catalog.Spec
	readers map[string][]string
}

// New indexes specs by name.
func New(specs map[string]*catalog.Spec) (*Catalog, error) {
	c := &Catalog{specs: specs, readers: map[string][]string{}}
	for _, name := range slices.Sorted(maps.Keys(specs)) {
		if specs[name].Type != catalog.TypeMaterialization {
			continue
		}
		task, err := catalog.ParseMaterialization(specs[name])
		if err != nil {
			return nil, err
		}
		for _, b := range task.Bindings {
			c.readers[b.Source] = slices.Compact(append(c.readers[b.Source], name))
		}
	}
	return c, nil
}

// Specs returns those of the named specs that exist.
func (c *Catalog) Specs(_ context.Context, names []string) (map[string]*catalog.Spec, error) {
	found := map[string]*catalog.Spec{}
	for _, name := range names {
		if spec := c.specs[name]; spec != nil {
			found[name] = spec
		}
	}
	return found, nil
}

// Names lists the specs under a prefix.
func (c *Catalog) Names(_ context.Context, prefix string) (map[string]catalog.Type, error) {
	found := map[string]catalog.Type{}
	for name, spec := range c.specs {
		if strings.HasPrefix(name, prefix) {
			found[name] = spec.Type
		}
	}
	return found, nil
}

// Readers lists, in order, the materializations that read a collection.
func (c *Catalog) Readers(_ context.Context, collection string) ([]string, error) {
	return c.readers[collection], nil
}

// Grants allows everything.
func (*Catalog) Grants(context.Context, ...string) (catalog.Grants, error) {
	return catalog.Grants{{Edit: true}}, nil
}

// History is empty, since files have none.
func (*Catalog) History(context.Context, string) ([]catalog.Revision, error) { return nil, nil }
