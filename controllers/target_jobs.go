package controllers

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	ctrl "sigs.k8s.io/controller-runtime"

	"tidegate.dev/tidegate/api/v1alpha1"
	"tidegate.dev/tidegate/internal/catalog"
	"tidegate.dev/tidegate/internal/plan"
	"tidegate.dev/tidegate/internal/plan/finding"
	"tidegate.dev/tidegate/internal/publisher"
	"tidegate.dev/tidegate/internal/resource"
)

const (
	// A job is polled after half the time that it has taken so far, within these bounds.
	firstPoll, longestPoll = 100 * time.Millisecond, 5 * time.Second
	// slowJob is when resources that wait behind a job are told so. A quick one is not worth a write.
	slowJob = 2 * time.Second
	// longestYield is how long a materialization lets its sources go first.
	longestYield = 20 * time.Second
	// lostJob is when a job that is still queued is given up.
	lostJob = 30 * time.Minute

	// quietLostRaces is how many races in a row may be lost without a word in status.
	quietLostRaces = 3

	maxNamesInDetail = 20
)

// flight is a job under way.
type flight struct {
	*plan.Job
	handle    *publisher.Job
	session   *session
	startedAt time.Time

	// The rest is set for a publication only.
	publication *plan.Publication
	// alone is true if no earlier publication can still be queued against the same id.
	alone bool
	// editors is empty if nobody has edited the target, as when a dormant claim wakes.
	editors string
	unlock  func()
}

// jobError is a passing fault of a job, with the resources that it holds up.
type jobError struct {
	error
	resources []string
}

func (e *jobError) Unwrap() error { return e.error }

func (p *pass) startDryRun(ctx context.Context, in observation, job *plan.Job) (time.Duration, error) {
	if in.sourceAboutToChange && p.series == nil {
		if p.yieldUntil.IsZero() {
			p.yieldUntil = in.Now.Add(longestYield)
		}
		if wait := p.yieldUntil.Sub(in.Now); wait > 0 {
			return wait, nil
		}
	}
	return p.start(ctx, in, &flight{Job: job, unlock: func() {}})
}

// startPublication records its intent in status first, so that whatever happens next, no claim goes live without an owner.
func (p *pass) startPublication(ctx context.Context, in observation, decision plan.Decision, readAt uint64) (time.Duration, error) {
	f := &flight{Job: &decision.Publish.Job, publication: decision.Publish}
	if acquired, err := p.lock(ctx, f, in, readAt); err != nil {
		return 0, err
	} else if !acquired {
		p.failures++
		return backoff(p.failures, firstRetry, longestPoll), p.markBusy(ctx, finding.Publishing, "Waiting for another publication of this spec, or of a related one", f.Resources)
	}
	f.alone = !slices.ContainsFunc(in.Resources, func(r plan.Resource) bool { return r.Record.InFlight.IsOpen(in.Target.PubID, in.Settled) })
	if len(f.publication.Drift) > 0 && in.Target.PubID > p.cleanAt {
		f.editors = p.editors(ctx)
	}
	// Another attempt is no news: a resource stays Retrying until one succeeds.
	for i, report := range decision.Reports {
		if ready := resource.Condition(p.objects[i], v1alpha1.ConditionReady); ready.Reason == finding.Retrying && report.Ready.Reason == finding.Publishing && p.failures > 0 {
			decision.Reports[i].Ready = ready
		}
	}
	if err := p.store(ctx, decision.Reports); err != nil {
		p.fail(f)
		return 0, err
	}
	p.settled = ""
	return p.start(ctx, in, f)
}

// lock takes the interlock. That forgets with a restart, so the records of related resources are checked too.
func (p *pass) lock(ctx context.Context, f *flight, in observation, readAt uint64) (acquired bool, err error) {
	materializations, shared := []string{p.target.Name}, false
	if p.target.Type == catalog.TypeCollection {
		materializations, shared = slices.Collect(maps.Keys(in.Related)), !f.publication.Backfills()
	}
	for _, name := range f.publication.Siblings {
		siblings, err := resourcesOn(ctx, p.Client, name)
		if err != nil || slices.ContainsFunc(siblings, func(r v1alpha1.Resource) bool {
			flight := r.State().InFlight
			return flight != nil && in.Now.Sub(flight.Since.Time) < longestQueue && (!shared || flight.Approval != "")
		}) {
			return false, err
		}
	}
	if !in.neighbourInFlight {
		f.unlock, acquired = p.interlock.acquire(materializations, shared, readAt)
	}
	return acquired, nil
}

func (p *pass) start(ctx context.Context, in observation, f *flight) (_ time.Duration, err error) {
	if f.session, f.startedAt = p.connection.session, p.Clock.Now(); p.series == nil {
		p.series = map[plan.Digest]time.Time{}
	}
	defer f.session.mayHaveDrafts.Store(true)
	request := publisher.Request{Specs: f.Specs, DryRun: f.publication == nil, Detail: p.detail(f)}
	if p.target.Type == catalog.TypeCollection {
		request.Readers = slices.Collect(maps.Values(in.Related))
	}
	f.handle, err = f.session.publisher.Start(ctx, request)
	if err != nil {
		f.alone = f.alone && !errors.Is(err, publisher.ErrMaybeSubmitted)
		p.fail(f)
		return 0, &jobError{err, f.Resources}
	}
	p.flight = f
	return firstPoll, nil
}

