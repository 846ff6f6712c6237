package effect

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"tidegate.dev/tidegate/internal/catalog/connector"
	"tidegate.dev/tidegate/internal/catalog/schema"
	"tidegate.dev/tidegate/internal/catalog/selection"
)

// describeColumns goes by columns and not by fields, since the names of two fields can lead to one column.
func (f *forecast) describeColumns(action connector.Action) {
	c, selected := f.endpoint.Connector, f.next.Selected()
	// Unless the destination has told its columns, an excluded field may have left one behind.
	var excluded map[string]bool
	if f.last != nil && f.change.Columns == nil {
		excluded = c.ColumnKeys(f.last.Fields.Exclude)
	}
	for _, field := range selected {
		column, p := f.columns.Of(field), f.next.Collection.Field(field)
		if p == nil {
			continue
		}
		f.describeIdleOptions(p)
		takenOver := column != nil && f.isTakenOver(column, p)
		if takenOver {
			f.add(f.takeover(column, p))
		}
		switch {
		case column == nil || action == connector.ActionRecreate && !f.wasSelected[column.Field] && !takenOver:
			f.describeNew(p, action, excluded[c.ColumnKey(field)])
		case action != connector.ActionRecreate:
			f.describeKept(column, p, action, takenOver)
		}
	}
	if f.last == nil {
		return
	}
	written := c.ColumnKeys(selected)
	for _, field := range f.last.Selected() {
		if !written[c.ColumnKey(field)] && f.columns.Of(field) != nil {
			f.describeDeselected(field, action)
		}
	}
	if c.ConvertsByCopy() && action != connector.ActionRecreate {
		f.describeCopy(f.unwritten(set(selected)), len(excluded) > 0)
	}
}

// heldLocation is the pointer of the values that a column holds, or false if no spec tells it.
func (f *forecast) heldLocation(column *connector.Column) (string, bool) {
	if f.last == nil {
		return "", false
	}
	p := f.last.Collection.Field(column.Field)
	if p == nil {
		return "", false
	}
	return p.Pointer, true
}

// isTakenOver reports whether a column gets the values of another location. Another name for the same one is harmless.
func (f *forecast) isTakenOver(column *connector.Column, p *schema.Projection) bool {
	if held, known := f.heldLocation(column); known {
		return held != p.Pointer
	}
	return column.Field != p.Field && "/"+column.Field != p.Pointer
}

func (f *forecast) takeover(column *connector.Column, p *schema.Projection) Effect {
	from, to := fmt.Sprintf("field %q", column.Field), fmt.Sprintf("field %q", p.Field)
	if held, _ := f.heldLocation(column); column.Field == p.Field {
		from, to = strconv.Quote(held), strconv.Quote(p.Pointer)
	}
	return Effect{
		Type: ColumnTakenOver, Field: p.Field, Destructive: true, Loss: &Loss{Columns: []string{column.Name}},
		Message: fmt.Sprintf("column %q of %s holds the values of %s, and gets those of %s from now on. "+
			"The old values are overwritten as rows are written again. To keep both, give %q a name of its own "+
			"with a FieldProjection", column.Name, f.name, from, to, p.Pointer),
	}
}

func (f *forecast) wantedType(p *schema.Projection) string {
	return f.endpoint.ColumnType(p, slices.Contains(f.next.Selection.Keys, p.Field), f.next.Fields.Require[p.Field])
}

func (f *forecast) config(b *connector.Binding, field string) connector.FieldConfig {
	if b == nil {
		return connector.FieldConfig{}
	}
	return f.endpoint.Connector.FieldConfig(b.Fields.Require[field])
}

// subject names a field's column at the start of a message.
func (f *forecast) subject(field string) string {
	return fmt.Sprintf("column %q of %s", f.endpoint.Connector.ColumnName(field), f.name)
}

// keepsColumns is false where documents are sent on, or a table is made afresh at every start.
func (f *forecast) keepsColumns() bool {
	return f.endpoint.Connector == nil || f.endpoint.Connector.Backfill != connector.Resends
}

func (f *forecast) describeNew(p *schema.Projection, action connector.Action, wasExcluded bool) {
	e := Effect{Type: ColumnAdded, Field: p.Field, To: f.wantedType(p), Message: f.subject(p.Field) + " is added"}
	if e.To != "" {
		e.Message += " as " + e.To
	}
	switch {
	case !f.keepsColumns():
		e.Message = fmt.Sprintf("field %q is sent to %s from now on", p.Field, f.name)
	case action == connector.ActionAlter:
		e.Message += "; existing rows have no value for it until they are written again"
	}
	if wasExcluded && f.keepsColumns() && action != connector.ActionRecreate {
		e.Message += ". If the column was left behind by an exclusion, it is used again with its old type instead"
	}
	f.add(e)
}

