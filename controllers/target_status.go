package controllers

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"

	"tidegate.dev/tidegate/api/v1alpha1"
	"tidegate.dev/tidegate/internal/catalog/connector"
	"tidegate.dev/tidegate/internal/plan"
	"tidegate.dev/tidegate/internal/plan/finding"
	"tidegate.dev/tidegate/internal/plan/ledger"
	"tidegate.dev/tidegate/internal/planinput"
	"tidegate.dev/tidegate/internal/resource"
)

// store writes every report. Deleted resources go last, once whoever takes over their claims has recorded that.
func (p *pass) store(ctx context.Context, reports []plan.Report) error {
	for _, last := range []bool{false, true} {
		for i, report := range reports {
			if handsOver(p.objects[i], report) != last {
				continue
			}
			if err := p.storeOne(ctx, i, report); err != nil {
				return err
			}
		}
	}
	return nil
}

// handsOver reports whether a report makes its resource forget a claim.
func handsOver(object v1alpha1.Resource, report plan.Report) bool {
	return report.Released || report.Record.Forgets(resource.Applied(object).Record)
}

func (p *pass) storeOne(ctx context.Context, i int, report plan.Report) (err error) {
	if report.Released {
		if _, err = p.setFinalizer(ctx, p.objects[i], false); err == nil {
			p.event(p.objects[i], corev1.EventTypeNormal, EventReleased, "Nothing of it is left to undo in "+p.target.Name)
		}
		return client.IgnoreNotFound(err)
	}
	// The finalizer comes before the record that needs it, and goes after.
	needed, deleted := resource.HasCleanUp(p.objects[i], report.Record), p.objects[i].GetDeletionTimestamp() != nil
	if needed && !deleted {
		if p.objects[i], err = p.setFinalizer(ctx, p.objects[i], true); err != nil {
			return err
		}
	}
	if err = p.writeStatus(ctx, i, report); err == nil && !needed {
		p.objects[i], err = p.setFinalizer(ctx, p.objects[i], false)
	}
	return err
}

func (p *pass) writeStatus(ctx context.Context, i int, report plan.Report) error {
	before := p.objects[i]
	after := before.DeepCopyObject().(v1alpha1.Resource)
	if resource.Store(after, report, p.Clock.Now()); equality.Semantic.DeepEqual(before, after) {
		return nil
	}
	if err := p.Client.Status().Update(ctx, after); isTooLarge(err) && report.Record.InFlight == nil {
		// Nothing of it is being published, so its neighbours need not wait.
		p.event(before, corev1.EventTypeWarning, string(finding.InvalidSpec), "It is too large to be given a status; split it into several resources")
		return nil
	} else if err != nil {
		return fmt.Errorf("writing the status of %s: %w", resource.Name(after), err)
	}
	p.objects[i] = after
	p.written[after.GetUID()] = after.GetResourceVersion()
	for _, condition := range []string{v1alpha1.ConditionReady, v1alpha1.ConditionEffective} {
		if now := resource.Condition(after, condition); now.Reason != "" && now != resource.Condition(before, condition) {
			p.announce(after, now)
		}
	}
	return nil
}

// isTooLarge also knows etcd's refusals, which reach us as internal errors.
func isTooLarge(err error) bool {
	return apierrors.IsRequestEntityTooLargeError(err) ||
		(err != nil && (strings.Contains(err.Error(), "request is too large") || strings.Contains(err.Error(), "larger than max")))
}

// setFinalizer patches, since an update would make tidegate an owner of the spec's fields.
func (p *pass) setFinalizer(ctx context.Context, object v1alpha1.Resource, wanted bool) (v1alpha1.Resource, error) {
	if controllerutil.ContainsFinalizer(object, v1alpha1.Finalizer) == wanted {
		return object, nil
	}
	patched := object.DeepCopyObject().(v1alpha1.Resource)
	if !controllerutil.RemoveFinalizer(patched, v1alpha1.Finalizer) {
		controllerutil.AddFinalizer(patched, v1alpha1.Finalizer)
	}
	if err := p.Client.Patch(ctx, patched, client.MergeFromWithOptions(object, client.MergeFromWithOptimisticLock{})); err != nil {
		return object, fmt.Errorf("setting the finalizers of %s: %w", resource.Name(object), err)
	}
	p.written[patched.GetUID()] = patched.GetResourceVersion()
	return patched, nil
}

// markBusy gives a reason to the resources that are involved in a job or have no verdict. The others keep theirs.
func (p *pass) markBusy(ctx context.Context, reason finding.Reason, message string, involved []string) error {
	for i, object := range p.objects {
		applied := resource.Applied(object)
		if finished(applied) || (planinput.StandingOf(object) != planinput.Imminent && !slices.Contains(involved, applied.Name)) {
			continue
		}
		// The first message for a reason stays, so that further attempts cause no write.
		busy, faulted := p.backOff.faults[applied.Name]
		if !faulted {
			busy = finding.Condition{Reason: reason, Message: message}
		}
		if busy.Reason == finding.Retrying {
			p.backOff.noteFault(applied.Name, busy)
		}
		if resource.Ready(object) != busy.Reason {
			if err := p.storeOne(ctx, i, plan.Refuse(applied, busy.Reason, busy.Message)); err != nil {
				return err
			}
		}
	}
	return nil
}

// finished reports whether a Backfill has run. Nothing that happens later changes its verdict.
func finished(r plan.Resource) bool {
	return r.Record.Progress != nil && r.Record.Progress.Phase == ledger.Done
}

// refuse tells every resource of an obstacle.
func (p *pass) refuse(ctx context.Context, o *obstacle) (err error) {
	p.dryRuns.series, p.backOff = nil, backOff{}
	if o.Obstacle == nil {
		return nil
	}
	p.watches.setHoldUp(p.target, blocked)
	for i, object := range p.objects {
		switch applied := resource.Applied(object); {
		case finished(applied):
		case !o.passing && applied.Mode == ledger.Revert:
			err = p.abandon(ctx, object, o.Cause)
		default:
			err = p.storeOne(ctx, i, plan.Refuse(applied, o.Reason, o.Error()))
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// abandon removes the finalizer of a deleted resource without its clean-up, and says what stays in Estuary.
func (p *pass) abandon(ctx context.Context, object v1alpha1.Resource, why string) error {
	if _, err := p.setFinalizer(ctx, object, false); err != nil {
		return client.IgnoreNotFound(err)
	}
	if left := leftBehind(resource.Applied(object).Record); len(left) > 0 {
		note := fmt.Sprintf("%s, so these were not reverted in %s: %s. Undo them in Estuary if they should go", why, p.target.Name, strings.Join(left, ", "))
		p.event(object, corev1.EventTypeWarning, EventLeftBehind, note)
		// A namespace that is being deleted takes no events.
		ctrl.LoggerFrom(ctx).Info("Removed a finalizer without a clean-up", "resource", resource.Name(object), "note", note)
	}
	return nil
}

func leftBehind(record ledger.Record) []string {
	var left []string
	if record.Progress.HoldsFlag() {
		left = append(left, "the feature flag "+connector.FlagAlwaysDrop)
	}
	for _, key := range slices.Sorted(maps.Keys(record.Parts)) {
		for _, held := range record.Parts[key].Claims {
			if held.Value != "" {
				left = append(left, strings.TrimSuffix(held.Describe(held.Value)+" in "+key, " in "))
			}
		}
	}
	return slices.Compact(left)
}