// detail is what Estuary's history says of a publication.
func (p *pass) detail(f *flight) string {
	detail := fmt.Sprintf("tidegate, namespace %s: %s", p.target.Connection.Namespace, strings.Join(f.Resources[:min(len(f.Resources), maxNamesInDetail)], ", "))
	if rest := len(f.Resources) - maxNamesInDetail; rest > 0 {
		detail += fmt.Sprintf(" and %d more", rest)
	}
	if f.publication != nil && f.publication.Note != "" {
		detail += " (" + f.publication.Note + ")"
	}
	return detail
}

// land polls the job under way. It returns zero once the pass can go on.
func (p *pass) land(ctx context.Context) (time.Duration, error) {
	f, elapsed := p.flight, p.Clock.Since(p.flight.startedAt)
	if p.connection == nil || p.connection.session != f.session || !p.connection.opened || elapsed > lostJob {
		f.handle.Abandon(ctx)
		f.alone = false
		p.fail(f)
		return 0, nil
	}
	outcome, err := f.handle.Poll(ctx)
	if err != nil {
		return 0, &jobError{err, f.Resources}
	}
	if outcome == nil {
		if elapsed > slowJob {
			err = p.markBusy(ctx, finding.Publishing, "Waiting for Estuary to build "+p.target.Name, nil)
		}
		return min(max(elapsed/2, firstPoll), longestPoll), err
	}
	return 0, p.conclude(ctx, f, *outcome)
}

func (p *pass) conclude(ctx context.Context, f *flight, outcome catalog.Outcome) error {
	f.session.mayHaveDrafts.Store(true)
	if f.publication == nil {
		publications.WithLabelValues(jobDryRun, string(outcome.Result)).Inc()
	} else {
		publications.WithLabelValues(jobPublish, string(outcome.Result)).Inc()
		ctrl.LoggerFrom(ctx).Info("A publication ended", "result", outcome.Result, "publication", outcome.PubID, "resources", len(f.Resources))
	}
	if f.publication != nil && outcome.Result == catalog.Succeeded {
		p.published(f, outcome.PubID)
		return nil
	}
	// A fault says nothing certain about the job, as when Estuary has lost track of it.
	f.alone = f.alone && outcome.Result != catalog.Faulted
	p.fail(f)
	switch outcome.Result {
	case catalog.LostRace:
		if p.lostRaces++; p.lostRaces > quietLostRaces {
			return &jobError{fmt.Errorf("others keep changing %s while tidegate publishes it", p.target.Name), f.Resources}
		}
		return errMoved
	case catalog.Faulted:
		return &jobError{fmt.Errorf("the job failed in Estuary: %s", outcome.Errors[0].Detail), f.Resources}
	}
	if slices.ContainsFunc(outcome.Errors, func(e catalog.BuildError) bool { return e.Cause == catalog.CausePermissionDenied }) {
		f.session.ForgetGrants()
	}
	if f.publication != nil && f.publication.Withdraws {
		refusals := p.withdrawal.refusals + 1
		p.withdrawal = refusedWithdrawal{f.Digest, refusals, p.Clock.Now().Add(backoff(refusals, p.connection.interval, recheckAfter))}
	}
	p.outcomes[f.Digest], p.series[f.Digest] = outcome, p.Clock.Now()
	return nil
}

// fail ends a flight that has not committed. If it was alone, none can any more.
func (p *pass) fail(f *flight) {
	f.unlock()
	if p.flight = nil; f.alone {
		p.settled = f.Specs[0].ExpectPubID()
	}
}

func (p *pass) published(f *flight, id catalog.ID) {
	f.unlock()
	p.flight, p.failures, p.lostRaces, p.cleanAt, p.publishedAt = nil, 0, 0, id, p.Clock.Now()
	p.receipt, p.withdrawal = &plan.Receipt{PubID: id, Changes: f.publication.Changes}, refusedWithdrawal{}
	p.bystanders, p.publishers = f.publication.Untouched, f.Resources
	p.watches.wakeWatchers(p.target)
	if len(f.publication.Drift) == 0 {
		return
	}
	eventType, cause := corev1.EventTypeNormal, "now that it can be published again"
	if f.editors != "" {
		eventType, cause = corev1.EventTypeWarning, fmt.Sprintf("after an edit of %s by %s", p.target.Name, f.editors)
		p.noteCorrection(p.publishedAt)
	}
	driftCorrections.Inc()
	for _, object := range p.named(slices.Collect(maps.Keys(f.publication.Drift))) {
		p.event(object, eventType, EventDriftCorrected, fmt.Sprintf("Put back %s, %s", strings.Join(f.publication.Drift[resource.Name(object)], ", "), cause))
	}
}

// editors names who published the target since it was last seen without drift.
func (p *pass) editors(ctx context.Context) string {
	const lookBack = 10
	history, err := p.connection.session.Client.History(ctx, p.target.Name, lookBack, false)
	if err != nil || len(history) == 0 {
		return "somebody whom Estuary's history would name"
	}
	var authors []string
	for i, revision := range history {
		if (p.cleanAt != "" && revision.PubID > p.cleanAt) || i == len(history)-1 {
			authors = append(authors, revision.Author)
		}
	}
	slices.Sort(authors)
	return strings.Join(slices.Compact(authors), " or ")
}
