package plan

import (
	"fmt"

	"tidegate.dev/tidegate/internal/catalog"
)

// UntouchedBinding is a binding that a publication is not meant to backfill or disable, as it was before.
type UntouchedBinding struct {
	Task, Binding string
	BuildID       catalog.ID
	Backfill      uint32
	// Expanded is true if the publication itself rebuilds the task. Otherwise Estuary does so later.
	Expanded bool
}

func (p *pass) bystanders(d draft) []UntouchedBinding {
	expected, stopped := map[*catalog.Binding]bool{}, map[*catalog.Materialization]bool{}
	for _, r := range d {
		for _, i := range r.impacts {
			expected[i.before.Binding] = len(i.triggers) > 0
			stopped[i.task] = stopped[i.task] || (len(i.triggers) > 0 && i.before.Binding.Policy == catalog.PolicyDisableTask)
		}
	}
	tasks, reading := p.readers, catalog.Selector{Source: p.Target.Name}
	if p.task != nil {
		tasks, reading = []*catalog.Materialization{p.task}, catalog.Selector{}
	}
	var bystanders []UntouchedBinding
	for _, task := range tasks {
		for _, b := range task.Select(reading) {
			if !expected[b] && !stopped[task] && !b.Disabled {
				bystanders = append(bystanders, UntouchedBinding{task.Name, b.Key, task.BuildID, b.Backfill, p.Grants.CanEdit(task.Name)})
			}
		}
	}
	return bystanders
}

// Surprises says what Estuary did to bystanders all the same. It returns those whose task has yet to be rebuilt, to be asked about again.
func Surprises(publication catalog.ID, bystanders []UntouchedBinding, specs map[string]*catalog.Spec) (surprises []string, unknown []UntouchedBinding) {
	tasks := map[string]*catalog.Materialization{}
	for _, was := range bystanders {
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
