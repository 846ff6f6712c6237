package connector

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"tidegate.dev/tidegate/internal/catalog/schema"
)

// typeSystem describes a destination's column types. Types are spelled as the connector declares them.
type typeSystem struct {
	// rules are tried in order. A field that none applies to has no column type, so every change of it fits.
	rules []typeRule
	// arraysAsItems maps an array whose items have one type as that type.
	arraysAsItems bool

	// numbers are each converted to every later one. The last is the float, so a conversion to it rounds.
	numbers []string
	// converts leads from a type to the others that are converted to it. With numbers, it is the complete list.
	converts map[string][]string
	// conversionsEmpty says that a conversion removes the column and adds it again.
	conversionsEmpty bool

	// sized is the type, if any, whose columns fit only if they are long enough. A shorter one is widened.
	sized string
	// comparesFormats holds where two columns of one type differ if their formats do.
	comparesFormats condition

	// unrecorded lists the types, and the conversions "A to B", that are in the manual's tables but in no recording
	// of the connector's tests. They were only read from its source.
	unrecorded []string

	// conversions is numbers and converts together, as resolve works them out.
	conversions map[conversion]bool
}

// typeRule gives a type to the fields that are of any of its classes.
type typeRule struct {
	of   class
	when condition
	as   string
	// derive replaces as where the type depends on the field's length or options.
	derive func(field) columnType
	// reported is needed only where the dialect cannot tell it from as.
	reported string
	// format is the format that the connector gives with the type.
	format string
	// accepts lists other types whose columns are kept as they are.
	accepts []string
}

// columnType is a type as the connector declares it, and as the destination reports it back.
type columnType struct{ declared, reported, format string }

// conversion leads from a reported type to a declared one. Connectors compare the target by its spelling.
type conversion struct{ from, to string }

// anyType stands for every type in a list of conversions, even one that only a DDL can make.
const anyType = "*"

// resolve works out the reported names that columns are compared by.
func (t *typeSystem) resolve(d dialect) {
	report := func(declared string) string {
		i := slices.IndexFunc(t.rules, func(r typeRule) bool { return r.as == declared && r.reported != "" })
		if i >= 0 {
			return t.rules[i].reported
		}
		return cmp.Or(d.reported(d.parse(declared)), strings.ToLower(declared))
	}
	for i := range t.rules {
		rule := &t.rules[i]
		rule.reported = report(rule.as)
		rule.accepts = slices.Clone(rule.accepts)
		for j, accepted := range rule.accepts {
			rule.accepts[j] = report(accepted)
		}
	}
	t.conversions = map[conversion]bool{}
	for i, to := range t.numbers {
		for _, from := range t.numbers[:i] {
			t.conversions[conversion{report(from), to}] = true
		}
	}
	for to, sources := range t.converts {
		for _, from := range sources {
			t.conversions[conversion{report(from), to}] = true
		}
	}
}

func (e Endpoint) fieldOf(b *Binding, p *schema.Projection) field {
	return field{e, p.Location, b.isKey(p.Field), e.config(b, p.Field)}
}

// ownType is the type that the connector chooses for a field without a DDL, and the other types that it accepts.
func (f field) ownType() (own columnType, accepts []string) {
	types := f.endpoint.Connector.orUnlisted().types
	if types == nil {
		return columnType{}, nil
	}
	f = f.asMapped()
	classes := f.classes()
	for i := range types.rules {
		switch rule := &types.rules[i]; {
		case rule.of&classes == 0, rule.when != nil && !rule.when(f):
		case rule.derive != nil:
			return rule.derive(f), rule.accepts
		default:
			return columnType{rule.as, rule.reported, rule.format}, rule.accepts
		}
	}
	return columnType{}, nil
}

// String is the type as messages name it.
func (t columnType) String() string {
	if t.format == "" {
		return t.declared
	}
	return t.declared + " (format " + t.format + ")"
}

// ColumnType is the type that a new column of the field would get: its DDL, or the connector's choice.
// It is empty if that is not known.
func (e Endpoint) ColumnType(p *schema.Projection, key bool, config jsontext.Value) string {
	f := field{e, p.Location, key, e.Connector.FieldConfig(config)}
	if f.config.DDL != "" || e.Connector == nil {
		return f.config.DDL
	}
	own, _ := f.ownType()
	return own.String()
}

// Fit says what a connector makes of an existing column when it compares it with its field.
type Fit uint8

// The results of that comparison.
const (
	Fits Fit = iota
	// Converts keeps the rows and changes the column's type.
	Converts
	// Incompatible takes a backfill that drops the table.
	Incompatible
	// FitUnknown is any of the others. It is the result for a column whose own type is not known, and for a change of
	// type in an unlisted destination.
	FitUnknown
)

// Fit compares an existing column with what the binding asks of the field.
func (e Endpoint) Fit(column *Column, b *Binding, p *schema.Projection) Fit {
	return e.fieldOf(b, p).fit(column)
}

func (f field) fit(column *Column) Fit {
	if f.config.DDL != "" {
		return Fits
	}
	want, accepts := f.ownType()
	switch {
	case want.reported == "" || slices.Contains(accepts, column.Type):
		return Fits
	case column.Type == "":
		return FitUnknown
	}
	fit := f.compare(column, want)
	if f.key && fit != Fits {
		return Incompatible // No connector converts a key.
	}
	return fit
}

func (f field) compare(column *Column, want columnType) Fit {
	c := f.endpoint.Connector.orUnlisted()
	t, same := c.types, column.Type == want.reported
	switch {
	case same && column.Type == t.sized && c.dialect.length(column.Declared) < c.dialect.length(want.declared):
		return Converts
	case same && t.comparesFormats != nil && t.comparesFormats(f) && column.Format != want.format:
		return Incompatible
	case same:
		return Fits
	case c == unlisted:
		return FitUnknown
	case t.conversions[conversion{column.Type, want.declared}], t.conversions[conversion{anyType, want.declared}]:
		return Converts
	}
	return Incompatible
}

// length is that of a string type.
func (d dialect) length(declared string) int {
	parsed := d.parse(declared)
	if parsed.arguments == maxLength {
		return math.MaxInt
	}
	return parsed.size()
}

// Loss is what converting a column does to the values that it holds. No dry run shows it.
type Loss uint8

// The kinds of loss.
const (
	LosesNothing Loss = iota
	// LosesPrecision rounds the values to floats.
	LosesPrecision
	// LosesValues leaves the column null in every existing row.
	LosesValues
)

// Loss says what is lost if the column is converted for the field. The type of a column that was left behind may not
// be known. Such a column is taken to have the type of its field.
func (e Endpoint) Loss(column *Column, b *Binding, p *schema.Projection) Loss {
	t := e.Connector.orUnlisted().types
	if t == nil || column.Type == "" && column.DDL == "" {
		return LosesNothing
	}
	loss := LosesValues
	if !t.conversionsEmpty {
		want, _ := e.fieldOf(b, p).ownType()
		if len(t.numbers) == 0 || want.declared != t.numbers[len(t.numbers)-1] {
			return LosesNothing
		}
		loss = LosesPrecision
	}
	if fit := e.Fit(column, b, p); fit == Fits || fit == Incompatible {
		return LosesNothing
	}
	return loss
}
