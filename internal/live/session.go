// Package live reads the live catalog with one credential, fetching a body only when its ids have moved.
package live

import (
	"context"
	"errors"
	"maps"
	"slices"
	"sync/atomic"

	"tidegate.dev/tidegate/internal/catalog"
	"tidegate.dev/tidegate/internal/estuary"
	"tidegate.dev/tidegate/internal/plan"
)

// historyLength is how many publications are looked at to learn what columns a table has.
const historyLength = 20

// Session is safe for concurrent use.
type Session struct {
	Client *estuary.Client
	cache  *Cache
	grants atomic.Pointer[catalog.Grants]
}

// NewSession returns a session that keeps bodies in the given cache.
func NewSession(client *estuary.Client, cache *Cache) *Session {
	return &Session{Client: client, cache: cache}
}

// Grants returns the credential's rights. They are read again if they do not allow editing all the given names.
func (s *Session) Grants(ctx context.Context, toEdit ...string) (catalog.Grants, error) {
	if known := s.grants.Load(); known != nil && !slices.ContainsFunc(toEdit, func(name string) bool { return !known.CanEdit(name) }) {
		return *known, nil
	}
	grants, err := s.Client.Grants(ctx)
	if err == nil {
		s.grants.Store(&grants)
	}
	return grants, err
}

// ForgetGrants is for when Estuary has refused what the grants allowed.
func (s *Session) ForgetGrants() { s.grants.Store(nil) }

// readable calls read with the names that the credential may read, since a single other one would fail the whole request.
func readable[T any](ctx context.Context, s *Session, names []string, read func(context.Context, []string) (map[string]T, error)) (map[string]T, error) {
	attempt := func() (map[string]T, error) {
		grants, err := s.Grants(ctx)
		allowed := slices.DeleteFunc(slices.Clone(names), func(name string) bool { return !grants.CanRead(name) })
		if err != nil || len(allowed) == 0 {
			return map[string]T{}, err
		}
		return read(ctx, allowed)
	}
	found, err := attempt()
	if errors.Is(err, estuary.ErrPermissionDenied) {
		s.ForgetGrants()
		return attempt()
	}
	return found, err
}

// Stamps returns the ids of the specs that exist and may be read.
func (s *Session) Stamps(ctx context.Context, names []string) (map[string]catalog.Stamp, error) {
	return readable(ctx, s, names, s.Client.Stamps)
}

// Specs returns the specs that exist and may be read, as they are now.
func (s *Session) Specs(ctx context.Context, names []string) (map[string]*catalog.Spec, error) {
	cached, toRead := map[string]*catalog.Spec{}, []string{}
	for _, name := range names {
		if spec := s.cache.get(name); spec != nil {
			cached[name] = spec
		} else {
			toRead = append(toRead, name)
		}
	}
	stamps, err := s.Stamps(ctx, slices.Sorted(maps.Keys(cached)))
	if err != nil {
		return nil, err
	}
	specs := map[string]*catalog.Spec{}
	for _, name := range slices.Sorted(maps.Keys(stamps)) {
		if spec := *cached[name]; spec.PubID == stamps[name].PubID && spec.BuildID == stamps[name].BuildID {
			spec.Stamp = stamps[name]
			specs[name] = &spec
		} else {
			toRead = append(toRead, name)
		}
	}
	moved, err := readable(ctx, s, toRead, s.Client.Specs)
	maps.Copy(specs, moved)
	for _, spec := range specs {
		s.cache.put(spec)
	}
	return specs, err
}

// View is a target and the specs that deciding for it needs.
type View struct {
	// Target is nil if there is no such spec.
	Target  *catalog.Spec
	Related map[string]*catalog.Spec
	Grants  catalog.Grants
	// Stamps has an entry, zero if the spec is missing, for every name that was looked for.
	Stamps map[string]catalog.Stamp
}

// View reads a target with its sources or readers. Names that are likely to be among those save a request.
func (s *Session) View(ctx context.Context, name string, resources []plan.Resource, likely []string) (View, error) {
	first := slices.Compact(slices.Sorted(slices.Values(append([]string{name}, likely...))))
	specs, err := s.Specs(ctx, first)
	if err != nil {
		return View{}, err
	}
	view := View{Target: specs[name], Related: map[string]*catalog.Spec{}, Stamps: map[string]catalog.Stamp{name: {}}}
	var related, readers []string
	if view.Target != nil {
		view.Stamps[name] = view.Target.Stamp
		if view.Target.Type == catalog.TypeMaterialization {
			related = plan.Sources(view.Target, resources)
		} else if readers, err = s.Client.Readers(ctx, name); err != nil {
			return View{}, err
		}
	}
	if view.Grants, err = s.Grants(ctx, readers...); err != nil {
		return View{}, err
	}
	related = append(related, readers...)
	rest, err := s.Specs(ctx, slices.DeleteFunc(slices.Clone(related), func(name string) bool { return specs[name] != nil }))
	maps.Copy(specs, rest)
	for _, name := range related {
		if view.Stamps[name] = (catalog.Stamp{}); specs[name] != nil {
			view.Related[name], view.Stamps[name] = specs[name], specs[name].Stamp
		}
	}
	return view, err
}

// History returns a spec's last publications with their models. It is never nil without an error.
func (s *Session) History(ctx context.Context, name string) ([]catalog.Revision, error) {
	history, err := s.Client.History(ctx, name, historyLength, true)
	return append([]catalog.Revision{}, history...), err
}
