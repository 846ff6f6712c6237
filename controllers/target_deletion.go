package controllers

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"tidegate.dev/tidegate/api/v1alpha1"
	"tidegate.dev/tidegate/internal/catalog/connector"
	"tidegate.dev/tidegate/internal/plan"
	"tidegate.dev/tidegate/internal/plan/finding"
	"tidegate.dev/tidegate/internal/plan/ledger"
	"tidegate.dev/tidegate/internal/resource"
)

// finishDeletion removes the finalizer of a deleted resource that has nothing to do in Estuary, or may do nothing.
// It reports whether the target is finished with the resource.
func (p *pass) finishDeletion(ctx context.Context, object v1alpha1.Resource) (finished bool, err error) {
	if object.GetDeletionTimestamp() == nil {
		return false, nil
	}
	switch applied := resource.Applied(object); {
	case !hasFinalizer(object):
	case !resource.HasCleanUp(object, applied.Record):
		_, err = p.setFinalizer(ctx, object, false)
	case applied.Mode == ledger.Preview:
		err = p.abandon(ctx, object, "The resource was a dry run")
	case applied.Mode != ledger.Revert:
		err = p.abandon(ctx, object, "The resource was suspended")
	default:
		return false, nil
	}
	return true, err
}

// lacksFinalizer reports whether a resource could be deleted now without the clean-up that it needs.
func lacksFinalizer(r v1alpha1.Resource) bool {
	return r.GetDeletionTimestamp() == nil && !hasFinalizer(r) &&
		(r.Controls().DeletionPolicy == v1alpha1.DeletionRevert || holdsFlag(r))
}

// isCleaningUp reports whether a resource may still use a connection that is closing.
func isCleaningUp(r v1alpha1.Resource) bool { return r.GetDeletionTimestamp() != nil || holdsFlag(r) }

// toPlan is resource.ToPlan, except that under a closing connection nothing is published but clean-ups.
func (p *pass) toPlan(object v1alpha1.Resource) plan.Resource {
	r := resource.ToPlan(object)
	if !p.connection.isClosing() || object.GetDeletionTimestamp() != nil {
		return r
	}
	if r.Backfill == nil {
		r.Mode = ledger.Suspend
	} else if progress := r.Record.Progress; progress == nil || progress.Phase == ledger.Raising {
		r.Invalid = append(r.Invalid, finding.Violationf(finding.ConnectionNotReady, "", "%v", p.connectionNotReady()))
	} else {
		allowed := max(p.recreateCutOff().Sub(progress.StartedAt).Round(time.Second), time.Second)
		r.Backfill.Timeout = min(cmp.Or(r.Backfill.Timeout, allowed), allowed)
	}
	return r
}

// recreateCutOff is when a Recreate under a closing connection stops waiting, which leaves time to withdraw its flag.
func (p *pass) recreateCutOff() time.Time { return p.connection.closesAt.Add(-p.CleanupTimeout / 2) }

// whileClosing gives a resource that toPlan has stopped the true reason for that.
func (p *pass) whileClosing(object v1alpha1.Resource, report plan.Report) plan.Report {
	if !p.connection.isClosing() || object.GetDeletionTimestamp() != nil || report.Record.Progress != nil {
		return report
	}
	stopped := noVerdict(object, p.connectionNotReady().Condition())
	stopped.Record = report.Record
	return stopped
}

// abandon removes the finalizer of a deleted resource without its clean-up, and says what stays in Estuary.
func (p *pass) abandon(ctx context.Context, object v1alpha1.Resource, why string) error {
	if _, err := p.setFinalizer(ctx, object, false); err != nil {
		return client.IgnoreNotFound(err)
	}
	left := liveClaims(object)
	if len(left) > 0 {
		leftBehind.WithLabelValues(leftClaims).Inc()
	}
	if holdsFlag(object) {
		left = append(left, "the feature flag "+connector.FlagAlwaysDrop)
		leftBehind.WithLabelValues(leftDropFlag).Inc()
	}
	if len(left) > 0 {
		note := fmt.Sprintf("%s, so these were not reverted in %s: %s. Undo them in Estuary if you do not want them",
			why, p.target.Name, strings.Join(left, ", "))
		p.event(object, corev1.EventTypeWarning, EventLeftBehind, note)
		// A namespace that is being deleted takes no events.
		ctrl.LoggerFrom(ctx).Info("Skipped a clean-up", "resource", resource.Name(object), "note", note)
	}
	return nil
}

// announceOrphan says that a resource which is gone has left its claims live, as its deletion policy asks.
func (o *Options) announceOrphan(object v1alpha1.Resource) {
	left := liveClaims(object)
	if len(left) > 0 && object.Controls().DeletionPolicy != v1alpha1.DeletionRevert {
		o.event(object, corev1.EventTypeNormal, EventOrphaned, fmt.Sprintf(
			"Its deletionPolicy was Orphan, so these stay live in %s: %s. "+
				"To undo them, apply it again with deletionPolicy Revert, and delete it once it is Ready",
			object.Target(), strings.Join(left, ", ")))
	}
}

func liveClaims(object v1alpha1.Resource) (claims []string) {
	parts := resource.Applied(object).Record.Parts
	for _, key := range slices.Sorted(maps.Keys(parts)) {
		for _, held := range parts[key].Claims {
			if held.Value != "" {
				claims = append(claims, strings.TrimSuffix(held.Describe(held.Value)+" in "+key, " in "))
			}
		}
	}
	return slices.Compact(claims)
}
