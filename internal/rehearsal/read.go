package rehearsal

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"tidegate.dev/tidegate/internal/catalog"
	"tidegate.dev/tidegate/internal/plan"
	"tidegate.dev/tidegate/internal/plan/finding"
	"tidegate.dev/tidegate/internal/source"
)

// read fetches the targets, and then the specs that deciding for them needs.
func (r *rehearsal) read(ctx context.Context) (err error) {
	if r.grants, err = r.Catalog.Grants(ctx); err != nil {
		return err
	}
	var names []string
	for _, t := range r.targets {
		names = append(names, t.name)
	}
	if err := r.fetch(ctx, names); err != nil {
		return err
	}
	names = nil
	for _, t := range r.targets {
		if t.obstacle = r.obstacle(ctx, t); t.obstacle != nil {
			continue
		}
		if t.specType == catalog.TypeMaterialization {
			t.related = plan.Sources(r.Live[t.name], slices.Concat(t.inputs(), t.base))
		} else if t.related, err = r.Catalog.Readers(ctx, t.name); err != nil {
			return err
		} else {
			r.readers[t.name] = t.related
		}
		names = append(names, t.related...)
	}
	return r.fetch(ctx, names)
}

func (r *rehearsal) fetch(ctx context.Context, names []string) error {
	slices.Sort(names)
	specs, err := r.Catalog.Specs(ctx, slices.DeleteFunc(slices.Compact(names), func(name string) bool { return r.Live[name] != nil }))
	for name, live := range specs {
		spec := *live
		spec.Stamp = running(cmp.Or(live.PubID, firstID), cmp.Or(live.BuildID, firstID))
		r.Live[name], r.Final[name] = live, &spec
	}
	return err
}

func (r *rehearsal) obstacle(ctx context.Context, t *target) *finding.Condition {
	if barrier := r.barrier(t.targetKey); barrier != nil {
		return barrier
	}
	obstacle := Unreadable(ctx, r.Catalog, r.grants, r.Live[t.name], t.specType, t.name)
	if obstacle == nil && r.DryRun != nil && !r.grants.CanEdit(t.name) {
		return condition(finding.PermissionDenied, "a dry run of %s needs a token with admin on a prefix of it; grant that, or leave out --validate", t.name)
	}
	return obstacle
}

// Unreadable says why what was read under a name, which may be nil, is not the spec that was wanted. It returns nil if it is.
func Unreadable(ctx context.Context, c source.Catalog, grants catalog.Grants, read *catalog.Spec, specType catalog.Type, name string) *finding.Condition {
	switch {
	case !grants.CanRead(name):
		return condition(finding.PermissionDenied, "the token may not read %s; check the name, or grant it read on a prefix of it", name)
	case read != nil && read.Type != specType:
		return condition(finding.TargetNotFound, "%s is a %s, not a %s; correct the name", name, read.Type, specType)
	case read != nil:
		return nil
	}
	tenant, _, _ := strings.Cut(name, "/")
	// A listing that fails only costs the suggestion.
	names, _ := c.Names(ctx, tenant+"/")
	maps.DeleteFunc(names, func(_ string, t catalog.Type) bool { return t != specType })
	if meant := catalog.Suggest(name, slices.Sorted(maps.Keys(names))); meant != "" {
		return condition(finding.TargetNotFound, "the catalog has no %s %s (did you mean %s?); correct the name", specType, name, meant)
	}
	return condition(finding.TargetNotFound, "the catalog has no %s %s; correct the name, or add it to the catalog", specType, name)
}

func condition(reason finding.Reason, format string, args ...any) *finding.Condition {
	return &finding.Condition{Reason: reason, Message: fmt.Sprintf(format, args...)}
}
