package controllers

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/util/resourceversion"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"

	"tidegate.dev/tidegate/api/v1alpha1"
	"tidegate.dev/tidegate/internal/catalog"
	"tidegate.dev/tidegate/internal/plan"
	"tidegate.dev/tidegate/internal/plan/finding"
	"tidegate.dev/tidegate/internal/plan/ledger"
	"tidegate.dev/tidegate/internal/resource"
	"tidegate.dev/tidegate/internal/source"
)

// longestQueue is how long a publication that was lost track of keeps those of related targets waiting.
const longestQueue = 10 * time.Minute

// observation is the input to planning, and what else was seen on the way.
type observation struct {
	plan.Input
	// neighbourInFlight is true if a related spec has a publication that may still commit.
	neighbourInFlight bool
	// sourceAboutToChange is true if a publication of a source is about to make any dry run of the target stale.
	sourceAboutToChange bool
}

// obstacle stops a target before it can be planned.
type obstacle struct {
	finding.Condition
	// cause is Message without its advice. It is set if deleted resources should give up their clean-up.
	cause   string
	recheck time.Duration
}

func (o *obstacle) Error() string { return o.Message }

func newObstacle(reason finding.Reason, cause, advice string) *obstacle {
	return &obstacle{Condition: finding.Condition{Reason: reason, Message: cause + "; " + advice}, cause: cause}
}

