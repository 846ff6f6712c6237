package controllers

import "sync"

// interlock keeps apart the publications that rebuild one materialization: its own, and those of its sources.
// Each is guarded only by its own expectPubId, so two harmless ones could together start a backfill, or repeat one.
type interlock struct {
	mu sync.Mutex
	// tick counts the publications that have ended.
	tick uint64
	uses map[lockKey]lockUse
}

type lockKey struct {
	materialization string
	// shared is for the publications of collections that backfill nothing, which may run side by side.
	shared bool
}

type lockUse struct {
	holders int
	endedAt uint64
}

func (l *interlock) now() uint64 {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.tick
}

// acquire returns nil if a publication that must be kept apart is under way on any of the materializations, or has
// ended since the specs were read.
func (l *interlock) acquire(materializations []string, shared bool, readAt uint64) (release func()) {
	l.mu.Lock()
	defer l.mu.Unlock()
	used := func(key lockKey) bool { return l.uses[key].holders > 0 || l.uses[key].endedAt > readAt }
	for _, name := range materializations {
		if used(lockKey{name, false}) || (!shared && used(lockKey{name, true})) {
			return nil
		}
	}
	return l.hold(materializations, shared)
}

// force acquires the materializations whoever else holds them.
func (l *interlock) force(materializations []string) (release func()) {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.hold(materializations, false)
}

func (l *interlock) hold(materializations []string, shared bool) (release func()) {
	add := func(holders int) {
		for _, name := range materializations {
			l.uses[lockKey{name, shared}] = lockUse{l.uses[lockKey{name, shared}].holders + holders, l.tick}
		}
	}
	add(1)
	return func() {
		l.mu.Lock()
		defer l.mu.Unlock()
		l.tick++
		add(-1)
	}
}
