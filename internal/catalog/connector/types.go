package connector

import (
	"cmp"
	"slices"

	"github.com/go-json-experiment/json/jsontext"

	"tidegate.dev/tidegate/internal/catalog/schema"
)

// kind is what connectors look at when they choose a column's type.
type kind string

const (
	kindBoolean       kind = "boolean"
	kindInteger       kind = "integer"
	kindWideInteger   kind = "wide integer"
	kindNumber        kind = "number"
	kindJSON          kind = "JSON"
	kindJSONB         kind = "JSONB"
	kindString        kind = "string"
	kindEnum          kind = "enum"
	kindBinary        kind = "base64"
	kindIntegerString kind = "integer string"
	kindNumberString  kind = "number string"
	// The rest are named as their string formats.
	kindDate     kind = "date"
	kindDateTime kind = "date-time"
	kindTime     kind = "time"
	kindDuration kind = "duration"
	kindUUID     kind = "uuid"
	kindIPv4     kind = "ipv4"
	kindIPv6     kind = "ipv6"
	kindMAC      kind = "macaddr"
	kindMAC8     kind = "macaddr8"
)

var (
	temporalKinds = []kind{kindDate, kindDateTime, kindTime}
	formatKinds   = slices.Concat(temporalKinds, []kind{kindDuration, kindUUID, kindIPv4, kindIPv6, kindMAC, kindMAC8})
)

// columnType is a type as the connector spells it, and as the destination reports it back.
type columnType struct{ spelled, reported string }

// typeSystem is what is known of one destination's column types.
type typeSystem struct {
	// byKind lacks the kinds that are stored as strings, and forKeys has those that differ for a key.
	byKind, forKeys map[kind]columnType
	// maxDigits is the longest string of digits that is stored as a number, if there is a limit.
	maxDigits int
	// jsonFlag is the flag without which JSON is stored as a string, if there is one.
	jsonFlag string

	// names leads from the type names of a DDL to reported types. It is nil where the real types are not modelled.
	names map[string]string
	// exact lists the reported types that hold numbers which a float cannot.
	exact []string

	// These lead from the reported type of a column to the spelled types that it serves as, is converted to,
	// and is known not to be converted to.
	fits, converts, refuses map[string][]string
	// exhaustive says that every conversion is listed, and that anything converts to JSON.
	exhaustive bool
}

func (e Endpoint) kindOf(p *schema.Projection, key bool, config FieldConfig) kind {
	types := p.Types &^ schema.Null
	textual := config.CastToString || config.IgnoreStringFormat && (types&schema.String != 0 || !e.Connector.is(s3Iceberg))
	switch {
	case types == schema.String && len(p.Enum) > 0 && !key && e.Connector.is(postgres) && e.Flags.On(flagEnum):
		return kindEnum
	case textual:
		return kindString
	case numericString(p) != "" && !key:
		return numericString(p)
	case types == schema.String:
		return e.stringKind(p, key)
	case types == schema.Boolean:
		return kindBoolean
	case types == schema.Integer && p.WideInteger:
		return kindWideInteger
	case types == schema.Integer:
		return kindInteger
	case types&^schema.Number == 0:
		return kindNumber
	case p.ContentMediaType == "application/vnd.estuary.postgresql.jsonb+json" && e.Connector.is(postgres) && e.Flags.On(flagJSONB):
		return kindJSONB
	}
	return kindJSON
}

// numericString is the kind of a string with a numeric format, which may also be that number. Otherwise it is empty.
func numericString(p *schema.Projection) kind {
	switch types := p.Types &^ schema.Null; {
	case p.Format == "integer" && (types == schema.String || types == schema.String|schema.Integer):
		return kindIntegerString
	case p.Format == "number" && (types == schema.String || types == schema.String|schema.Number):
		return kindNumberString
	}
	return ""
}

