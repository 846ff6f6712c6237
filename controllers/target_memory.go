package controllers

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/types"
	ctrl "sigs.k8s.io/controller-runtime"

	"tidegate.dev/tidegate/api/v1alpha1"
	"tidegate.dev/tidegate/internal/catalog"
	"tidegate.dev/tidegate/internal/plan"
	"tidegate.dev/tidegate/internal/plan/finding"
	"tidegate.dev/tidegate/internal/plan/ledger"
)

const (
	// recheckAfter is how long a rejection is believed while nothing moves. Tracing one takes two dry runs, which makes four an hour at most.
	recheckAfter = 31 * time.Minute
	// dryRunTrustedFor is how old the dry run of a publication may be, within one series of jobs.
	dryRunTrustedFor = 5 * time.Minute

	firstRetry, longestRetry = 250 * time.Millisecond, 2 * time.Minute
	// cacheCatchUp is how long to wait for our own writes to reach the cache.
	cacheCatchUp = 20 * time.Millisecond
	// firstActivationCheck starts the quick looks that follow a publication, until the connection's poll takes over.
	firstActivationCheck = 500 * time.Millisecond

	// After freeCorrections in a row, each further correction of drift waits twice as long.
	freeCorrections                  = 3
	firstDriftHold, longestDriftHold = time.Minute, time.Hour
	driftForgottenAfter              = 10 * time.Minute
)

// The ways for a pass to be overtaken. They need no word in status.
var (
	errCacheBehind = errors.New("the cache has not caught up with our writes")
	errMoved       = errors.New("a spec moved during the pass")
)

// memory is what a target keeps between passes. Losing it costs dry runs, never safety: what must last is in status.
type memory struct {
	flight *flight
	// written has the resourceVersion of our last write to each object, until the cache shows it.
	written             map[types.UID]string
	failures, lostRaces int

	// outcomes hold for the target at outcomesOf, and for its surroundings as basis describes them.
	outcomes   map[plan.Digest]catalog.Outcome
	outcomesOf catalog.ID
	basis      string
	basisAt    time.Time
	request    string
	progress   string
	// series says when each job ended, from the first after a rest until the next rest. It is nil in between.
	series     map[plan.Digest]time.Time
	history    []catalog.Revision
	yieldUntil time.Time
	withdrawal refusedWithdrawal

	settled     catalog.ID
	receipt     *plan.Receipt
	publishedAt time.Time
	// bystanders are those of the last publication that have yet to be checked, and publishers are its resources.
	bystanders []plan.UntouchedBinding
	publishers []string

	// cleanAt is the last publication in which nothing had drifted.
	cleanAt     catalog.ID
	corrections int
	correctedAt time.Time
}

// refusedWithdrawal is tried again sooner than other rejections, since it leaves the drop flag on.
type refusedWithdrawal struct {
	digest   plan.Digest
	refusals int
	retryAt  time.Time
}

// recall fills in what earlier passes learnt, less what has gone stale.
func (p *pass) recall(in *plan.Input) {
	var request string
	for _, object := range p.objects {
		request += object.GetAnnotations()[v1alpha1.ReconcileAtAnnotation]
	}
	// A series of dry runs is let finish on the sources that it started with.
	stale := p.series == nil && (p.basis != basis(in) || in.Now.Sub(p.basisAt) >= recheckAfter)
	if stale || p.outcomesOf != in.Target.PubID || p.request != request {
		p.outcomes, p.history = map[plan.Digest]catalog.Outcome{}, nil
		p.outcomesOf, p.basis, p.basisAt = in.Target.PubID, basis(in), in.Now
	}
	if p.request != request {
		p.request, p.corrections = request, 0
		if p.receipt != nil {
			p.receipt.Changes = nil
		}
	}
	if p.series == nil && !in.Now.Before(p.withdrawal.retryAt) {
		delete(p.outcomes, p.withdrawal.digest)
	}
	// Whether a table needs a backfill changes when its task applies one.
	if progress := taskProgress(in); progress != p.progress {
		p.progress = progress
		maps.DeleteFunc(p.outcomes, func(_ plan.Digest, o catalog.Outcome) bool {
			return slices.ContainsFunc(o.Errors, catalog.BuildError.NeedsBackfill)
		})
	}
	in.Outcomes, in.History, in.Settled, in.Last = p.outcomes, p.history, p.settled, p.receipt
	in.HoldDrift = in.Now.Before(p.driftHeldUntil())
}

