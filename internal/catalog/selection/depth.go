package selection

import (
	"cmp"
	"slices"
	"strings"

	"tidegate.dev/tidegate/internal/catalog/schema"
)

// withinDepth gives the test of whether `recommended` asks for a projection.
func withinDepth(projections []schema.Projection, depth int) func(*schema.Projection) bool {
	var parents map[*schema.Projection]bool
	if depth > 0 {
		parents = apparentParents(projections)
	}
	return func(p *schema.Projection) bool {
		level := strings.Count(p.Pointer, "/")
		switch {
		case depth == 0 || strings.HasPrefix(p.Pointer, "/_meta"): // As in Estuary, that catches /_metadata too.
			return false
		case depth == Unlimited:
			return !isObject(p)
		default:
			return level == depth || (level < depth && !parents[p])
		}
	}
}

func isObject(p *schema.Projection) bool { return p.Types&^schema.Null == schema.Object }

// apparentParents finds the objects that Estuary takes to have children. It looks only at the next projection
// in order of pointers, so /user looks childless when /user-id comes between it and /user/name.
func apparentParents(projections []schema.Projection) map[*schema.Projection]bool {
	sorted := make([]*schema.Projection, len(projections))
	for i := range projections {
		sorted[i] = &projections[i]
	}
	slices.SortFunc(sorted, func(a, b *schema.Projection) int {
		return cmp.Or(strings.Compare(a.Pointer, b.Pointer), strings.Compare(a.Field, b.Field))
	})
	parents := map[*schema.Projection]bool{}
	for i := 1; i < len(sorted); i++ {
		if p := sorted[i-1]; isObject(p) && strings.HasPrefix(sorted[i].Pointer, p.Pointer+"/") {
			parents[p] = true
		}
	}
	return parents
}