func (f *forecast) describeDeselected(field string, action connector.Action) {
	e := Effect{Type: NoLongerWritten, Field: field, From: f.columns.Of(field).Declared, Message: f.subject(field) + " is no longer written"}
	if outcome := f.After.Outcomes[field]; outcome.Reject == selection.ConnectorForbids {
		e.Message += " (" + outcome.RejectDetail + ")"
	}
	switch {
	case !f.keepsColumns():
		e.Message = fmt.Sprintf("field %q is no longer sent to %s", field, f.name)
	case action == connector.ActionRecreate:
		e.Message += "; the new table does not have it"
	case action == connector.ActionTruncate:
		e.Message += "; it stays in the table, empty"
	default:
		e.Message += "; it stays in the table with its old values"
	}
	f.add(e)
}

// describeKept adds what happens to a column that exists and is written after the change.
func (f *forecast) describeKept(column *connector.Column, p *schema.Projection, action connector.Action, takenOver bool) {
	hasRows := action != connector.ActionTruncate
	if !f.wasSelected[column.Field] && !takenOver {
		e := Effect{Type: ColumnAdded, Field: p.Field, To: column.Declared, Message: f.subject(p.Field) + " was left behind and is written again"}
		if hasRows {
			e.Message += "; existing rows keep a stale value, or none, until they are written again"
		}
		f.add(e)
	}
	fit, loss := f.endpoint.Fit(column, f.next, p), f.endpoint.Loss(column, f.next, p)
	switch {
	case fit == connector.Fits:
		f.describePending(column, p, action)
	case hasRows && loss != connector.LosesNothing:
		f.add(f.lossyConversion(column, p, loss, fit == connector.Converts))
	case fit == connector.Converts:
		f.add(f.conversion(column, p, hasRows && !takenOver))
	}
	if fit == connector.FitUnknown || fit == connector.Incompatible {
		f.add(f.unknownFit(column, p, hasRows))
	}
}

// unknownFit needs an approval in an unlisted destination. A dry run shows whether the table would be dropped, but
// not whether a conversion loses values.
func (f *forecast) unknownFit(column *connector.Column, p *schema.Projection, hasRows bool) Effect {
	if f.endpoint.Connector == nil && hasRows && (column.Type != "" || column.DDL != "") {
		e := f.typeEffect(Unknown, column, p, "%s changes its type%s, which is possibly destructive: "+
			"a connector that tidegate does not know may drop the table, or lose the column's values in converting it")
		e.Destructive, e.Loss = true, &Loss{Columns: []string{column.Name}}
		return e
	}
	return f.typeEffect(Unknown, column, p, "%s may need another type%s, and its present type is not known; "+
		"the connector may keep the column, convert it or need the table dropped")
}

// typeEffect fills a message's two blanks with the column and its change of type.
func (f *forecast) typeEffect(t Type, column *connector.Column, p *schema.Projection, message string) Effect {
	e := Effect{Type: t, Field: p.Field, From: column.Declared, To: f.wantedType(p)}
	e.Message = fmt.Sprintf(message, f.subject(p.Field), fromTo(e.From, e.To)+ifDDLApplied(column))
	return e
}

func (f *forecast) conversion(column *connector.Column, p *schema.Projection, keepsValues bool) Effect {
	e := f.typeEffect(ConvertedInPlace, column, p, "%s is converted in place%s")
	switch {
	case !keepsValues:
	case e.To == "ENUM":
		e.Message += "; the task fails if a stored value is outside the enum"
	case strings.HasPrefix(column.Type, "json") && e.To == "TEXT":
		e.Message += "; stored strings keep their JSON quotes, and new ones have none"
	case column.Type == "text" && e.To == "JSON":
		e.Message += "; stored text becomes JSON strings and is not parsed"
	default:
		e.Message += "; its values are kept"
	}
	return e
}

var lossWording = map[connector.Loss]string{
	connector.LosesPrecision: "a float holds about 15 digits, so stored values with more are rounded for good",
	connector.LosesValues:    "the connector removes the column and adds it again, so it is null in every existing row",
}

