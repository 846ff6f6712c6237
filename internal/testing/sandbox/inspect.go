package sandbox

import (
	"fmt"
	"slices"
	"strings"

	"tidegate.dev/tidegate/internal/catalog"
	"tidegate.dev/tidegate/internal/testing/sandbox/build"
	"tidegate.dev/tidegate/internal/testing/sandbox/model"
)

func (s *Sandbox) find(name string) (*liveSpec, error) {
	if live := s.specs[name]; live.exists() {
		return live, nil
	}
	return nil, errNoSpec(name)
}

func errNoSpec(name string) error { return fmt.Errorf("the sandbox has no spec named %q", name) }

// Spec returns a live spec, or nil.
func (s *Sandbox) Spec(name string) *catalog.Spec {
	defer s.lock()()
	live := s.specs[name]
	if !live.exists() {
		return nil
	}
	return &catalog.Spec{
		Name: name, Type: live.Type, Model: live.Model.Clone(), Built: live.BuiltBindings(),
		Stamp: catalog.Stamp{PubID: live.pubID, BuildID: live.buildID, Task: live.task.status()},
	}
}

// Get returns the JSON at a pointer into a live model, or "null" if there is none.
func (s *Sandbox) Get(name, pointer string) string {
	if spec := s.Spec(name); spec != nil {
		if value := model.At(spec.Model, pointer); value != nil {
			return string(value)
		}
	}
	return "null"
}

// History lists the publications of a spec, oldest first, with their models.
func (s *Sandbox) History(name string) []catalog.Revision {
	defer s.lock()()
	if live := s.specs[name]; live != nil {
		return slices.Clone(live.history)
	}
	return nil
}

// Table and Event are those of a destination.
type (
	Table = build.Table
	Event = build.Event
)

// What can happen to a table.
const (
	Created   = build.Created
	Altered   = build.Altered
	Truncated = build.Truncated
	Dropped   = build.Dropped
)

// Table returns a table of a materialization's destination. One that was never made has no columns and no history.
// The path may leave out the schema.
func (s *Sandbox) Table(materialization string, path ...string) Table {
	tables := s.Tables(materialization)
	i := slices.IndexFunc(tables, func(t Table) bool {
		return slices.Equal(t.Path[max(len(t.Path)-len(path), 0):], path)
	})
	if i < 0 {
		return Table{}
	}
	return tables[i]
}

// Tables lists the tables that a materialization has ever made, sorted by path.
func (s *Sandbox) Tables(materialization string) []Table {
	defer s.lock()()
	if live := s.specs[materialization]; live != nil {
		return live.task.tables.Sorted()
	}
	return nil
}

// Draft is a draft that has been neither published nor deleted.
type Draft struct {
	ID           catalog.ID
	User, Detail string
	Names        []string
}

func inAny(scopes []Scope, user string, names []string) bool {
	return len(scopes) == 0 || slices.ContainsFunc(scopes, func(scope Scope) bool { return scope.matches(user, names) })
}

// Drafts lists the drafts in any of the scopes, or all, oldest first. An empty draft matches only by its user.
func (s *Sandbox) Drafts(scopes ...Scope) []Draft {
	defer s.lock()()
	var drafts []Draft
	for _, d := range inOrder(s.drafts, func(d *draft) bool { return inAny(scopes, d.owner, d.names()) }) {
		drafts = append(drafts, Draft{d.id, d.owner, orZero(d.detail), d.names()})
	}
	return drafts
}

// Jobs lists the jobs that clients started in any of the scopes, or all, oldest first.
func (s *Sandbox) Jobs(scopes ...Scope) []Job {
	defer s.lock()()
	var jobs []Job
	for _, j := range inOrder(s.jobs, func(j *job) bool { return inAny(scopes, j.User, j.Names) }) {
		jobs = append(jobs, j.Job)
	}
	return jobs
}

type requestKey struct {
	user      string
	operation Operation
	// names has one catalog name on each line.
	names string
}

// Counts says what clients have done. Actors are not counted.
type Counts struct {
	Requests    int
	ByOperation map[Operation]int
	// DryRuns and Publications count the jobs that were started, and Commits the publications that succeeded.
	DryRuns, Publications, Commits int
}

// Count counts within any of the scopes, or all.
func (s *Sandbox) Count(scopes ...Scope) Counts {
	defer s.lock()()
	counts := Counts{ByOperation: map[Operation]int{}}
	for key, n := range s.requests {
		if inAny(scopes, key.user, strings.Split(key.names, "\n")) {
			counts.Requests += n
			counts.ByOperation[key.operation] += n
		}
	}
	for _, j := range s.jobs {
		switch {
		case !inAny(scopes, j.User, j.Names):
		case j.Kind == DryRun:
			counts.DryRuns++
		case j.Status == Success:
			counts.Commits++
			fallthrough
		default:
			counts.Publications++
		}
	}
	return counts
}

func orZero[T any](pointer *T) T {
	var zero T
	if pointer == nil {
		return zero
	}
	return *pointer
}

func orNil[T comparable](value T) *T {
	var zero T
	if value == zero {
		return nil
	}
	return &value
}

func mapped[T, U any](items []T, convert func(T) U) []U {
	out := make([]U, len(items))
	for i, item := range items {
		out[i] = convert(item)
	}
	return out
}
