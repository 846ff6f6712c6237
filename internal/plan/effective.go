package plan

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"tidegate.dev/tidegate/internal/catalog"
	"tidegate.dev/tidegate/internal/catalog/schema"
	"tidegate.dev/tidegate/internal/catalog/selection"
	"tidegate.dev/tidegate/internal/plan/effect"
)

// table is a binding of some task.
type table struct {
	task    *catalog.Materialization
	binding *catalog.Binding
}

// tables are those that a member's live claims bear on.
func (p *pass) tables(m *member) []table {
	var tables []table
	for _, reader := range p.readers {
		for _, b := range reader.Select(catalog.Selector{Source: p.Target.Name}) {
			if !b.Disabled {
				tables = append(tables, table{reader, b})
			}
		}
	}
	for _, u := range m.units {
		if u.part.binding != nil && len(u.held)+len(u.lingering) > 0 {
			tables = append(tables, table{p.task, u.part.binding})
		}
	}
	if m.Record.Progress != nil && p.backfilled(m) != nil {
		tables = append(tables, table{p.task, p.backfilled(m)})
	}
	return tables
}

// effective says whether the destination reflects what the member published. The worst finding wins.
func (p *pass) effective(m *member) *Condition {
	if m.Record.PubID == "" {
		return nil
	}
	// What a task ran while a binding was disabled says nothing, so the wait starts again when it is enabled.
	tables := p.tables(m)
	if slices.ContainsFunc(tables, func(t table) bool { return t.binding.Disabled }) {
		m.Record.BuildID, m.Record.Taken = "", false
	} else if m.Record.BuildID == "" && p.task != nil {
		m.Record.BuildID = p.task.BuildID
	}
	var disabled []string
	waitingFor := ""
	for _, t := range tables {
		switch status := t.task.Task; {
		case t.binding.Disabled:
			disabled = append(disabled, t.binding.Key)
		case status.FailsOn(m.Record.BuildID):
			return &Condition{TaskFailing, fmt.Sprintf(
				"%s fails on a build that holds this change; mend what its error names, such as a DDL. The task says: %s", t.task.Name, t.task.Failure())}
		case !status.Runs(m.Record.BuildID):
			waitingFor = t.task.Name
		}
	}
	// Once taken, a build stays taken through the restarts that later ones cause.
	m.Record.Taken = m.Record.Taken || (waitingFor == "" && len(disabled) == 0)

	old, unsure, recreating := m.pendingDDL()
	switch selected, covered := p.stillSelected(m); {
	case len(disabled) > 0:
		return &Condition{BindingDisabled, fmt.Sprintf("Nothing is written to %s, since the binding or its task is disabled; "+
			"enable it in Estuary, and raise its backfill counter with that if an incompatible change disabled it", list(disabled))}
	case len(old) > 0:
		return &Condition{RecreateRequired, fmt.Sprintf(
			"A DDL does not alter a column that exists, so these keep their type: %s. Create a Backfill with mode Recreate", list(old))}
	case len(selected) > 0:
		return &Condition{StillSelected, fmt.Sprintf(
			"Estuary keeps writing the fields that it has selected before: %s. Exclude them, or create a Backfill", list(selected))}
	case len(covered) > 0:
		return &Condition{StillSelected, fmt.Sprintf(
			"These get no column, because an object around them still has one: %s. Require them, or create a Backfill", list(covered))}
	case !m.Record.Taken:
		return &Condition{Activating, fmt.Sprintf("Waiting for %s to take the build", waitingFor)}
	case recreating:
		return &Condition{Activating, fmt.Sprintf("Waiting for %s to take the backfill", p.Target.Name)}
	case len(unsure) > 0:
		return &Condition{Unverifiable, fmt.Sprintf(
			"Estuary does not tell a column's type, and these had their DDL before this resource did, or through a Backfill that failed: %s. "+
				"Check the table, or create a Backfill with mode Recreate", list(unsure))}
	case m.Record.Progress != nil && m.Record.Progress.Failure != "":
		return &Condition{Unverifiable, "The Backfill failed, and Estuary does not tell whether a table was dropped; check the table"}
	}
	return &Condition{InEffect, "Every task that this bears on runs on a build that holds it"}
}

// pendingDDL lists the DDLs that met an existing column, and those that may have.
func (m *member) pendingDDL() (old, unsure []string, recreating bool) {
	for _, u := range m.units {
		for _, address := range slices.SortedFunc(maps.Keys(u.held), catalog.Address.Compare) {
			switch held := u.held[address]; {
			case !held.IsDDL() || held.ColumnAt == nil:
			case *held.ColumnAt < u.part.binding.Backfill:
				recreating = true
			case held.ColumnUnsure:
				unsure = append(unsure, u.column(held.Name))
			default:
				old = append(old, u.column(held.Name))
			}
		}
	}
	return old, unsure, recreating
}

func (u *unit) column(field string) string { return fmt.Sprintf("%q in %s", field, u.part.key) }

// stillSelected lists the fields that the member would have out and that are written only because they were before,
// and those that it would have in and that such a field covers. It forgets the lingering fields that are gone.
func (p *pass) stillSelected(m *member) (selected, covered []string) {
	for _, u := range m.units {
		fields := u.part.collection.Fields()
		if u.part.binding == nil || u.part.binding.Built == nil || fields == nil {
			continue
		}
		_, setsDepth := u.held[catalog.Address{Slot: catalog.SlotDepth}]
		if !setsDepth && len(u.lingering) == 0 && !u.excludesAnObject(fields) {
			continue
		}
		stale, missing := p.compareWithAfresh(u.part)
		maps.DeleteFunc(u.lingering, func(field string, _ bool) bool { return !stale[field] })
		depth := u.part.binding.Fields.Depth
		for _, field := range slices.Sorted(maps.Keys(stale)) {
			tooDeep := setsDepth && depth != selection.Unlimited && max(strings.Count(fields.Field(field).Pointer, "/"), 1) > depth
			if tooDeep || u.lingering[field] || hasParent(field, u.excludes) {
				selected = append(selected, u.column(field))
			}
		}
		for _, field := range missing {
			if setsDepth && hasParent(field, func(parent string) bool { return stale[parent] }) {
				covered = append(covered, u.column(field))
			}
		}
	}
	return selected, covered
}

// compareWithAfresh holds a binding's live values against those that it would have after a backfill.
func (p *pass) compareWithAfresh(on *part) (stale map[string]bool, missing []string) {
	afresh := *on.binding
	afresh.Built = nil
	wanted := effect.Select(effect.State{Endpoint: p.task.Endpoint, Binding: &afresh, Fields: on.collection.Fields()})
	stale = map[string]bool{}
	for _, field := range on.binding.Built.Values {
		if on.collection.Fields().Field(field) != nil {
			stale[field] = true
		}
	}
	missing = where(wanted.Values, func(field string) bool { return !stale[field] })
	for _, field := range slices.Concat(wanted.Keys, wanted.Values, []string{wanted.Document}) {
		delete(stale, field)
	}
	return stale, missing
}

func (u *unit) excludesAnObject(fields *schema.Collection) bool {
	for _, held := range u.held {
		if field := fields.Field(held.Name); held.Value == catalog.Excluded && field != nil && field.Types&schema.Object != 0 {
			return true
		}
	}
	return false
}

func (u *unit) excludes(field string) bool {
	return u.held[catalog.FieldAddress(field)].Value == catalog.Excluded
}
