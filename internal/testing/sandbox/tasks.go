package sandbox

import (
	"errors"

	"tidegate.dev/tidegate/internal/catalog"
	"tidegate.dev/tidegate/internal/testing/sandbox/build"
)

// task is what runs in the data plane, some way behind the catalog.
type task struct {
	catalog.TaskStatus
	handed *build.Spec
	// broken is why the task cannot run, whatever its build.
	broken error
	tables build.Tables
}

// deploy sends a commit on its way to the data plane. What is loaded is running already.
func (s *Sandbox) deploy(live *liveSpec, p publication) {
	if p.loading || !live.exists() || live.Type == catalog.TypeCollection {
		s.activate(live)
		s.apply(live)
		return
	}
	s.scheduleOnce(Activate, p.author, live.name, func() {
		defer s.lock()()
		s.activate(live)
		s.scheduleApply(live, p.author)
	})
}

func (s *Sandbox) scheduleApply(live *liveSpec, user string) {
	s.scheduleOnce(Apply, user, live.name, func() {
		defer s.lock()()
		s.apply(live)
	})
}

func (s *Sandbox) activate(live *liveSpec) {
	t := &live.task
	t.handed, t.Activated, t.Shards = live.Spec, live.buildID, ""
	if live.exists() && live.HasShards() {
		t.Shards = catalog.ShardsPending
	}
}

func (s *Sandbox) apply(live *liveSpec) {
	t := &live.task
	if t.Shards == "" {
		return
	}
	err := t.broken
	if err == nil {
		t.tables, err = t.tables.Apply(t.handed, t.Activated)
	}
	if err == nil {
		t.Shards = catalog.ShardsOK
		return
	}
	t.Shards, t.FailedBuild, t.Failure = catalog.ShardsFailed, t.Activated, err.Error()
}

// FailTask fails a running task now, and on every build that it is handed, before that build changes any table.
func (s *Sandbox) FailTask(name, message string) (heal func(), err error) {
	defer s.lock()()
	live, err := s.find(name)
	if err != nil {
		return nil, err
	}
	live.task.broken = errors.New(message)
	s.apply(live)
	return func() {
		defer s.lock()()
		live.task.broken = nil
		s.scheduleApply(live, System)
	}, nil
}