func (f *forecast) lossyConversion(column *connector.Column, p *schema.Projection, loss connector.Loss, certain bool) Effect {
	verb := "may be"
	if certain {
		verb = "is"
	}
	e := f.typeEffect(ConvertedInPlace, column, p, "%s "+verb+" converted in place%s; "+lossWording[loss])
	e.Destructive, e.Loss = true, &Loss{Columns: []string{column.Name}}
	if loss == connector.LosesPrecision {
		e.Loss = &Loss{Rounded: []string{column.Name}}
	}
	return e
}

// describeLossyConversions adds only the conversions that can lose values.
func (f *forecast) describeLossyConversions() {
	for _, field := range f.next.Selected() {
		column, p := f.columns.Of(field), f.next.Collection.Field(field)
		if column == nil || p == nil {
			continue
		}
		if loss := f.endpoint.Loss(column, f.next, p); loss != connector.LosesNothing {
			f.add(f.lossyConversion(column, p, loss, false))
		}
	}
}

// describeIdleOptions adds the options that the change sets, and that make no difference to the column.
func (f *forecast) describeIdleOptions(p *schema.Projection) {
	before, after := f.config(f.last, p.Field), f.config(f.next, p.Field)
	if before == after {
		return
	}
	for _, option := range f.endpoint.IdleOptions(f.next, p) {
		if before.Without(option) != before {
			continue
		}
		e := Effect{Type: OptionHasNoEffect, Field: p.Field, To: f.wantedType(p)}
		e.Message = fmt.Sprintf("%s has no effect on %s, which is %s with or without it", option, f.subject(p.Field), e.To)
		if e.To == "ENUM" {
			e.Message += "; for a text column, set the DDL TEXT and re-create the table, or set the feature flag no_enum"
		}
		f.add(e)
	}
}

// describePending adds a DDL that is set, changed or removed to no effect, since the column exists.
func (f *forecast) describePending(column *connector.Column, p *schema.Projection, action connector.Action) {
	before, after := f.config(f.last, column.Field), f.config(f.next, p.Field)
	settled := before.DDL == after.DDL && f.wasSelected[column.Field] && (after.DDL == "" || action != connector.ActionTruncate)
	if settled || column.DDL == after.DDL || !f.keepsColumns() {
		return
	}
	e := Effect{Type: DDLPending, Field: p.Field, From: column.Declared, To: f.wantedType(p)}
	if strings.EqualFold(e.From, e.To) {
		return
	}
	e.Message = fmt.Sprintf("%s keeps its type%s; it becomes %s only when the table is re-created, as by a Backfill with mode Recreate",
		f.subject(p.Field), presentType(column), cmp.Or(e.To, "the connector's own type"))
	if after.CastToString && !before.CastToString {
		e.Message += ". Until then, strings are sent to the old type"
	}
	f.add(e)
}

// describeCopy adds the loss of the columns that are not written, where a conversion copies only the others.
func (f *forecast) describeCopy(unwritten []string, mayHaveMore bool) {
	i := slices.IndexFunc(f.Effects, func(e Effect) bool { return e.Type == ConvertedInPlace || e.Type == Unknown && e.Field != "" })
	if i < 0 || len(unwritten) == 0 && !mayHaveMore {
		return
	}
	field, loss := f.Effects[i].Field, &Loss{Columns: f.columnNames(unwritten), UnlistedColumns: true}
	vanishing := "any that an excluded field left behind or that was added by hand"
	if len(unwritten) > 0 {
		vanishing = quoted(loss.Columns) + ", and " + vanishing
	}
	f.add(Effect{Type: ConvertedInPlace, Field: field, Destructive: true, Loss: loss, Message: fmt.Sprintf(
		"to convert %s, the connector copies only the selected columns to a new table, so these vanish with their values: %s",
		f.subject(field), vanishing)})
}

// fromTo words a change of type, as far as the types are known.
func fromTo(from, to string) string {
	text := ""
	if from != "" {
		text += " from " + from
	}
	if to != "" {
		text += " to " + to
	}
	return text
}

// ifDDLApplied is the caveat of a column with a DDL, which has no effect if the column was there before it.
func ifDDLApplied(column *connector.Column) string {
	if column.DDL == "" {
		return ""
	}
	return " (if its DDL ever took effect)"
}

func presentType(column *connector.Column) string {
	if column.Declared == "" {
		return ""
	}
	return " " + column.Declared + ifDDLApplied(column)
}
