package controllers

import (
	"fmt"
	"maps"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/types"

	"tidegate.dev/tidegate/api/v1alpha1"
	"tidegate.dev/tidegate/internal/catalog"
	"tidegate.dev/tidegate/internal/plan"
)

const (
	// recheckAfter is how long a rejection is believed while nothing moves. Tracing one takes two dry runs, which
	// makes four an hour at most.
	recheckAfter = 31 * time.Minute
	// dryRunTrustedFor is how old the dry run of a publication may be, within one series of jobs.
	dryRunTrustedFor = 5 * time.Minute

	// After freeCorrections in a row, each further correction of drift waits twice as long.
	freeCorrections                  = 3
	firstDriftHold, longestDriftHold = time.Minute, time.Hour
	driftForgottenAfter              = 10 * time.Minute
)

// memory is what a target keeps between passes. Losing it costs dry runs, never safety: what must last is in status.
type memory struct {
	// job is the one under way, or nil.
	job     *job
	dryRuns dryRuns
	backOff backOff
	last    lastPublication
	drift   driftHold
	// request joins the reconcile-at annotations, as they were last seen.
	request string
	// written has the resourceVersion of our last write to each object, until the cache shows it.
	written map[types.UID]string
}

// recall adds to the input what earlier passes learnt, less what has gone stale.
func (m *memory) recall(in *plan.Input, objects []v1alpha1.Resource) {
	var request string
	for _, object := range objects {
		request += object.GetAnnotations()[v1alpha1.ReconcileAtAnnotation]
	}
	if request != m.request {
		m.request, m.dryRuns.of, m.drift.corrections = request, "", 0
		m.last.receipt.Changes, m.last.undone.changes = nil, nil
	}
	m.dryRuns.forgetStale(in)
	in.Outcomes, in.Settled, in.Last = m.dryRuns.outcomes, m.last.settled, &m.last.receipt
	in.Undone = m.last.undone.recall(in)
	in.HoldDrift = in.Now.Before(m.drift.until())
}

// dryRuns is what Estuary has answered about one version of the target. That includes the publications it rejected.
type dryRuns struct {
	outcomes map[plan.Digest]catalog.Outcome
	history  []catalog.Revision
	// readerHistory is by the name of a reader, and narrowed to the target.
	readerHistory map[string][]catalog.Revision
	// The answers hold for this version of the target, and for these surroundings and task states.
	of                  catalog.ID
	surroundings, tasks string
	since               time.Time
	// series says when each job ended since the target was last at rest. It is nil at rest.
	series map[plan.Digest]time.Time
	// shared is the latest dry run, if other collections were in its draft.
	shared plan.Digest
	// withdrawal is a rejected one. It is tried again sooner than other rejections, since it leaves the drop flag on.
	withdrawal struct {
		digest     plan.Digest
		rejections int
		retryAt    time.Time
	}
}

func (d *dryRuns) forgetStale(in *plan.Input) {
	surroundings, tasks := fingerprints(in)
	// A series of dry runs may finish on the sources that it started with.
	atRest := d.series == nil
	if d.of != in.Target.PubID || (atRest && (d.surroundings != surroundings || in.Now.Sub(d.since) >= recheckAfter)) {
		d.outcomes, d.history = map[plan.Digest]catalog.Outcome{}, nil
		d.readerHistory = map[string][]catalog.Revision{}
		d.of, d.surroundings, d.since = in.Target.PubID, surroundings, in.Now
	}
	if !in.Now.Before(d.withdrawal.retryAt) {
		delete(d.outcomes, d.withdrawal.digest)
	}
	// Whether a table needs a backfill changes when its task applies one.
	if d.tasks != tasks {
		d.tasks = tasks
		maps.DeleteFunc(d.outcomes, func(_ plan.Digest, o catalog.Outcome) bool {
			return slices.ContainsFunc(o.Errors, catalog.BuildError.NeedsBackfill)
		})
	}
}

func (d *dryRuns) note(digest plan.Digest, outcome catalog.Outcome, shared bool, now time.Time) {
	d.distrustShared()
	if d.series == nil {
		d.series = map[plan.Digest]time.Time{}
	}
	d.outcomes[digest], d.series[digest] = outcome, now
	if shared {
		d.shared = digest
	}
}

// distrustShared is for when the round of a shared dry run is over. Its outcome can still explain, but no publication rests on it.
func (d *dryRuns) distrustShared() {
	delete(d.series, d.shared)
	d.shared = plan.Digest{}
}

// forgetOld drops those of some dry runs that are too old to publish on, and reports whether there were any.
func (d *dryRuns) forgetOld(digests []plan.Digest, now time.Time) bool {
	before := len(d.outcomes)
	for _, digest := range digests {
		if now.Sub(d.series[digest]) > dryRunTrustedFor {
			delete(d.outcomes, digest)
		}
	}
	return len(d.outcomes) < before
}

func isDenied(o catalog.Outcome) bool {
	return slices.ContainsFunc(o.Errors, func(e catalog.BuildError) bool { return e.Cause == catalog.CausePermissionDenied })
}

// fingerprints sum up the grants with the related specs, and how far the tasks have come.
func fingerprints(in *plan.Input) (surroundings, tasks string) {
	ids, states := []catalog.ID{}, fmt.Append(nil, in.Target.Task)
	for _, name := range slices.Sorted(maps.Keys(in.Related)) {
		spec := in.Related[name]
		ids, states = append(ids, spec.PubID), fmt.Append(states, spec.Task)
	}
	return fmt.Sprint(in.Grants, ids), string(states)
}

// lastPublication is what is known of the target's latest publications.
type lastPublication struct {
	receipt plan.Receipt
	at      time.Time
	// settled is an id against which none can still be queued.
	settled catalog.ID
	// replaced is the version that it replaced, and resources are those whose changes were in it.
	replaced  catalog.ID
	resources []string
	undone    undoneChanges
}

// undoneChanges are those that Estuary accepted and did not store. They outlast later publications, or two resources
// with such changes would take turns for ever.
type undoneChanges struct {
	changes      map[string]bool
	surroundings string
	since        time.Time
}

// recall returns the changes, unless they deserve another attempt.
func (u *undoneChanges) recall(in *plan.Input) map[string]bool {
	surroundings, _ := fingerprints(in)
	if len(u.changes) == 0 || u.surroundings != surroundings || in.Now.Sub(u.since) >= recheckAfter {
		*u = undoneChanges{surroundings: surroundings, since: in.Now}
	}
	return u.changes
}

// note skips the decisions that have not looked at every change.
func (u *undoneChanges) note(decision plan.Decision) {
	if decision.DryRun == nil && (decision.Publish == nil || !decision.Publish.Withdraws) {
		u.changes = decision.Undone
	}
}

// driftHold slows down the correction of drift when another writer keeps causing it.
type driftHold struct {
	// cleanAt is the last publication in which nothing had drifted.
	cleanAt     catalog.ID
	corrections int
	correctedAt time.Time
}

func (d *driftHold) until() time.Time {
	if d.corrections < freeCorrections {
		return d.correctedAt
	}
	return d.correctedAt.Add(doubling(d.corrections-freeCorrections+1, firstDriftHold, longestDriftHold))
}

func (d *driftHold) noteCorrection(now time.Time) {
	if now.Sub(d.until()) > driftForgottenAfter {
		d.corrections = 0
	}
	d.corrections, d.correctedAt = d.corrections+1, now
}
