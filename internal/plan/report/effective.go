package report

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"tidegate.dev/tidegate/internal/catalog"
	"tidegate.dev/tidegate/internal/catalog/schema"
	"tidegate.dev/tidegate/internal/catalog/selection"
	"tidegate.dev/tidegate/internal/plan/finding"
	"tidegate.dev/tidegate/internal/plan/merge"
	"tidegate.dev/tidegate/internal/plan/tables"
)

// effective says whether the destination reflects what the resource published. The worst finding wins.
func (r Result) effective(target catalog.Target) *finding.Condition {
	if r.Record.PubID == "" {
		return nil
	}
	var disabled []string
	waitingFor := ""
	for _, t := range r.Affected {
		switch status := t.Task.Task; {
		case t.Binding.Disabled:
			disabled = append(disabled, t.Binding.Key)
		case status.FailsOn(r.Record.BuildID):
			return new(condition(finding.TaskFailing,
				"%s fails on a build that holds this change; fix what its error names, such as a DDL. The task says: %s", t.Task.Name, t.Task.Failure()))
		case !status.Runs(r.Record.BuildID):
			waitingFor = t.Task.Name
		}
	}
	old, unsure, recreating := r.pendingDDL()
	switch selected, covered := r.stillSelected(target); {
	case len(disabled) > 0:
		return new(condition(finding.BindingDisabled, "Nothing is written to %s, since the binding or its task is disabled; "+
			"enable it in Estuary, and raise its backfill counter with that if an incompatible change disabled it", finding.List(disabled)))
	case len(old) > 0:
		return new(condition(finding.RecreateRequired,
			"A DDL does not alter a column that exists, so these keep their type: %s. Create a Backfill with mode Recreate", finding.List(old)))
	case len(selected) > 0:
		return new(condition(finding.StillSelected,
			"Estuary keeps writing the fields that it has selected before: %s. Exclude them, or create a Backfill", finding.List(selected)))
	case len(covered) > 0:
		return new(condition(finding.StillSelected,
			"These get no column, because an object around them still has one: %s. Require them, or create a Backfill", finding.List(covered)))
	case !r.Record.Taken:
		return new(condition(finding.Activating, "Waiting for %s to take the build", waitingFor))
	case recreating:
		return new(condition(finding.Activating, "Waiting for %s to take the backfill", target.Name))
	case len(unsure) > 0:
		return new(condition(finding.Unverifiable,
			"Estuary does not tell a column's type, and these had their DDL before this resource did, or through a Backfill that failed: %s. "+
				"Check the table, or create a Backfill with mode Recreate", finding.List(unsure)))
	case r.Record.Progress != nil && r.Record.Progress.Failure != "":
		return new(condition(finding.Unverifiable, "The Backfill failed, and Estuary does not tell whether a table was dropped; check the table"))
	}
	return new(condition(finding.InEffect, "All affected tasks are running with this change"))
}

// pendingDDL lists the DDLs that met an existing column, and those that may have.
func (r Result) pendingDDL() (old, unsure []string, recreating bool) {
	for _, p := range r.Positions {
		for _, address := range slices.SortedFunc(maps.Keys(p.Set.Held), catalog.Address.Compare) {
			switch held := p.Set.Held[address]; {
			case !held.IsDDL() || held.ColumnAt == nil:
			case *held.ColumnAt < p.Binding.Backfill:
				recreating = true
			case held.ColumnUnsure:
				unsure = append(unsure, column(p, held.Name))
			default:
				old = append(old, column(p, held.Name))
			}
		}
	}
	return old, unsure, recreating
}

func column(p merge.Position, field string) string { return fmt.Sprintf("%q in %s", field, p.Key()) }

// stillSelected lists the fields that the resource would have out and that are written only because they were before,
// and those that it would have in and that such a field covers.
func (r Result) stillSelected(target catalog.Target) (selected, covered []string) {
	for _, p := range r.Positions {
		_, setsDepth := p.Set.Held[catalog.Address{Slot: catalog.SlotDepth}]
		if !tables.SelectionIsKnown(p.Scope) || (!setsDepth && len(p.Set.Lingering) == 0 && !excludesAnObject(p)) {
			continue
		}
		stale, missing := tables.CompareWithBackfill(target.Task, p.Scope)
		excludes := func(field string) bool { return p.Set.Held[catalog.FieldAddress(field)].Value == catalog.Excluded }
		depth := p.Binding.Fields.Depth
		for _, field := range slices.Sorted(maps.Keys(stale)) {
			tooDeep := setsDepth && depth != selection.Unlimited && max(strings.Count(p.Fields().Field(field).Pointer, "/"), 1) > depth
			if tooDeep || p.Set.Lingering[field] || catalog.HasParent(field, excludes) {
				selected = append(selected, column(p, field))
			}
		}
		for _, field := range missing {
			if setsDepth && catalog.HasParent(field, func(parent string) bool { return stale[parent] }) {
				covered = append(covered, column(p, field))
			}
		}
	}
	return selected, covered
}

func excludesAnObject(p merge.Position) bool {
	for _, held := range p.Set.Held {
		if field := p.Fields().Field(held.Name); held.Value == catalog.Excluded && field != nil && field.Types&schema.Object != 0 {
			return true
		}
	}
	return false
}
