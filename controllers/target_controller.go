package controllers

import (
	"context"
	"errors"
	"time"

	ctrl "sigs.k8s.io/controller-runtime"

	"tidegate.dev/tidegate/api/v1alpha1"
	"tidegate.dev/tidegate/internal/catalog"
	"tidegate.dev/tidegate/internal/plan"
)

// TargetReconciler brings one target in line with its resources. It takes one step at a time, and never waits for a job.
type TargetReconciler struct {
	Options
	connections *connections
	watches     *Watches
	interlock   *interlock
	memories    syncMap[Target, memory]
}

// pass is one call of Reconcile.
type pass struct {
	*TargetReconciler
	*memory
	target Target
	// connection is nil if there is none, or none has been checked yet.
	connection *connection
	// objects are the target's resources, in the order of plan.Input.Resources.
	objects []v1alpha1.Resource
}

// Reconcile returns no error: it reports a fault in status, and picks its own time to try again.
func (r *TargetReconciler) Reconcile(ctx context.Context, target Target) (ctrl.Result, error) {
	log := ctrl.LoggerFrom(ctx).WithValues("target", target.Name, "connection", target.Connection.String())
	ctx = ctrl.LoggerInto(ctx, log)
	if wait := r.watches.untilQuiet(target, r.Clock.Now(), r.BatchWindow); wait > 0 {
		return ctrl.Result{RequeueAfter: wait}, nil
	}
	if r.memories.load(target) == nil {
		r.memories.store(target, &memory{})
	}
	p := &pass{TargetReconciler: r, memory: r.memories.load(target), target: target, connection: r.connections.load(target.Connection)}
	wait, err := p.run(ctx)
	if err != nil {
		wait = p.retry(ctx, err)
	}
	return ctrl.Result{RequeueAfter: wait}, nil
}

// run returns how long to wait for the next pass, or zero to wait for an event.
func (p *pass) run(ctx context.Context) (time.Duration, error) {
	if err := p.gather(ctx); err != nil {
		return 0, err
	}
	if p.flight != nil {
		if wait, err := p.land(ctx); err != nil || wait > 0 {
			return wait, err
		}
	}
	if len(p.objects) == 0 {
		p.watches.forget(p.target)
		p.memories.delete(p.target)
		return 0, nil
	}

	readAt := p.interlock.now()
	input, err := p.observe(ctx)
	if obstacle, ok := errors.AsType[*obstacle](err); ok {
		return obstacle.recheck, p.refuse(ctx, obstacle)
	} else if err != nil {
		return 0, err
	}
	decision, err := p.decide(ctx, input)
	switch {
	case err != nil:
		return 0, err
	case decision.DryRun != nil:
		return p.startDryRun(ctx, input, decision.DryRun)
	case decision.Publish != nil:
		return p.startPublication(ctx, input, decision, readAt)
	}
	if err := p.store(ctx, decision.Reports); err != nil {
		return 0, err
	}
	return p.rest(input, decision.Reports), nil
}

// decide fetches the history if it is asked for, and lets no publication rest on an old dry run.
func (p *pass) decide(ctx context.Context, input observation) (plan.Decision, error) {
	for {
		decision, err := plan.Decide(input.Input)
		switch {
		case err != nil:
			return decision, err
		case decision.NeedsHistory:
			if input.History, err = p.readHistory(ctx, input.Target); err != nil {
				return decision, err
			}
		case decision.Publish == nil || !p.forgetOld(decision.Publish.DryRuns, input.Now):
			return decision, nil
		}
	}
}

func (p *pass) readHistory(ctx context.Context, target *catalog.Spec) ([]catalog.Revision, error) {
	history, err := p.connection.session.History(ctx, target.Name)
	if err != nil {
		return nil, err
	}
	if last := len(history) - 1; last >= 0 && history[last].PubID > target.PubID {
		return nil, errMoved
	}
	p.history = history
	return history, nil
}
