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
	"tidegate.dev/tidegate/internal/history"
	"tidegate.dev/tidegate/internal/plan"
	"tidegate.dev/tidegate/internal/plan/finding"
	"tidegate.dev/tidegate/internal/planinput"
	"tidegate.dev/tidegate/internal/publisher"
	"tidegate.dev/tidegate/internal/resource"
)

const (
	// longestLockWait bounds the wait between two attempts to take the interlock.
	longestLockWait = 5 * time.Second
	// slowJob is when resources that wait behind a job are told so. A quick one is not worth a write.
	slowJob = 2 * time.Second
	// longestYield is how long a materialization lets its sources go first.
	longestYield = 20 * time.Second
	// lostJob is when a job that is still queued is given up.
	lostJob = 30 * time.Minute
	// quietLostRaces is how many races in a row may be lost before status says so.
	quietLostRaces = 3

	maxNamesInDetail = 20
)

// job is a dry run or a publication under way.
type job struct {
	*plan.Job
	handle    *publisher.Job
	session   *session
	startedAt time.Time

	// The rest is set for a publication only.
	publication *plan.Publication
	// alone is true if no other publication can still be queued against the same id.
	alone bool
	// editors is empty if nobody has edited the target, as when a dormant claim wakes.
	editors string
	unlock  func()
}

// jobError is a transient error of a job, with the resources that it holds up.
type jobError struct {
	error
	resources []string
	// slow is true if Estuary spent minutes on the job before it gave up.
	slow bool
}

func (e *jobError) Unwrap() error { return e.error }

func (p *pass) startDryRun(ctx context.Context, in observation, dryRun *plan.Job) (time.Duration, error) {
	if in.sourceAboutToChange && p.dryRuns.series == nil {
		if p.backOff.yieldUntil.IsZero() {
			p.backOff.yieldUntil = in.Now.Add(longestYield)
		}
		if wait := p.backOff.yieldUntil.Sub(in.Now); wait > 0 {
			return wait, nil
		}
	}
	return p.start(ctx, in, &job{Job: dryRun, unlock: func() {}})
}

// startPublication records its intent in status first, so that no claim can go live without an owner.
func (p *pass) startPublication(ctx context.Context, in observation, decision plan.Decision) (time.Duration, error) {
	j := &job{Job: &decision.Publish.Job, publication: decision.Publish}
	if err := p.lock(ctx, j, in); err != nil {
		return 0, err
	} else if j.unlock == nil {
		const message = "Waiting for another publication that affects this spec"
		p.backOff.failures++
		wait := jittered(p.backOff.failures, firstRetry, longestLockWait)
		return wait, p.markBusy(ctx, finding.Publishing, message, j.Resources)
	}
	isOpen := func(r plan.Resource) bool { return r.Record.InFlight.IsOpen(in.Target.PubID, in.Settled) }
	j.alone = !slices.ContainsFunc(in.Resources, isOpen)
	if len(j.publication.Drift) > 0 && in.Target.PubID > p.drift.cleanAt {
		j.editors = p.editors(ctx)
	}
	for i, report := range decision.Reports {
		fault, faulted := p.backOff.faults[report.Name]
		if faulted && report.Ready.Reason.Reconciling() && slices.Contains(j.Resources, report.Name) {
			decision.Reports[i].Ready = fault
		}
	}
	p.recordUntouched(j)
	if err := p.store(ctx, reportsBefore(decision)); err != nil {
		p.endUncommitted(j)
		return 0, err
	}
	p.last.settled = ""
	return p.start(ctx, in, j)
}

