// Package source reads a catalog, live from Estuary or from files, behind one interface.
package source

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"tidegate.dev/tidegate/internal/catalog"
)

// Catalog is where specs come from.
type Catalog interface {
	// Specs leaves out those that are missing or may not be read.
	Specs(ctx context.Context, names []string) (map[string]*catalog.Spec, error)
	Names(ctx context.Context, prefix string) (map[string]catalog.Type, error)
	Readers(ctx context.Context, collection string) ([]string, error)
	Writers(ctx context.Context, collection string) ([]string, error)
	Grants(ctx context.Context, toEdit ...string) (catalog.Grants, error)
	History(ctx context.Context, name string) ([]catalog.Revision, error)
}

// View is some targets, and the specs that planning for them needs.
type View struct {
	// Specs leaves out those that are missing or may not be read.
	Specs map[string]*catalog.Spec
	// Related names, for each target, the collections that it reads or the tasks that read or write it.
	Related map[string][]string
	Grants  catalog.Grants
}

// Needs says which of a target's neighbours matter, apart from a collection's readers, which always do.
type Needs struct {
	Sources func(materialization *catalog.Spec) []string
	Writers func(collection string) bool
}

// Read reads targets and their neighbours. Names that are likely to be among those save a request.
func Read(ctx context.Context, c Catalog, targets, likely []string, needs Needs) (View, error) {
	specs, err := c.Specs(ctx, distinct(slices.Concat(targets, likely)))
	if err != nil {
		return View{}, err
	}
	view := View{Specs: specs, Related: map[string][]string{}}
	var related, readers []string
	for _, name := range distinct(targets) {
		switch spec := specs[name]; {
		case spec == nil:
		case spec.Type == catalog.TypeMaterialization:
			view.Related[name] = needs.Sources(spec)
		default:
			if view.Related[name], err = c.Readers(ctx, name); err != nil {
				return View{}, err
			}
			readers = append(readers, view.Related[name]...)
			if needs.Writers(name) {
				writers, err := c.Writers(ctx, name)
				if err != nil {
					return View{}, err
				}
				view.Related[name] = slices.Concat(view.Related[name], writers)
			}
		}
		related = append(related, view.Related[name]...)
	}
	if view.Grants, err = c.Grants(ctx, readers...); err != nil {
		return View{}, err
	}
	rest, err := c.Specs(ctx, slices.DeleteFunc(distinct(related), func(name string) bool { return specs[name] != nil }))
	maps.Copy(specs, rest)
	return view, err
}

// Stamps has the stamp of a target and of each related spec. It is zero for one that could not be found.
func (v View) Stamps(target string) map[string]catalog.Stamp {
	stamps := map[string]catalog.Stamp{}
	for _, name := range append([]string{target}, v.Related[target]...) {
		stamps[name] = cmp.Or(v.Specs[name], &catalog.Spec{}).Stamp
	}
	return stamps
}

// RelatedSpecs returns those of a target's related specs that were found.
func (v View) RelatedSpecs(target string) map[string]*catalog.Spec {
	specs := map[string]*catalog.Spec{}
	for _, name := range v.Related[target] {
		if v.Specs[name] != nil {
			specs[name] = v.Specs[name]
		}
	}
	return specs
}

func distinct(names []string) []string { return slices.Compact(slices.Sorted(slices.Values(names))) }
