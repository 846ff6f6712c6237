package controllers

import (
	"context"
	"errors"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	ctrl "sigs.k8s.io/controller-runtime"

	"tidegate.dev/tidegate/internal/plan"
	"tidegate.dev/tidegate/internal/plan/finding"
)

const (
	firstRetry, longestRetry = 250 * time.Millisecond, 2 * time.Minute
	// cacheCatchUp is how long to wait for our own writes to reach the cache.
	cacheCatchUp = 20 * time.Millisecond
	// firstActivationCheck starts the quick checks that follow a publication, until the connection's poll takes over.
	firstActivationCheck = 500 * time.Millisecond
)

// These errors only start the pass again, and are not reported in status.
var (
	errCacheBehind = errors.New("the cache has not caught up with our writes")
	errMoved       = errors.New("a spec moved during the pass")
)

// backOff is what has held a target up since it last published or came to rest.
type backOff struct {
	failures, lostRaces int
	// faults has what each resource was told of a fault. It keeps that condition until an attempt succeeds.
	faults map[string]finding.Condition
	// yieldUntil is how long the target lets its sources go first.
	yieldUntil time.Time
}

func (b *backOff) noteFault(name string, fault finding.Condition) {
	if b.faults == nil {
		b.faults = map[string]finding.Condition{}
	}
	b.faults[name] = fault
}

// nextRequeue ends a series of jobs, and returns when to look again, or zero if the connection's poll is enough.
func (p *pass) nextRequeue(in plan.Input, awaits plan.Awaits) (wait time.Duration) {
	p.dryRuns.series, p.dryRuns.history, p.backOff = nil, nil, backOff{}
	within := func(needed bool, d time.Duration) {
		if needed && (wait == 0 || d < wait) {
			wait = max(d, firstRetry)
		}
	}
	interval, sincePublished := p.connection.interval, in.Now.Sub(p.last.at)
	surroundings, _ := fingerprints(&in)
	within(awaits.Activation && sincePublished < interval, max(sincePublished/2, firstActivationCheck))
	within(awaits.Recreate, interval)
	within(awaits.Withdrawal, p.dryRuns.withdrawal.retryAt.Sub(in.Now))
	within(awaits.Change, p.dryRuns.since.Add(recheckAfter).Sub(in.Now))
	within(awaits.Change && in.HoldDrift, p.drift.until().Sub(in.Now))
	within(awaits.Change && p.dryRuns.surroundings != surroundings, interval)
	if !in.HoldDrift {
		p.drift.cleanAt = in.Target.PubID
	}
	if !awaits.Change {
		p.dryRuns.outcomes, p.dryRuns.of = nil, ""
	}
	p.watches.update(p.target, func(w *watch) { w.waiting, w.holdUp = awaits.Change, notHeldUp })
	return wait
}

// retry reports a passing fault to the resources that it holds up, and returns how long to wait.
func (p *pass) retry(ctx context.Context, fault error) time.Duration {
	log := ctrl.LoggerFrom(ctx)
	if errors.Is(fault, errCacheBehind) {
		return cacheCatchUp
	}
	p.backOff.failures++
	if errors.Is(fault, errMoved) || apierrors.IsConflict(fault) || apierrors.IsNotFound(fault) || ctx.Err() != nil {
		log.V(1).Info("Starting again", "because", fault.Error())
	} else {
		log.Error(fault, "Will retry")
		p.watches.setHoldUp(p.target, backingOff)
		var involved []string
		if failed, ok := errors.AsType[*jobError](fault); ok {
			involved = failed.resources
		}
		if err := p.markBusy(ctx, finding.Retrying, "Will retry: "+fault.Error(), involved); err != nil {
			log.Error(err, "Reporting a fault")
		}
	}
	return doubling(p.backOff.failures, firstRetry, longestRetry)
}
