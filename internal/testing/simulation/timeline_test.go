package simulation

import (
	"cmp"
	"fmt"
	"iter"
	"math/rand/v2"
	"slices"
	"time"
)

// dice are the only source of chance in a run.
type dice struct{ *rand.Rand }

func (d dice) chance(p float64) bool { return d.Float64() < p }

func (d dice) upTo(limit time.Duration) time.Duration { return time.Duration(d.Int64N(int64(limit))) }

// delay is short, except for a share of long ones.
func (d dice) delay(short time.Duration, share float64, long time.Duration) time.Duration {
	if d.chance(share) {
		return d.upTo(long)
	}
	return d.upTo(short)
}

func pick[T any](d dice, choices ...T) T { return choices[d.IntN(len(choices))] }

// some picks from one to most different choices.
func some[T any](d dice, most int, choices ...T) []T {
	var picked []T
	for _, i := range d.Perm(len(choices))[:1+d.IntN(most)] {
		picked = append(picked, choices[i])
	}
	return picked
}

// timeline runs one thing at a time, in an order that depends on the seed alone.
// It lives in a synctest bubble, so its waits and those of the code under test take no real time.
type timeline struct {
	began  time.Time
	agenda []appointment
	trace  []string
	// yield suspends the activity that is running, if one is.
	yield func(time.Duration) bool
}

type appointment struct {
	at time.Time
	// label orders appointments that are made in no fixed order, as from a range over a map.
	label string
	run   func()
}

func (t *timeline) logf(format string, args ...any) {
	t.trace = append(t.trace, fmt.Sprintf("%9.3f  ", time.Since(t.began).Seconds())+fmt.Sprintf(format, args...))
}

func (t *timeline) after(wait time.Duration, run func()) {
	t.book(appointment{time.Now().Add(wait), "", run})
}

func (t *timeline) book(a appointment) {
	i, _ := slices.BinarySearchFunc(t.agenda, a, func(booked, a appointment) int {
		return cmp.Or(booked.at.Compare(a.at), cmp.Compare(booked.label, a.label), -1)
	})
	t.agenda = slices.Insert(t.agenda, i, a)
}

// begin starts an activity. Wherever it pauses, anything else may happen.
func (t *timeline) begin(activity func()) {
	next, _ := iter.Pull(func(yield func(time.Duration) bool) {
		t.yield = yield
		activity()
	})
	var resume func()
	resume = func() {
		if wait, paused := next(); paused {
			t.after(wait, resume)
		}
	}
	resume()
}

func (t *timeline) pause(wait time.Duration) {
	yield := t.yield
	yield(wait)
	t.yield = yield
}

// advance keeps the appointments of a span of time.
func (t *timeline) advance(span time.Duration) {
	end := time.Now().Add(span)
	for len(t.agenda) > 0 && !t.agenda[0].at.After(end) {
		next := t.agenda[0]
		t.agenda = t.agenda[1:]
		time.Sleep(time.Until(next.at))
		next.run()
	}
	time.Sleep(time.Until(end))
}