// forgetOld drops the outcomes among some dry runs that are too old to publish on, and reports whether there were any.
func (m *memory) forgetOld(dryRuns []plan.Digest, now time.Time) (forgot bool) {
	for _, digest := range dryRuns {
		if _, known := m.outcomes[digest]; known && now.Sub(m.series[digest]) > dryRunTrustedFor {
			delete(m.outcomes, digest)
			forgot = true
		}
	}
	return forgot
}

func basis(in *plan.Input) string {
	text := fmt.Append(nil, in.Grants)
	for _, name := range slices.Sorted(maps.Keys(in.Related)) {
		text = append(text, in.Related[name].PubID...)
	}
	return string(text)
}

func taskProgress(in *plan.Input) string {
	text := fmt.Append(nil, in.Target.Task)
	for _, name := range slices.Sorted(maps.Keys(in.Related)) {
		text = fmt.Append(text, in.Related[name].Task)
	}
	return string(text)
}

func (m *memory) driftHeldUntil() time.Time {
	if m.corrections < freeCorrections {
		return m.correctedAt
	}
	return m.correctedAt.Add(backoff(m.corrections-freeCorrections+1, firstDriftHold, longestDriftHold))
}

func (m *memory) noteCorrection(now time.Time) {
	if now.Sub(m.driftHeldUntil()) > driftForgottenAfter {
		m.corrections = 0
	}
	m.corrections, m.correctedAt = m.corrections+1, now
}

// rest ends a series of jobs, and returns when to look again. Most targets need no timer: the connection's poll wakes them.
func (p *pass) rest(in observation, reports []plan.Report) (wait time.Duration) {
	p.series, p.failures, p.lostRaces, p.history, p.yieldUntil = nil, 0, 0, nil, time.Time{}
	within := func(d time.Duration) {
		if d = max(d, firstRetry); wait == 0 || d < wait {
			wait = d
		}
	}
	waiting := false
	for _, report := range reports {
		sincePublished, progress := in.Now.Sub(p.publishedAt), report.Record.Progress
		if report.Effective != nil && report.Effective.Reason == finding.Activating && sincePublished < p.connection.interval {
			within(max(sincePublished/2, firstActivationCheck))
		}
		if progress != nil && progress.Phase == ledger.Applying {
			within(p.connection.interval)
		}
		if progress != nil && progress.Phase == ledger.Withdrawing {
			within(p.withdrawal.retryAt.Sub(in.Now))
		}
		if !report.Ready.Reason.True() && (progress == nil || progress.Phase != ledger.Done) {
			waiting = true
			within(p.basisAt.Add(recheckAfter).Sub(in.Now))
		}
	}
	if !in.HoldDrift {
		p.cleanAt = in.Target.PubID
	}
	switch {
	case !waiting:
		p.outcomes, p.outcomesOf = nil, ""
	case in.HoldDrift:
		within(p.driftHeldUntil().Sub(in.Now))
	case p.basis != basis(&in.Input):
		within(p.connection.interval)
	}
	p.watches.setWaiting(p.target, waiting)
	return wait
}

// retry reports a passing fault to the resources that it holds up, and returns how long to wait.
func (p *pass) retry(ctx context.Context, fault error) time.Duration {
	log := ctrl.LoggerFrom(ctx)
	if errors.Is(fault, errCacheBehind) {
		return cacheCatchUp
	}
	p.failures++
	if errors.Is(fault, errMoved) || apierrors.IsConflict(fault) || apierrors.IsNotFound(fault) || ctx.Err() != nil {
		log.V(1).Info("Starting again", "because", fault.Error())
	} else {
		log.Error(fault, "Will retry")
		var involved []string
		if failed, ok := errors.AsType[*jobError](fault); ok {
			involved = failed.resources
		}
		if err := p.markBusy(ctx, finding.Retrying, "Will retry: "+fault.Error(), involved); err != nil {
			log.Error(err, "Reporting a fault")
		}
	}
	return backoff(p.failures, firstRetry, longestRetry)
}
