package source

import (
	"context"
	"maps"
	"slices"
	"sync"

	"tidegate.dev/tidegate/internal/catalog"
)

// mostWaits is how often a caller waits for another's read of a spec that keeps moving, before it reads for itself.
const mostWaits = 2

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

// specs leaves it to one of several callers to read a body. The others then check that it is still current, since
// that read may have begun before they asked.
func (l *Live) specs(ctx context.Context, names []string, lenient bool) (map[string]*catalog.Spec, error) {
	specs := make(map[string]*catalog.Spec, len(names))
	for waits := 0; len(names) > 0; waits++ {
		stale, err := l.addCached(ctx, specs, names, lenient)
		if err != nil {
			return nil, err
		}
		turn := l.reads.begin(stale, l.cache, waits < mostWaits)
		if err := l.addRead(ctx, specs, turn); err != nil {
			return nil, err
		}
		for _, done := range turn.awaited {
			if err := l.Await(ctx, done); err != nil {
				return nil, err
			}
		}
		names = turn.others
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

// addRead caches what it has read even after a fault, so that a long read need not start again.
func (l *Live) addRead(ctx context.Context, specs map[string]*catalog.Spec, t turn) error {
	defer l.reads.end(t)
	read, err := readable(ctx, l, t.own, l.Client.Specs)
	for name, spec := range read {
		spec.Memo = &catalog.Memo{}
		specs[name] = new(*spec)
	}
	l.cache.put(read)
	return err
}

// reads knows which bodies are being read. Each has a channel that is closed once it is in the cache, or has failed.
type reads struct {
	mu       sync.Mutex
	underWay map[string]chan struct{}
}

// turn says which specs a caller reads itself, and which it leaves to others.
type turn struct {
	own, others []string
	done        chan struct{}
	awaited     []chan struct{}
}

func (r *reads) begin(stale map[string]*catalog.Spec, cache *Cache, mayWait bool) turn {
	r.mu.Lock()
	defer r.mu.Unlock()
	t := turn{done: make(chan struct{})}
	for name, seen := range stale {
		switch done := r.underWay[name]; {
		case mayWait && done != nil:
			t.others, t.awaited = append(t.others, name), append(t.awaited, done)
		case mayWait && cache.get(name) != seen:
			t.others = append(t.others, name)
		default:
			t.own, r.underWay[name] = append(t.own, name), t.done
		}
	}
	return t
}

func (r *reads) end(t turn) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, name := range t.own {
		if r.underWay[name] == t.done {
			delete(r.underWay, name)
		}
	}
	close(t.done)
}
