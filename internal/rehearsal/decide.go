package rehearsal

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"tidegate.dev/tidegate/internal/catalog"
	"tidegate.dev/tidegate/internal/plan"
	"tidegate.dev/tidegate/internal/plan/finding"
	"tidegate.dev/tidegate/internal/plan/ledger"
	"tidegate.dev/tidegate/internal/resource"
)

// decide answers what plan.Decide asks for until it has reports.
func (r *rehearsal) decide(ctx context.Context, t *target) (plan.Decision, error) {
	if t.obstacle != nil {
		return t.refuse(), nil
	}
	in := r.input(t)
	// Decide asks for no history when it is offline, but the operator's plan may rest on it.
	needsHistory := slices.ContainsFunc(in.Resources, restsOnHistory)
	for ctx.Err() == nil {
		if needsHistory {
			var err error
			if in.History, err = r.history(ctx, t.name); err != nil {
				return plan.Decision{}, err
			}
		}
		decision, err := plan.Decide(in)
		if err != nil {
			return decision, err
		}
		needsHistory = decision.NeedsHistory
		job := decision.DryRun
		if job == nil && in.Offline && r.isUnchecked(decision.Publish) {
			job, r.Predicted = &decision.Publish.Job, slices.Compact(append(r.Predicted, t.name))
		}
		if job != nil {
			err = r.dryRun(ctx, t, job)
		}
		if err != nil || (job == nil && !needsHistory) {
			return decision, err
		}
	}
	return plan.Decision{}, ctx.Err()
}

func (t *target) refuse() (decision plan.Decision) {
	for _, res := range t.resources {
		report := plan.Refuse(res.input, t.obstacle.Reason, t.obstacle.Message)
		if res.input.Mode == ledger.Revert && t.obstacle.Reason == finding.TargetNotFound {
			report = plan.Report{Name: res.input.Name, Released: true}
		}
		decision.Reports = append(decision.Reports, report)
	}
	return decision
}

func (r *rehearsal) input(t *target) plan.Input {
	in := plan.Input{
		Target: r.Final[t.name], Related: r.specs(t.related), Grants: r.grants, Resources: t.inputs(), Outcomes: r.outcomes,
		Neighbours: plan.Neighbours{Arriving: map[plan.SourceField]string{}, Unsettled: map[string]string{}},
		// A draft that raises a counter hides every further need for a backfill of that table, so there the prediction decides.
		Offline: r.DryRun == nil || r.backfilled[t.name] || slices.ContainsFunc(t.related, func(name string) bool { return r.backfilled[name] }),
	}
	for _, other := range r.targets {
		for _, res := range other.resources {
			switch {
			case other != t && other.name == t.name && other.specType == t.specType:
				foreign := res.input
				foreign.Name += " in namespace " + other.namespace
				in.Foreign = append(in.Foreign, foreign)
			case other.namespace == t.namespace && other.specType == catalog.TypeCollection && in.Related[other.name] != nil:
				meetSource(&in.Neighbours, other.name, res)
			}
		}
	}
	return in
}

func meetSource(neighbours *plan.Neighbours, collection string, res *Resource) {
	ready, mode := res.Report.Ready.Reason, res.input.Mode
	if (mode == ledger.Apply || mode == ledger.Revert) && !ready.True() && !res.Report.Released {
		neighbours.Unsettled[collection] = res.input.Name
	}
	if mode == ledger.Apply && ready == finding.AwaitingApproval {
		for _, field := range resource.Defines(res.Object) {
			neighbours.Arriving[field] = res.input.Name
		}
	}
}

// restsOnHistory reports whether a resource may meet a column that was left behind, or bear an approval that was used before.
func restsOnHistory(res plan.Resource) bool {
	return res.Backfill != nil || res.Approval != res.Asked || slices.ContainsFunc(res.Claims, catalog.Claim.IsDDL)
}

// history is Estuary's, up to the spec that was read, and then the rehearsal's own.
func (r *rehearsal) history(ctx context.Context, name string) ([]catalog.Revision, error) {
	if r.past[name] == nil {
		past, err := r.Catalog.History(ctx, name)
		if err != nil {
			return nil, err
		}
		live := r.Live[name]
		if r.past[name] = slices.DeleteFunc(past, func(revision catalog.Revision) bool { return revision.PubID > live.PubID }); len(r.past[name]) == 0 {
			r.past[name] = []catalog.Revision{{PubID: firstID, Model: live.Model}}
		}
	}
	return slices.Concat(r.past[name], r.madeUp[name]), nil
}

// isUnchecked reports whether Estuary has yet to see a publication that it should. Withdrawing a flag is not worth a build.
func (r *rehearsal) isUnchecked(p *plan.Publication) bool {
	if r.DryRun == nil || p == nil || len(p.Changes)+len(p.Effects) == 0 {
		return false
	}
	_, checked := r.outcomes[p.Digest]
	return !checked
}

// dryRun sends a job with the earlier publications that it builds on, all against the ids that are really live.
func (r *rehearsal) dryRun(ctx context.Context, t *target, job *plan.Job) error {
	models := map[string][]byte{}
	for _, spec := range job.Specs {
		models[spec.Name()] = spec.Model()
	}
	r.addEarlier(models)
	var specs []catalog.Staged
	for _, name := range slices.Sorted(maps.Keys(models)) {
		staged, err := catalog.Stage(r.Live[name], models[name])
		if err != nil {
			return err
		}
		specs = append(specs, staged)
	}
	outcome, err := r.DryRun(ctx, t.name, specs)
	switch {
	case err != nil:
		return fmt.Errorf("the dry run of %s: %w", t.name, err)
	case outcome.Result == catalog.LostRace:
		return fmt.Errorf("somebody published %s, or a spec that it depends on, during its dry run; run this again", t.name)
	case outcome.Result == catalog.Faulted:
		return fmt.Errorf("the dry run of %s failed for a reason of Estuary's own; run this again. Estuary says: %s", t.name, outcome.Errors[0].Detail)
	}
	r.outcomes[job.Digest] = outcome
	return nil
}

// addEarlier adds the specs published so far that a draft's specs read or are read by, and theirs in turn.
func (r *rehearsal) addEarlier(models map[string][]byte) {
	for size := 0; size < len(models); {
		size = len(models)
		for collection, readers := range r.readers {
			for _, reader := range readers {
				if models[reader] != nil && models[collection] == nil && r.published[collection] {
					models[collection] = r.Final[collection].Model
				}
				if models[collection] != nil && models[reader] == nil && r.published[reader] {
					models[reader] = r.Final[reader].Model
				}
			}
		}
	}
}