// lock sets j.unlock if it can take the interlock. A restart clears that, so it checks the records in status too.
func (p *pass) lock(ctx context.Context, j *job, in observation) error {
	materializations, shared := []string{p.target.Name}, false
	if p.target.Type == catalog.TypeCollection {
		materializations, shared = slices.Collect(maps.Keys(in.Related)), !j.publication.Backfills()
	}
	// A withdrawal waits for nothing: whatever runs beside it can only do less harm once the flag is off.
	if j.publication.Withdraws {
		j.unlock = p.interlock.force(materializations)
		return nil
	}
	siblings, err := resourcesOn(ctx, p.Client, j.publication.Siblings...)
	if err == nil && !in.neighbourInFlight && !slices.ContainsFunc(siblings, func(r v1alpha1.Resource) bool {
		flight := r.State().InFlight
		return flight != nil && in.Now.Sub(flight.Since.Time) < longestQueue && (!shared || flight.Approval != "")
	}) {
		j.unlock = p.interlock.acquire(materializations, shared, in.readAt)
	}
	return err
}

func (p *pass) start(ctx context.Context, in observation, j *job) (_ time.Duration, err error) {
	j.session, j.startedAt = p.connection.session, p.Clock.Now()
	if p.dryRuns.series == nil {
		p.dryRuns.series = map[plan.Digest]time.Time{}
	}
	defer j.session.mayHaveDrafts.Store(true)
	request := publisher.Request{Specs: j.Specs, DryRun: j.publication == nil, Detail: p.detail(j, in.Target)}
	if p.target.Type == catalog.TypeCollection {
		request.Readers = slices.Collect(maps.Values(in.Related))
	}
	j.handle, err = j.session.publisher.Start(ctx, request)
	if err != nil {
		j.alone = j.alone && !errors.Is(err, publisher.ErrMaybeSubmitted)
		p.endUncommitted(j)
		return 0, &jobError{error: err, resources: j.Resources}
	}
	p.job = j
	return j.session.publisher.PollDelay(0), nil
}

// detail is what Estuary's history says of a publication: who caused it, its markers, and then what it changes.
func (p *pass) detail(j *job, live *catalog.Spec) string {
	detail := p.detailPrefix() + strings.Join(j.Resources[:min(len(j.Resources), maxNamesInDetail)], ", ")
	if rest := len(j.Resources) - maxNamesInDetail; rest > 0 {
		detail += fmt.Sprintf(" and %d more", rest)
	}
	if j.publication == nil {
		return detail
	}
	if j.publication.Note != "" {
		detail += " (" + j.publication.Note + ")"
	}
	return strings.Join(append([]string{detail}, history.Summary(live, j.Specs[0].Model())...), "\n")
}

func (p *pass) detailPrefix() string {
	return "tidegate, namespace " + p.target.Connection.Namespace + ": "
}

// pollJob polls the job under way. It returns zero once the pass can go on.
func (p *pass) pollJob(ctx context.Context) (time.Duration, error) {
	j, elapsed := p.job, p.Clock.Since(p.job.startedAt)
	if p.connection == nil || p.connection.session != j.session || !p.connection.opened || elapsed > lostJob {
		p.abandonJob(ctx)
		return 0, nil
	}
	outcome, err := j.handle.Poll(ctx)
	switch {
	case err != nil:
		return 0, &jobError{error: err, resources: j.Resources}
	case outcome != nil:
		return 0, p.conclude(ctx, j, *outcome)
	case elapsed > slowJob:
		// A ready resource with a change in the job is ready no more, as when its claim has drifted.
		var outdated []string
		for _, object := range p.named(j.Resources) {
			if planinput.StandingOf(object) == planinput.Live {
				outdated = append(outdated, resource.Name(object))
			}
		}
		err = p.markBusy(ctx, finding.Publishing, "Waiting for Estuary to build "+p.target.Name, outdated)
	}
	return j.session.publisher.PollDelay(elapsed), err
}

