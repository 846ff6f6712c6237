package audit

import (
	"maps"
	"reflect"
	"slices"

	"tidegate.dev/tidegate/internal/catalog"
	"tidegate.dev/tidegate/internal/catalog/connector"
	"tidegate.dev/tidegate/internal/catalog/exposure"
	"tidegate.dev/tidegate/internal/catalog/schema"
	"tidegate.dev/tidegate/internal/catalog/selection"
	"tidegate.dev/tidegate/internal/plan/effect"
)

// Table is a table with the bindings that have written what it holds.
type Table struct {
	materialization string
	endpoint        connector.Endpoint
	// last is the newest binding. It writes the table only if isWritten is set.
	last      *catalog.Binding
	isWritten bool
	earlier   []*catalog.Binding
	// excludedBefore are the fields that were excluded already where a history ends that is cut short.
	excludedBefore []string
}

// Tables finds the tables of a materialization, by the collection that they read. Its history, oldest first, adds
// the columns and the tables that were left behind.
func Tables(task *catalog.Materialization, history []catalog.Revision) map[string][]*Table {
	type identity struct{ source, key string }
	tables, bySource := map[identity]*Table{}, map[string][]*Table{}
	add := func(b *catalog.Binding, isWritten bool) {
		table := &Table{materialization: task.Name, endpoint: task.Endpoint, last: b, isWritten: isWritten}
		tables[identity{b.Source, b.Key}], bySource[b.Source] = table, append(bySource[b.Source], table)
	}
	for _, b := range task.Bindings {
		add(b, !b.Disabled)
	}
	for i, revision := range slices.Backward(history) {
		then, err := catalog.ParseMaterialization(&catalog.Spec{Name: task.Name, Model: revision.Model})
		if err != nil {
			continue
		}
		for _, b := range then.Bindings {
			switch table := tables[identity{b.Source, b.Key}]; {
			case b.Disabled:
			case table == nil:
				add(b, false)
			default:
				table.remember(b)
				if i == 0 && len(history) >= catalog.HistoryLength && !table.isEmptiedSince(b) {
					table.excludedBefore = b.Fields.Exclude
				}
			}
		}
	}
	return bySource
}

// remember keeps an earlier binding, unless it selected the same, or a backfill has emptied the table since.
func (t *Table) remember(b *catalog.Binding) {
	next := t.last
	if len(t.earlier) > 0 {
		next = t.earlier[len(t.earlier)-1]
	}
	if !t.isEmptiedSince(b) && !reflect.DeepEqual(b.Fields, next.Fields) {
		t.earlier = append(t.earlier, b)
	}
}

func (t *Table) isEmptiedSince(b *catalog.Binding) bool {
	return b.Backfill != t.last.Backfill && t.endpoint.BackfillAction(false) != connector.ActionRetain
}

func (t *Table) selects(b *catalog.Binding, fields *schema.Collection) selection.Selection {
	if built := b.Built; built != nil && built.Backfill == b.Backfill {
		return selection.Selection{Keys: built.Keys, Values: built.Values, Document: built.Document}
	}
	return effect.Select(effect.State{Endpoint: t.endpoint, Binding: b, Fields: fields}).Selection
}

func (t *Table) columns(fields *schema.Collection) exposure.Table {
	c := t.endpoint.Connector
	table := exposure.Table{Materialization: t.materialization, Name: t.last.Key, Connector: c}
	former := t.earlier
	if t.isWritten {
		table.Written = t.selects(t.last, fields)
	} else {
		former = append([]*catalog.Binding{t.last}, former...)
	}
	if len(former) == 0 {
		return table
	}
	// Two fields can share a column. If another location has taken it over, its old rows keep the old values.
	type content struct{ column, pointer string }
	contentOf := func(field string) content {
		if p := fields.Field(field); p != nil {
			return content{c.ColumnKey(field), p.Pointer}
		}
		return content{c.ColumnKey(field), "/" + field}
	}
	known := map[content]bool{}
	for _, field := range fieldsOf(table.Written) {
		known[contentOf(field)] = true
	}
	for _, b := range former {
		for _, field := range append(fieldsOf(t.selects(b, fields)), slices.Sorted(maps.Keys(b.Fields.Require))...) {
			if held := contentOf(field); !known[held] {
				known[held], table.LeftBehind = true, append(table.LeftBehind, field)
			}
		}
	}
	return table
}

func fieldsOf(s selection.Selection) []string {
	return slices.Concat(s.Keys, s.Values, []string{s.Document})
}

func (t *Table) has(place exposure.Place) bool {
	return t.materialization == place.Materialization && t.last.Key == place.Table
}

func (t *Table) cleanup(place exposure.Place) Cleanup {
	cleanup := Cleanup{Materialization: place.Materialization, Table: place.Table, Column: place.Column}
	// The history only suggests that the column exists, and somebody may have dropped it since.
	if t.isWritten {
		cleanup.SQL = t.endpoint.Connector.DropColumnIfExistsSQL(t.last.Path, place.Field)
	}
	return cleanup
}
