package sandbox

import (
	"slices"
	"time"
)

// WorkKind is a kind of thing that Estuary does after the request that caused it has been answered.
type WorkKind string

// The kinds of work.
const (
	DryRun  WorkKind = "dry run"
	Publish WorkKind = "publish"
	// Build ends a client's job that has made its reads. Without Options.BuildTime it is only for hooks.
	Build WorkKind = "build"
	// Commit is only for hooks. It comes after the Build of a publication that has no errors.
	Commit WorkKind = "commit"
	// Rebuild is Estuary's own touch of a task, after a change to one of its collections.
	Rebuild WorkKind = "rebuild"
	// Activate hands a task its newest build, and leaves its shards pending.
	Activate WorkKind = "activate"
	// CheckShards reports a task's shards as OK if they are up, whichever build they run.
	CheckShards WorkKind = "check shards"
	// Apply has a task load the build that it was last handed, and change its tables to suit it.
	Apply WorkKind = "apply"
	// Report lets the connector's status, which names the build that it runs, reach the API.
	Report WorkKind = "report"
)

// Work is something that Estuary has yet to do.
type Work struct {
	Kind  WorkKind
	User  string
	Names []string

	queued *work
}

type work struct {
	Work
	run   func()
	timer *time.Timer
	due   bool
}

func (w *work) stopTimer() {
	if w.timer != nil {
		w.timer.Stop()
	}
}

func (w *work) isOneOf(kinds []WorkKind) bool {
	return len(kinds) == 0 || slices.Contains(kinds, w.Kind)
}

// schedule queues work. It runs without the lock.
func (s *Sandbox) schedule(kind WorkKind, user string, names []string, run func()) {
	if s.isClosed() {
		return
	}
	w := &work{run: run}
	w.Work = Work{kind, user, names, w}
	s.queue = append(s.queue, w)
	if s.options.Manual {
		return
	}
	wait := s.options.delayOf(kind)
	if d, found := s.rules.delays.first(user, names, func(d delay) bool { return w.isOneOf(d.kinds) }); found {
		wait = d.duration
	}
	w.timer = time.AfterFunc(wait, func() {
		defer s.lock()()
		w.due = true
		s.start(w)
	})
}

func (o Options) delayOf(kind WorkKind) time.Duration {
	switch kind {
	case Build:
		return o.BuildTime
	case Rebuild:
		return o.QueueTime + o.BuildTime
	case Activate:
		return o.ActivationDelay / 2
	case CheckShards:
		return o.ActivationDelay / 4
	case Apply:
		return o.ActivationDelay/2 + o.ApplyDelay
	case Report:
		return 0
	default:
		return o.QueueTime
	}
}

// scheduleOnce queues work on one task, unless the same is queued: such work acts on what is newest when it runs.
func (s *Sandbox) scheduleOnce(kind WorkKind, user, name string, run func()) {
	if !slices.ContainsFunc(s.queue, func(w *work) bool { return w.Kind == kind && w.Names[0] == name }) {
		s.schedule(kind, user, []string{name}, run)
	}
}

func (s *Sandbox) isHeld(w *work) bool {
	_, held := s.rules.holds.first(w.User, w.Names, w.isOneOf)
	return held
}

func (s *Sandbox) startDue() {
	for _, w := range slices.Clone(s.queue) {
		s.start(w)
	}
}

func (s *Sandbox) start(w *work) {
	if w.due && s.claim(w) {
		go s.perform(w)
	}
}

// claim takes work off the queue, unless it is held or somebody else has taken it.
func (s *Sandbox) claim(w *work) bool {
	i := slices.Index(s.queue, w)
	if i < 0 || s.isHeld(w) {
		return false
	}
	w.stopTimer()
	s.queue = slices.Delete(s.queue, i, i+1)
	s.running++
	return true
}

func (s *Sandbox) perform(w *work) {
	defer func() {
		defer s.lock()()
		s.running--
		s.idle.Broadcast()
	}()
	s.runHooks(w.Kind, w.User, w.Names)
	w.run()
}

// Pending lists the work that is waiting and not held, oldest first.
func (s *Sandbox) Pending() []Work {
	defer s.lock()()
	var pending []Work
	for _, w := range s.queue {
		if !s.isHeld(w) {
			pending = append(pending, w.Work)
		}
	}
	return pending
}

// Do runs one piece of pending work now. It reports whether the work was still pending.
func (s *Sandbox) Do(pending Work) bool {
	s.mu.Lock()
	claimed := s.claim(pending.queued)
	s.mu.Unlock()
	if claimed {
		s.perform(pending.queued)
	}
	return claimed
}

// Step runs the oldest pending work now. It reports whether there was any.
func (s *Sandbox) Step() bool {
	return slices.ContainsFunc(s.Pending(), s.Do)
}

// Settle runs work, without its delays, until only what is held remains. A hook must not call it.
func (s *Sandbox) Settle() {
	for {
		s.mu.Lock()
		for s.running > 0 {
			s.idle.Wait()
		}
		i := slices.IndexFunc(s.queue, func(w *work) bool { return !s.isHeld(w) })
		if i < 0 {
			s.mu.Unlock()
			return
		}
		next := s.queue[i].Work
		s.mu.Unlock()
		s.Do(next)
	}
}