// gather finds the target's resources, and lets go of the deleted ones that have nothing to do in Estuary.
func (p *pass) gather(ctx context.Context) error {
	all, err := resourcesOn(ctx, p.Client, p.target.Name)
	if err != nil {
		return err
	}
	all = slices.DeleteFunc(all, func(r v1alpha1.Resource) bool { return TargetOf(r) != p.target })
	for _, object := range all {
		if order, err := resourceversion.CompareResourceVersion(object.GetResourceVersion(), p.written[object.GetUID()]); err == nil && order < 0 {
			return errCacheBehind
		}
	}
	p.written = nil
	for _, object := range all {
		switch applied := resource.Applied(object); {
		case object.GetDeletionTimestamp() == nil:
			p.objects = append(p.objects, object)
		case !controllerutil.ContainsFinalizer(object, v1alpha1.Finalizer):
		case !resource.HasCleanUp(object, applied.Record):
			_, err = p.setFinalizer(ctx, object, false)
		case applied.Mode != ledger.Revert:
			err = p.abandon(ctx, object, "The resource was suspended, or a dry run")
		default:
			p.objects = append(p.objects, object)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// observe reads all that planning needs. Its error may be an obstacle.
func (p *pass) observe(ctx context.Context) (observation, error) {
	in := observation{Input: plan.Input{Now: p.Clock.Now()}}
	if err := p.checkAccess(ctx); err != nil {
		return in, err
	}
	for _, object := range p.objects {
		in.Resources = append(in.Resources, resource.ToPlan(object))
	}
	view, err := source.Read(ctx, p.connection.session, []string{p.target.Name}, p.watches.namesOf(p.target),
		func(task *catalog.Spec) []string { return plan.Sources(task, in.Resources) })
	if err != nil {
		return in, err
	}
	// Watching starts before the neighbours are listed, so that no change of theirs falls between.
	p.watches.watch(p.target, view.Stamps(p.target.Name))
	const rename = "create the resource again with the right name"
	switch {
	case !view.Grants.CanEdit(p.target.Name):
		return in, p.denied()
	case view.Specs[p.target.Name] == nil:
		return in, newObstacle(finding.TargetNotFound, fmt.Sprintf("Estuary has no %s %s", p.target.Type, p.target.Name), "create it there, or "+rename)
	case view.Specs[p.target.Name].Type != p.target.Type:
		return in, newObstacle(finding.TargetNotFound, fmt.Sprintf("%s is a %s, not a %s", p.target.Name, view.Specs[p.target.Name].Type, p.target.Type), rename)
	}
	in.Target, in.Related, in.Grants = view.Specs[p.target.Name], view.RelatedSpecs(p.target.Name), view.Grants
	p.recall(&in.Input)
	p.checkBystanders(in.Input)
	return in, p.meetNeighbours(ctx, &in)
}

func (p *pass) checkAccess(ctx context.Context) error {
	name := p.target.Connection.Name
	switch c := p.connection; {
	case c == nil:
		err := p.Client.Get(ctx, p.target.Connection, &v1alpha1.EstuaryConnection{})
		if apierrors.IsNotFound(err) {
			return newObstacle(finding.ConnectionNotReady, "This namespace has no EstuaryConnection "+name, "create it")
		} else if err != nil {
			return err
		}
		// Its first check wakes this target. Until then there is nothing to say.
		return &obstacle{}
	case !c.opened:
		notReady := newObstacle(finding.ConnectionNotReady, fmt.Sprintf("EstuaryConnection %s is not ready (%s)", name, c.ready.Reason), c.ready.Message)
		if !c.gone {
			notReady.cause = ""
		}
		return notReady
	case !resource.Allows(c.prefixes, p.target.Name):
		p.watches.watch(p.target, nil)
		return newObstacle(finding.PermissionDenied, fmt.Sprintf("EstuaryConnection %s may be used only for %s", name, strings.Join(c.prefixes, ", ")),
			fmt.Sprintf("add a prefix of %s to its spec.prefixes", p.target.Name))
	}
	grants, err := p.connection.session.Grants(ctx, p.target.Name)
	if err == nil && !grants.CanEdit(p.target.Name) {
		return p.denied()
	}
	return err
}

func (p *pass) denied() *obstacle {
	denied := newObstacle(finding.PermissionDenied, fmt.Sprintf("The token of EstuaryConnection %s may not edit %s", p.target.Connection.Name, p.target.Name),
		"check the name, or grant it admin on a prefix of it")
	denied.recheck = p.connection.interval
	return denied
}

// meetNeighbours learns what other connections applied to the target, and what is under way on its sources or readers.
func (p *pass) meetNeighbours(ctx context.Context, in *observation) error {
	in.Neighbours = plan.Neighbours{
		Arriving: map[plan.SourceField]string{}, Unsettled: map[string]string{}, Changing: map[string]string{}, Recreating: map[string]string{},
	}
	for _, name := range append(slices.Sorted(maps.Keys(in.Related)), p.target.Name) {
		others, err := resourcesOn(ctx, p.Client, name)
		if err != nil {
			return err
		}
		for _, other := range others {
			if target := TargetOf(other); name != p.target.Name {
				p.meetRelated(in, other)
			} else if target != p.target && target.Type == p.target.Type {
				in.Foreign = append(in.Foreign, p.foreign(other))
			}
		}
	}
	return nil
}

func (p *pass) foreign(other v1alpha1.Resource) plan.Resource {
	foreign := resource.ToPlan(other)
	foreign.Name = p.nameOf(other)
	if reason := resource.Ready(other); reason == finding.ConnectionNotReady || reason == finding.PermissionDenied {
		foreign.Mode = ledger.Suspend
	}
	return foreign
}

func (p *pass) nameOf(other v1alpha1.Resource) string {
	if other.GetNamespace() == p.target.Connection.Namespace {
		return resource.Name(other)
	}
	return resource.Name(other) + " in namespace " + other.GetNamespace()
}

func (p *pass) meetRelated(in *observation, other v1alpha1.Resource) {
	name, applied := other.Target(), resource.Applied(other)
	if applied.Record.Progress.HoldsFlag() {
		in.Recreating[name] = p.nameOf(other)
	}
	if flight := applied.Record.InFlight; flight.IsOpen(in.Related[name].PubID, "") && in.Now.Sub(flight.Since) < longestQueue {
		in.neighbourInFlight = true
	}
	// A manifest that another namespace has not applied holds nobody up.
	if other.GetNamespace() != p.target.Connection.Namespace || applied.Mode == ledger.Suspend || applied.Mode == ledger.Preview {
		return
	}
	ready := resource.Ready(other)
	if resource.TargetType(other) == catalog.TypeCollection && !ready.True() {
		in.Unsettled[name] = applied.Name
	}
	imminent := ready == "" || ready == finding.Publishing || (ready == finding.ConnectionNotReady && TargetOf(other).Connection == p.target.Connection)
	if onItsWay := imminent || ready == finding.Retrying || ready == finding.AwaitingApproval; !onItsWay {
		return
	}
	if _, isBackfill := other.(*v1alpha1.Backfill); resource.TargetType(other) == catalog.TypeMaterialization && !isBackfill {
		in.Changing[name] = applied.Name
	} else if !isBackfill && applied.Mode == ledger.Apply {
		in.sourceAboutToChange = in.sourceAboutToChange || imminent
		for _, field := range resource.Defines(other) {
			in.Arriving[field] = applied.Name
		}
	}
}

func (p *pass) checkBystanders(in plan.Input) {
	if len(p.bystanders) == 0 {
		return
	}
	specs := maps.Clone(in.Related)
	specs[in.Target.Name] = in.Target
	surprises, unknown := plan.Surprises(p.receipt.PubID, p.bystanders, specs)
	if p.bystanders = unknown; len(surprises) == 0 {
		return
	}
	for _, object := range p.named(p.publishers) {
		p.event(object, corev1.EventTypeWarning, EventUnexpectedBackfill, fmt.Sprintf(
			"Although no plan said so, %s. The history of that spec in Estuary says why", strings.Join(surprises, ", and ")))
	}
}

func (p *pass) named(names []string) []v1alpha1.Resource {
	return slices.DeleteFunc(slices.Clone(p.objects), func(r v1alpha1.Resource) bool { return !slices.Contains(names, resource.Name(r)) })
}
