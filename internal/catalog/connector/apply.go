package connector

import (
	"fmt"
	"slices"
	"strings"

	"tidegate.dev/tidegate/internal/catalog/schema"
)

// Action is what a connector does to a table when its task takes a new spec.
type Action string

// The actions. Truncating and retaining may be followed by alterations.
const (
	ActionCreate   Action = "create"
	ActionNone     Action = "none"
	ActionAlter    Action = "alter"
	ActionTruncate Action = "truncate"
	ActionRecreate Action = "recreate"
	// ActionRetain is a backfill that keeps the rows.
	ActionRetain Action = "retain"
	// ActionRefuse fails the task before it touches the table: the backfill needs a drop, which FlagRetainData forbids.
	ActionRefuse Action = "refuse"
)

// Apply does to a table what the connector does when its task starts. Last is the binding that it last applied;
// it and the table may be nil. Apply is not atomic: after an error, the returned table is what is left, and a
// table that was to be re-created is gone.
//
// Of the destination's own errors, only PostgreSQL's for a type that is not built in is modelled.
func (e Endpoint) Apply(b, last *Binding, table *Table) (*Table, Action, error) {
	after, action := e.Plan(b, last, table)
	if action == ActionRefuse {
		return table, action, fmt.Errorf("backfill for binding %q requires dropping and re-creating the table, but the '%[2]s' feature flag is enabled. "+
			"Disable the feature flag by removing '%[2]s' from 'advanced.feature_flags' in the endpoint configuration", b.Path, FlagRetainData)
	}
	if action == ActionRecreate {
		table = nil
	}
	existing := e.Connector.Index(table)
	for _, column := range after.Columns {
		if name := e.Connector.missingType(column.DDL); name != "" && existing.Of(column.Field) == nil {
			return table, action, fmt.Errorf("type %q does not exist", name)
		}
	}
	return after, action, nil
}

// missingType is the name of a DDL's type if PostgreSQL has no such type built in, or else empty.
func (c *Connector) missingType(ddl string) string {
	if ddl == "" || !c.is(postgres) {
		return ""
	}
	name := c.parseDDL(ddl).name
	if word, _, _ := strings.Cut(name, " "); c.types.names[name] == "" && c.types.names[word] == "" {
		return word
	}
	return ""
}

// Plan is Apply on a destination that takes every statement. A column whose fit is not known is left as it is.
func (e Endpoint) Plan(b, last *Binding, table *Table) (*Table, Action) {
	if table == nil {
		return e.create(b), ActionCreate
	}
	backfills := last != nil && last.Backfill != b.Backfill
	action := ActionNone
	if backfills {
		action = e.BackfillAction(e.needsDrop(b, last, table))
	}
	switch action {
	case ActionRefuse:
		return table, action
	case ActionRecreate:
		return e.create(b), action
	}
	after := e.update(b, table)
	if !backfills && !slices.Equal(after.Columns, table.Columns) {
		action = ActionAlter
	}
	return after, action
}

// BackfillAction is what a backfill does, given whether the change that comes with it needs a new table.
func (e Endpoint) BackfillAction(needsDrop bool) Action {
	kind := e.Connector.orGeneric().Backfill
	drops, retains := needsDrop || kind == AlwaysDrops || e.Flags.On(FlagAlwaysDrop), e.Flags.On(FlagRetainData)
	switch {
	case kind == Resends, retains && !drops:
		return ActionRetain
	case retains:
		return ActionRefuse
	case drops:
		return ActionRecreate
	}
	return ActionTruncate
}

func (e Endpoint) needsDrop(b, last *Binding, table *Table) bool {
	const partitionKey = "partition_by"
	if !slices.Equal(b.KeyPointers(), last.KeyPointers()) || e.Connector.leavesDelta(b, last) ||
		e.Connector.is(clickhouse) && member[string](b.Resource, partitionKey) != member[string](last.Resource, partitionKey) {
		return true
	}
	columns := e.Connector.Index(table)
	return slices.ContainsFunc(b.Selected(), func(field string) bool {
		column, p := columns.Of(field), b.Collection.Field(field)
		return column != nil && p != nil && e.Fit(column, b, p) == Incompatible
	})
}

func (e Endpoint) create(b *Binding) *Table {
	fields, standard := b.Selected(), !e.Connector.DeltaUpdates(b.Resource)
	table := &Table{Columns: make([]Column, len(fields))}
	for i, field := range fields {
		p := b.Collection.Field(field)
		column := e.newColumn(b, field, p)
		primary := standard && i < len(b.Selection.Keys)
		if primary {
			table.PrimaryKey = append(table.PrimaryKey, column.Name)
		}
		if (primary || p != nil && alwaysPresent(p)) && !e.Connector.is(redshift) && !e.Connector.is(fabric) {
			column.Nullable = false
		}
		table.Columns[i] = column
	}
	return table
}

// newColumn is the column as it is added to a table with rows. Without a projection, its type is not known.
func (e Endpoint) newColumn(b *Binding, field string, p *schema.Projection) Column {
	c, config := e.Connector, e.config(b, field)
	column := Column{Name: c.ColumnName(field), Field: field, Declared: config.DDL, DDL: config.DDL, Nullable: true}
	switch {
	case config.DDL != "":
		d := c.parseDDL(config.DDL)
		column.Nullable = !d.has("not", "null") && !d.serial()
		column.HasDefault = d.has("default") || d.serial()
		if c.typesModelled() {
			column.Type = c.types.reported(d)
			column.FullType = d.full(column.Type)
		}
	case p != nil:
		t := e.defaultType(p, b.isKey(field), config)
		column.Type = t.reported
		if c.typesModelled() {
			column.Declared = t.spelled
		}
		if t.reported == pgEnum && len(b.Path) > 0 {
			column.FullType = c.ColumnName(b.Path[len(b.Path)-1] + "_" + field + "_flow_enum")
		}
	}
	return column
}

// update alters a table in place. It never makes a column stricter, but for an enum, and never changes the key.
func (e Endpoint) update(b *Binding, table *Table) *Table {
	after := &Table{Columns: slices.Clone(table.Columns), PrimaryKey: table.PrimaryKey}
	columns := e.Connector.Index(after)
	written := make(map[string]bool, len(table.Columns))
	var added []Column
	converted := false
	for _, field := range b.Selected() {
		column, p := columns.Of(field), b.Collection.Field(field)
		if column == nil {
			fresh := e.newColumn(b, field, p)
			if e.Connector.is(clickhouse) && p != nil && alwaysPresent(p) {
				fresh.Nullable = false
			}
			added = append(added, fresh)
			continue
		}
		written[column.Name] = true
		if p != nil {
			converted = e.updateColumn(column, b, p) || converted
		}
	}
	if converted && e.Connector.ConvertsByCopy() {
		after.Columns = slices.DeleteFunc(after.Columns, func(column Column) bool { return !written[column.Name] })
	}
	for i := range after.Columns {
		after.Columns[i].Nullable = after.Columns[i].Nullable || !written[after.Columns[i].Name]
	}
	after.Columns = append(after.Columns, added...)
	return after
}

func (e Endpoint) updateColumn(column *Column, b *Binding, p *schema.Projection) (converted bool) {
	if !alwaysPresent(p) && p.Default == nil && !column.HasDefault {
		column.Nullable = true
	}
	if e.Fit(column, b, p) != Converts {
		return false
	}
	to := e.newColumn(b, p.Field, p)
	column.Type, column.FullType, column.Declared, column.DDL = to.Type, to.FullType, to.Declared, ""
	if to.Type == pgEnum && alwaysPresent(p) {
		column.Nullable = false
	}
	return true
}