func (p *pass) conclude(ctx context.Context, j *job, outcome catalog.Outcome) error {
	j.session.mayHaveDrafts.Store(true)
	if j.publication == nil {
		publications.WithLabelValues(jobDryRun, string(outcome.Result)).Inc()
	} else {
		publications.WithLabelValues(jobPublish, string(outcome.Result)).Inc()
		ctrl.LoggerFrom(ctx).Info("A publication ended",
			"result", outcome.Result, "publication", outcome.PubID, "resources", len(j.Resources))
	}
	if j.publication != nil && outcome.Result == catalog.Succeeded {
		p.endCommitted(j, outcome.PubID)
		return nil
	}
	// A fault says nothing certain about the job, as when Estuary has lost track of it.
	j.alone = j.alone && outcome.Result != catalog.Faulted
	p.endUncommitted(j)
	switch outcome.Result {
	case catalog.LostRace:
		p.backOff.lostRaces++
		if p.backOff.lostRaces > quietLostRaces {
			err := fmt.Errorf("others keep changing %s while tidegate publishes it", p.target.Name)
			return &jobError{error: err, resources: j.Resources}
		}
		return errMoved
	case catalog.Faulted:
		err := fmt.Errorf("the job failed in Estuary: %s", outcome.Errors[0].Detail)
		return &jobError{error: err, resources: j.Resources, slow: outcome.IsSlowFault()}
	}
	if isDenied(outcome) {
		j.session.ForgetGrants()
	}
	if w := &p.dryRuns.withdrawal; j.publication != nil && j.publication.Withdraws {
		w.digest, w.rejections = j.Digest, w.rejections+1
		w.retryAt = p.Clock.Now().Add(doubling(w.rejections, p.connection.interval, recheckAfter))
	}
	p.dryRuns.outcomes[j.Digest], p.dryRuns.series[j.Digest] = outcome, p.Clock.Now()
	return nil
}

// abandonJob stops following the job under way. A publication may still commit, which its record in status allows for.
func (p *pass) abandonJob(ctx context.Context) {
	p.job.handle.Abandon(ctx)
	p.job.alone = false
	p.endUncommitted(p.job)
}

// endUncommitted ends a job that has not committed. If it was alone, no publication against its id can commit any more.
func (p *pass) endUncommitted(j *job) {
	j.unlock()
	p.job = nil
	if j.alone {
		p.last.settled = j.Specs[0].ExpectPubID()
	}
}

func (p *pass) endCommitted(j *job, id catalog.ID) {
	j.unlock()
	p.job, p.backOff, p.drift.cleanAt, p.dryRuns.withdrawal.rejections = nil, backOff{}, id, 0
	p.last.receipt, p.last.at = plan.Receipt{PubID: id, Changes: j.publication.Changes}, p.Clock.Now()
	p.last.replaced, p.last.resources = j.Specs[0].ExpectPubID(), j.Resources
	p.watches.wakeWatchers(p.target)
	p.announceCompleted(j.publication.Completed)
	drift := j.publication.Drift
	if len(drift) == 0 {
		return
	}
	eventType, cause := corev1.EventTypeNormal, "now that it can be published again"
	if j.editors != "" {
		eventType, cause = corev1.EventTypeWarning, fmt.Sprintf("after an edit of %s by %s", p.target.Name, j.editors)
		p.drift.noteCorrection(p.last.at)
	}
	driftCorrections.Inc()
	for _, object := range p.named(slices.Collect(maps.Keys(drift))) {
		note := fmt.Sprintf("Put back %s, %s", strings.Join(drift[resource.Name(object)], ", "), cause)
		p.event(object, eventType, EventDriftCorrected, note)
	}
}

// editors names who published the target since it was last seen without drift.
func (p *pass) editors(ctx context.Context) string {
	const lookBack = 10
	history, err := p.connection.session.Client.History(ctx, p.target.Name, lookBack, false)
	if err != nil || len(history) == 0 {
		return "an unknown author"
	}
	var authors []string
	for i, revision := range history {
		if (p.drift.cleanAt != "" && revision.PubID > p.drift.cleanAt) || i == len(history)-1 {
			authors = append(authors, revision.Author)
		}
	}
	slices.Sort(authors)
	return strings.Join(slices.Compact(authors), " or ")
}
