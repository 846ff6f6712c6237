// Package rehearsal plays out what the operator would do with some manifests, and publishes nothing.
// It calls plan.Decide as the operator does, and takes each publication to have happened, until none is left.
package rehearsal

import (
	"context"
	"fmt"
	"slices"

	"tidegate.dev/tidegate/api/v1alpha1"
	"tidegate.dev/tidegate/internal/catalog"
	"tidegate.dev/tidegate/internal/manifest"
	"tidegate.dev/tidegate/internal/plan"
	"tidegate.dev/tidegate/internal/plan/effect"
	"tidegate.dev/tidegate/internal/plan/ledger"
	"tidegate.dev/tidegate/internal/source"
)

// Input is what to rehearse.
type Input struct {
	Catalog   source.Catalog
	Manifests []manifest.Document
	// Connections are those among the manifests. Any other is taken to allow every target.
	Connections []*v1alpha1.EstuaryConnection
	// Base holds the manifests before the change. It is nil if those are not known.
	Base []manifest.Document
	// DryRun has Estuary build a draft for a target. If it is nil, predictions stand in.
	DryRun func(ctx context.Context, target string, specs []catalog.Staged) (catalog.Outcome, error)
}

// Result is the state in which the operator comes to rest, if every approval that it asks for is given.
type Result struct {
	// Live holds the specs that were read, and Final the same specs at the end. The ids in Final are made up.
	Live, Final map[string]*catalog.Spec
	// Effects are by the name of the spec whose publications have them.
	Effects   map[string][]effect.Effect
	Resources []*Resource
	// Predicted names the targets for which a dry run could not look for backfills, because it had to hold an earlier one.
	Predicted []string
}

// Resource is one manifest, and what became of it.
type Resource struct {
	manifest.Document
	Change Change
	// Report is the last one. It is empty for a resource that is Orphaned, and for a Backfill that is Unchanged.
	Report    plan.Report
	Approvals []Approval
	// Publishes is true if some publication holds a change of its.
	Publishes bool

	input plan.Resource
	// supplied is true once the manifest's approval has been replaced, to see past a gate.
	supplied bool
}

// Approval is a plan id that a publication spends.
type Approval struct {
	ID string
	// Given is true if the manifest has it, and it has not been used before.
	Given   bool
	Effects []effect.Effect
}

// rehearsal is one call of Run.
type rehearsal struct {
	Input
	Result
	// view has the specs as they are by now.
	view    source.View
	targets []*target
	// resourcesOn has the resources of all targets, by catalog name.
	resourcesOn map[string][]*Resource
	// past is the history that was read, and madeUp what the rehearsal has added to it.
	past, madeUp map[string][]catalog.Revision
	outcomes     map[plan.Digest]catalog.Outcome
	// published and backfilled hold the names of specs.
	published, backfilled map[string]bool
	publications          int
}

// Run rehearses the manifests.
func Run(ctx context.Context, in Input) (*Result, error) {
	r := &rehearsal{
		Input:       in,
		Result:      Result{Effects: map[string][]effect.Effect{}},
		resourcesOn: map[string][]*Resource{},
		past:        map[string][]catalog.Revision{}, madeUp: map[string][]catalog.Revision{},
		outcomes: map[plan.Digest]catalog.Outcome{}, published: map[string]bool{}, backfilled: map[string]bool{},
	}
	r.gather()
	if err := r.read(ctx); err != nil {
		return nil, err
	}
	if err := r.adoptBase(); err != nil {
		return nil, err
	}
	// What needs no further approval goes first, as in the cluster, because a plan id depends on the backfills before it.
	if err := r.converge(ctx, false); err != nil {
		return nil, err
	}
	if slices.ContainsFunc(r.Resources, (*Resource).isGated) {
		if err := r.converge(ctx, true); err != nil {
			return nil, err
		}
	}
	return &r.Result, nil
}

// converge visits the targets until none publishes, since a publication can unblock any that is related.
func (r *rehearsal) converge(ctx context.Context, approving bool) error {
	for next, quiet := 0, 0; quiet < len(r.targets); next = (next + 1) % len(r.targets) {
		before := r.publications
		if err := r.runTarget(ctx, r.targets[next], approving); err != nil {
			return err
		}
		quiet++
		if r.publications > before {
			quiet = 1
		}
	}
	return nil
}

// runTarget takes a target's steps until it has none left.
func (r *rehearsal) runTarget(ctx context.Context, t *target, approving bool) error {
	// A Backfill takes the most: one step to ask, one to raise the counter and one to withdraw its flag.
	const stepsOfAResource = 4
	for range stepsOfAResource * (len(t.resources) + 1) {
		decision, err := r.decide(ctx, t)
		if err != nil {
			return err
		}
		for i, report := range decision.Reports {
			t.resources[i].Report, t.resources[i].input.Record = report, report.Record
		}
		if decision.Publish != nil {
			if err := r.publish(t, decision.Publish); err != nil {
				return err
			}
		} else if !approving || !t.approve() {
			return nil
		}
	}
	return fmt.Errorf("the plan for %s does not come to an end; please report this, with its manifests", t.Name)
}

func (res *Resource) isGated() bool {
	id := res.Report.PlanID
	return id != "" && (id != res.input.Approval || id == res.input.Record.SpentApproval) && res.input.Mode != ledger.Preview
}

// approve gives every approval that is asked for, and reports whether there was any.
func (t *target) approve() (asked bool) {
	for _, res := range t.resources {
		if res.isGated() {
			res.input.Approval, res.input.Asked, res.input.Record.SpentApproval = res.Report.PlanID, res.Report.PlanID, ""
			res.supplied, asked = true, true
		}
	}
	return asked
}

// notePublication records that the resource's last report came with a publication of its changes.
func (res *Resource) notePublication() {
	res.Publishes = true
	record, id := res.Report.Record, res.Report.PlanID
	raising := record.Progress != nil && record.Progress.Phase == ledger.Raising
	if raising || (record.InFlight != nil && record.InFlight.Approval != "") {
		res.Approvals = append(res.Approvals, Approval{ID: id, Given: !res.supplied, Effects: res.Report.Effects})
	}
}
