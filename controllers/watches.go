package controllers

import (
	"cmp"
	"maps"
	"slices"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/types"

	"tidegate.dev/tidegate/internal/catalog"
)

// maxBatchWindows bounds how long a stream of edits can put off a pass.
const maxBatchWindows = 10

// Watches knows which specs each target last saw, and wakes it when one of them moves.
type Watches struct {
	mu      sync.Mutex
	enqueue func(Target)
	targets map[Target]*watch
	byName  map[string][]Target
}

type watch struct {
	stamps map[string]catalog.Stamp
	// waiting is true unless the target's last pass found all its resources ready.
	waiting bool
	// steady names the readers of a collection whose rebuilds can change no status, as long as they stay healthy.
	steady map[string]bool
	holdUp holdUp
	// lacking is the credential's grants, while they are not enough for the target.
	lacking             catalog.Grants
	firstEdit, lastEdit time.Time
}

// holdUp is what keeps a target from making progress. Its neighbours use it to decide whether to wait for it.
type holdUp int

const (
	notHeldUp  holdUp = iota
	backingOff        // after a passing fault
	blocked           // by an obstacle
)

func newWatches() *Watches {
	return &Watches{enqueue: func(Target) {}, targets: map[Target]*watch{}, byName: map[string][]Target{}}
}

// SetQueue says where woken targets go.
func (w *Watches) SetQueue(enqueue func(Target)) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.enqueue = enqueue
}

func (w *Watches) wake(t Target) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.enqueue(t)
}

func (w *Watches) update(t Target, change func(*watch)) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.targets[t] == nil {
		w.targets[t] = &watch{}
	}
	change(w.targets[t])
}

func (w *Watches) noteEdit(t Target, now time.Time) {
	w.update(t, func(watch *watch) {
		watch.lastEdit = now
		if watch.firstEdit.IsZero() {
			watch.firstEdit = now
		}
	})
}

// untilQuiet is how much longer the target should wait for more edits.
func (w *Watches) untilQuiet(t Target, now time.Time, window time.Duration) (wait time.Duration) {
	w.update(t, func(watch *watch) {
		if !watch.firstEdit.IsZero() {
			wait = min(watch.lastEdit.Add(window).Sub(now), watch.firstEdit.Add(maxBatchWindows*window).Sub(now))
		}
		if wait <= 0 {
			watch.firstEdit = time.Time{}
		}
	})
	return wait
}

// watch replaces what a target has seen, and marks it as waiting.
func (w *Watches) watch(t Target, stamps map[string]catalog.Stamp) {
	w.update(t, func(watch *watch) {
		for name := range watch.stamps {
			if _, stays := stamps[name]; stays {
				continue
			}
			if w.byName[name] = slices.DeleteFunc(w.byName[name], func(other Target) bool { return other == t }); len(w.byName[name]) == 0 {
				delete(w.byName, name)
			}
		}
		for name := range stamps {
			if _, had := watch.stamps[name]; !had {
				w.byName[name] = append(w.byName[name], t)
			}
		}
		watch.stamps, watch.waiting, watch.lacking, watch.steady = stamps, true, nil, nil
	})
}

// setHoldUp wakes the neighbours when it makes a difference, since they may be waiting for this target.
func (w *Watches) setHoldUp(t Target, now holdUp) {
	if w.holdUpOf(t) != now {
		w.update(t, func(watch *watch) { watch.holdUp = now })
		w.wakeWaiting(t)
	}
}

func (w *Watches) holdUpOf(t Target) holdUp {
	w.mu.Lock()
	defer w.mu.Unlock()
	return cmp.Or(w.targets[t], &watch{}).holdUp
}

func (w *Watches) forget(t Target) {
	w.watch(t, nil)
	w.mu.Lock()
	defer w.mu.Unlock()
	delete(w.targets, t)
}

func (w *Watches) isWatched(name string) bool {
	w.mu.Lock()
	defer w.mu.Unlock()
	return len(w.byName[name]) > 0
}

func (w *Watches) namesOf(t Target) (names []string) {
	w.update(t, func(watch *watch) { names = slices.Sorted(maps.Keys(watch.stamps)) })
	return names
}

// namesUnder lists what the targets of one connection watch.
func (w *Watches) namesUnder(connection types.NamespacedName) []string {
	w.mu.Lock()
	defer w.mu.Unlock()
	var names []string
	for t, watch := range w.targets {
		if t.Connection == connection {
			names = slices.AppendSeq(names, maps.Keys(watch.stamps))
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// lacksGrantUnder reports whether a target of one connection waits for a grant.
func (w *Watches) lacksGrantUnder(connection types.NamespacedName) bool {
	w.mu.Lock()
	defer w.mu.Unlock()
	for t, watch := range w.targets {
		if t.Connection == connection && watch.lacking != nil {
			return true
		}
	}
	return false
}

// wakeUnder wakes the targets of one connection that pass a test.
func (w *Watches) wakeUnder(connection types.NamespacedName, test func(*watch) bool) {
	w.mu.Lock()
	defer w.mu.Unlock()
	for t, watch := range w.targets {
		if t.Connection == connection && test(watch) {
			w.enqueue(t)
		}
	}
}

// wakeAll wakes the targets of a connection that has changed, so that whatever held them up may be gone.
func (w *Watches) wakeAll(connection types.NamespacedName) {
	w.wakeUnder(connection, func(watch *watch) bool {
		watch.holdUp = notHeldUp
		return true
	})
}

// wakeMoved wakes the targets that have seen other ids than those just polled.
func (w *Watches) wakeMoved(connection types.NamespacedName, polled map[string]catalog.Stamp) {
	w.wakeUnder(connection, func(watch *watch) bool {
		for name, stamp := range watch.stamps {
			now := polled[name]
			isRoutine := watch.steady[name] && now.PubID == stamp.PubID && !now.Task.IsDown() && !stamp.Task.IsDown()
			if now != stamp && !isRoutine {
				return true
			}
		}
		return false
	})
}

// wakeWatchers wakes the other targets that watch a target's spec.
func (w *Watches) wakeWatchers(of Target) { w.wakeOthers(of, false) }

// wakeWaiting wakes those of them that may be waiting for one of its resources.
func (w *Watches) wakeWaiting(of Target) { w.wakeOthers(of, true) }

func (w *Watches) wakeOthers(of Target, onlyWaiting bool) {
	w.mu.Lock()
	defer w.mu.Unlock()
	for _, t := range w.byName[of.Name] {
		if t != of && (w.targets[t].waiting || !onlyWaiting) {
			w.enqueue(t)
		}
	}
}
