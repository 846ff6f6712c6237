package controllers

import (
	"slices"
	"sync"

	"tidegate.dev/tidegate/internal/catalog"
)

// interlock keeps the publications of a collection and of a materialization that reads it apart. Each is guarded
// only by its own expectPubId, so two that are harmless by their dry runs could together start a backfill.
type interlock struct {
	mu sync.Mutex
	// tick counts the publications that have ended.
	tick uint64
	uses map[lockSide]lockUse
}

// lockSide is a materialization, as one type of target uses it.
type lockSide struct {
	materialization string
	by              catalog.Type
}

type lockUse struct {
	holders int
	endedAt uint64
}

func newInterlock() *interlock { return &interlock{uses: map[lockSide]lockUse{}} }

func (l *interlock) now() uint64 {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.tick
}

// acquire fails if the other type of target is publishing on any of the materializations, or has since the specs were read.
func (l *interlock) acquire(by catalog.Type, materializations []string, readAt uint64) (release func(), ok bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	other := catalog.TypeCollection
	if by == other {
		other = catalog.TypeMaterialization
	}
	if slices.ContainsFunc(materializations, func(name string) bool {
		use := l.uses[lockSide{name, other}]
		return use.holders > 0 || use.endedAt > readAt
	}) {
		return nil, false
	}
	l.add(by, materializations, 1)
	return func() {
		l.mu.Lock()
		defer l.mu.Unlock()
		l.tick++
		l.add(by, materializations, -1)
	}, true
}

func (l *interlock) add(by catalog.Type, materializations []string, holders int) {
	for _, name := range materializations {
		l.uses[lockSide{name, by}] = lockUse{l.uses[lockSide{name, by}].holders + holders, l.tick}
	}
}
