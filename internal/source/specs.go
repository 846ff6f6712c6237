package source

import (
	"bytes"
	"context"
	"maps"
	"slices"

	"tidegate.dev/tidegate/internal/catalog"
)

// Specs returns the specs that exist and may be read, as they are now.
func (l *Live) Specs(ctx context.Context, names []string) (map[string]*catalog.Spec, error) {
	return l.specs(ctx, names, false)
}

// Lenient is a live catalog that does not read a materialization again when it has only been rebuilt.
// Such a spec has BuiltOutdated set.
type Lenient struct{ *Live }

// Specs returns the specs that exist and may be read, with the models and stamps that they have now.
func (l Lenient) Specs(ctx context.Context, names []string) (map[string]*catalog.Spec, error) {
	return l.specs(ctx, names, true)
}

// specs leaves it to one of several callers to read a body.
func (l *Live) specs(ctx context.Context, names []string, lenient bool) (map[string]*catalog.Spec, error) {
	specs, asked := make(map[string]*catalog.Spec, len(names)), l.reads.begun.Load()
	for len(names) > 0 {
		stale, err := l.addCached(ctx, specs, names, lenient)
		if err != nil {
			return nil, err
		}
		own, readers := l.reads.begin(stale, l.cache)
		if err := l.perform(ctx, own, stale); err != nil {
			return nil, err
		}
		names = nil
		for _, name := range slices.Sorted(maps.Keys(stale)) {
			r := readers[name]
			if r != nil && r != own {
				if err := l.Await(ctx, r.done); err != nil {
					return nil, err
				}
			}
			// A read that began before this call may have missed a change, so its result is checked like any in the cache.
			if r == nil || r.err != nil || r.number <= asked {
				names = append(names, name)
			} else if spec := r.specs[name]; spec != nil {
				specs[name] = new(*spec)
			}
		}
	}
	return specs, nil
}

func await(ctx context.Context, done <-chan struct{}) error {
	select {
	case <-done:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

// addCached adds the cached specs that are current. It returns the rest, each with what the cache has of it, or nil.
func (l *Live) addCached(
	ctx context.Context, specs map[string]*catalog.Spec, names []string, lenient bool,
) (stale map[string]*catalog.Spec, _ error) {
	cached, stale := make(map[string]*catalog.Spec, len(names)), map[string]*catalog.Spec{}
	for _, name := range names {
		if spec := l.cache.get(name); spec != nil {
			cached[name] = spec
		} else {
			stale[name] = nil
		}
	}
	stamps, err := l.Stamps(ctx, slices.Collect(maps.Keys(cached)))
	for name, stamp := range stamps {
		spec := *cached[name]
		rebuilt := spec.BuildID != stamp.BuildID
		if spec.PubID != stamp.PubID || (rebuilt && (!lenient || spec.Type != catalog.TypeMaterialization)) {
			stale[name] = cached[name]
			continue
		}
		spec.Stamp, spec.BuiltOutdated = stamp, rebuilt
		specs[name] = &spec
	}
	return stale, err
}

// perform caches what it has read even after a fault, so that a long read need not start again.
func (l *Live) perform(ctx context.Context, r *read, stale map[string]*catalog.Spec) error {
	defer l.reads.end(r)
	r.specs, r.err = readable(ctx, l, r.names, l.Client.Specs)
	for name, spec := range r.specs {
		spec.Memo = &catalog.Memo{}
		if stale[name] != nil {
			share(spec, stale[name])
		}
	}
	l.cache.put(r.specs)
	return r.err
}

// share lets a spec use the memory of its last version wherever they agree. Jobs hold on to the versions that they
// began with, and a rebuild changes few of a task's selections.
func share(spec, last *catalog.Spec) {
	if bytes.Equal(spec.Model, last.Model) {
		spec.Model = last.Model
	}
	for i := range min(len(spec.Built), len(last.Built)) {
		if slices.Equal(spec.Built[i].Values, last.Built[i].Values) {
			spec.Built[i].Values = last.Built[i].Values
		}
	}
}
