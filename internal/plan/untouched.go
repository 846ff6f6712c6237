package plan

import (
	"fmt"

	"tidegate.dev/tidegate/internal/catalog"
	"tidegate.dev/tidegate/internal/plan/impact"
)

// UntouchedBinding is a binding that a publication is not meant to backfill or disable, as it was before.
type UntouchedBinding struct {
	Task, Binding string
	BuildID       catalog.ID
	Backfill      uint32
	// Expanded is true if the publication itself rebuilds the task. Otherwise Estuary does so later.
	Expanded bool
}

func (p planner) untouched(d impact.Draft) []UntouchedBinding {
	backfilled, stopped := map[*catalog.Binding]bool{}, map[*catalog.Materialization]bool{}
	for _, r := range d {
		for _, i := range r.Impacts {
			backfilled[i.Binding] = len(i.Triggers) > 0
			stopped[i.Task] = stopped[i.Task] || (len(i.Triggers) > 0 && i.Binding.Policy == catalog.PolicyDisableTask)
		}
	}
	var untouched []UntouchedBinding
	for _, t := range p.target.Tables() {
		if task, b := t.Task, t.Binding; !backfilled[b] && !stopped[task] && !b.Disabled {
			untouched = append(untouched, UntouchedBinding{task.Name, b.Key, task.BuildID, b.Backfill, p.target.Grants.CanEdit(task.Name)})
		}
	}
	return untouched
}

// Surprises says what Estuary did to untouched bindings all the same. It returns those whose task has yet to be rebuilt, to be asked about again.
func Surprises(publication catalog.ID, untouched []UntouchedBinding, specs map[string]*catalog.Spec) (surprises []string, unknown []UntouchedBinding) {
	tasks := map[string]*catalog.Materialization{}
	for _, was := range untouched {
		spec := specs[was.Task]
		if spec != nil && spec.BuildID == was.BuildID {
			unknown = append(unknown, was)
			continue
		}
		// What a later publication did is its author's business.
		if spec != nil && was.Expanded && spec.PubID > publication {
			continue
		}
		if _, parsed := tasks[was.Task]; !parsed && spec != nil {
			tasks[was.Task], _ = catalog.ParseMaterialization(spec)
		}
		if tasks[was.Task] == nil {
			continue
		}
		switch b := tasks[was.Task].Binding(was.Binding); {
		case b != nil && b.Backfill > was.Backfill:
			surprises = append(surprises, fmt.Sprintf("binding %s of %s was backfilled", was.Binding, was.Task))
		case b != nil && b.Disabled:
			surprises = append(surprises, fmt.Sprintf("binding %s of %s was disabled", was.Binding, was.Task))
		}
	}
	return surprises, unknown
}