func (e Endpoint) stringKind(p *schema.Projection, key bool) kind {
	binary := p.ContentEncoding == "base64" && (p.ContentMediaType == "" || p.ContentMediaType == "application/octet-stream")
	switch format := kind(p.Format); {
	case binary && e.Flags.On(flagBinary):
		return kindBinary
	case key && slices.Contains(temporalKinds, format) && e.Flags.On(flagDateKeysAsText):
		return kindString
	case slices.Contains(formatKinds, format):
		return format
	}
	return kindString
}

// defaultType is the type of a field's column if it has no DDL.
func (e Endpoint) defaultType(p *schema.Projection, key bool, config FieldConfig) columnType {
	t := e.Connector.orGeneric().types
	if t == nil {
		return columnType{}
	}
	k := e.kindOf(p, key, config)
	if _, distinct := t.byKind[k]; !distinct ||
		k == kindIntegerString && t.maxDigits > 0 && p.MaxLength > t.maxDigits ||
		k == kindJSON && t.jsonFlag != "" && !e.Flags.On(t.jsonFlag) {
		k = kindString
	}
	switch {
	case e.Connector.is(elasticsearch) && config.Mapping.Type != "":
		mapping := "mapping " + config.Mapping.Type + " " + config.Mapping.Format
		return columnType{mapping, mapping}
	case e.Connector.is(elasticsearch) && config.Keyword:
		return columnType{OptionKeyword, OptionKeyword}
	case key:
		return cmp.Or(t.forKeys[k], t.byKind[k])
	}
	return t.byKind[k]
}

// ColumnType is the type that a new column of the field would get: its DDL, or the connector's choice.
// It is empty if that is not known.
func (e Endpoint) ColumnType(p *schema.Projection, key bool, config jsontext.Value) string {
	parsed := e.Connector.FieldConfig(config)
	if parsed.DDL != "" || !e.Connector.typesModelled() {
		return parsed.DDL
	}
	return e.defaultType(p, key, parsed).spelled
}

func (c *Connector) typesModelled() bool { return c != nil && c.types != nil && c.types.names != nil }

// Fit says what a connector makes of an existing column when it compares it with its field.
type Fit uint8

// The results of that comparison.
const (
	Fits Fit = iota
	// Converts keeps the rows and changes the column's type.
	Converts
	// Incompatible takes a backfill that drops the table.
	Incompatible
	// FitUnknown is any of the others: only the connector can tell.
	FitUnknown
)

// Fit compares an existing column with what the binding asks of the field.
func (e Endpoint) Fit(column *Column, b *Binding, p *schema.Projection) Fit {
	t, key, config := e.Connector.orGeneric().types, b.isKey(p.Field), e.config(b, p.Field)
	if t == nil || config.DDL != "" {
		return Fits
	}
	want := e.defaultType(p, key, config)
	converts := slices.Contains(t.converts[column.Type], want.spelled) || t.exhaustive && want == t.byKind[kindJSON]
	switch {
	case column.Type == "":
		return FitUnknown
	case column.Type == want.reported || slices.Contains(t.fits[column.Type], want.spelled):
		return Fits
	case converts && !key:
		return Converts
	case converts || t.exhaustive || slices.Contains(t.refuses[column.Type], want.spelled):
		return Incompatible
	case key && column.DDL == "" && t.distinct(column.Type, want.reported):
		return Incompatible
	}
	return FitUnknown
}

// distinct reports whether two of the connector's own choices are sure to be different types in the destination.
func (t *typeSystem) distinct(x, y string) bool {
	basic := []kind{kindBoolean, kindInteger, kindString}
	return t.names != nil || slices.Contains(basic, kind(x)) && slices.Contains(basic, kind(y))
}

// Rounds reports whether converting the column for the field can lose precision. That is so when the field asks
// for a float, and the column holds exact numbers or has a DDL that the model cannot read.
func (e Endpoint) Rounds(column *Column, b *Binding, p *schema.Projection) bool {
	t := e.Connector.orGeneric().types
	if t == nil {
		return false
	}
	want := e.defaultType(p, b.isKey(p.Field), e.config(b, p.Field))
	float := want == t.byKind[kindNumber] || t.names == nil && want == t.byKind[kindNumberString]
	return float && (slices.Contains(t.exact, column.Type) || column.Type == "" && column.DDL != "")
}
