package connector

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"tidegate.dev/tidegate/internal/catalog/schema"
)

// dialect describes the SQL in which a destination reads a DDL. The zero value is an unknown dialect.
type dialect struct {
	// syntax lists the ways in which the destination may tell quoted text and comments.
	syntax []syntax
	// typeNames leads from each built-in type's name to the one that the destination reports for it.
	typeNames map[string]string
	// reportsArguments says that a reported type includes its length or precision.
	reportsArguments bool
	// takesMax says that a length may be MAX.
	takesMax bool

	// decimal and varchar spell an exact number and a bounded string, for suggestions.
	decimal func(precision, scale int) string
	varchar string

	// castsToFirstWord says that the connector also casts values to the DDL's text up to its first space.
	castsToFirstWord bool
	// wrapsNullable says that the connector writes Nullable(DDL) for an optional field.
	wrapsNullable bool
}

const maxLength = "max"

// typeNames reads groups of synonyms between semicolons. The destination reports each group by its first name,
// or by what stands before a colon, which a DDL cannot use.
func typeNames(groups string) map[string]string {
	names := map[string]string{}
	for group := range strings.SplitSeq(groups, ";") {
		reported, synonyms, renamed := strings.Cut(group, ":")
		if !renamed {
			synonyms = group
			reported, _, _ = strings.Cut(group, ",")
		}
		for name := range strings.SplitSeq(synonyms, ",") {
			names[strings.TrimSpace(name)] = strings.TrimSpace(reported)
		}
	}
	return names
}

func decimalNamed(name string) func(precision, scale int) string {
	return func(precision, scale int) string { return fmt.Sprintf("%s(%d,%d)", name, precision, scale) }
}

// reported is the type as the destination's information schema names it, or "" if only the database can tell.
func (d dialect) reported(def definition) string {
	const singlePrecisionBits = 24
	name := d.typeNames[def.name]
	switch {
	case def.array && (name != "" || def.name == ""):
		return d.typeNames["array"]
	case name == "":
		return ""
	case def.name == "float" && def.size() > singlePrecisionBits:
		return d.typeNames["double precision"]
	case def.name == "float" && def.size() > 0:
		return cmp.Or(d.typeNames["float4"], d.typeNames["real"])
	case d.reportsArguments && def.arguments != "":
		return name + "(" + strings.ReplaceAll(def.arguments, ",", ", ") + ")"
	}
	return name
}

// missingType is the type of a DDL if the destination has no such type built in, or else empty.
func (d dialect) missingType(def definition) string {
	// Words can follow a type that are no clause, as in INTERVAL DAY TO SECOND.
	firstWord, _, _ := strings.Cut(def.name, " ")
	switch {
	case d.typeNames == nil:
	case def.array && d.typeNames["array"] == "":
		return "array"
	case def.name == "":
	case d.typeNames[def.name] == "" && meaningOf(def.name) != nil:
		return def.name
	case d.typeNames[def.name] == "" && d.typeNames[firstWord] == "":
		return firstWord
	case def.arguments == maxLength && !d.takesMax:
		return def.name + "(max)"
	}
	return ""
}

// meaning is what some type names stand for, in the dialects that have them.
type meaning struct {
	// like is the schema of a field that such a type is used for.
	like  schema.Location
	names string
	exact bool
}

var meanings = []meaning{
	{like: ofType(schema.Boolean), names: "boolean, bool, bit"},
	{like: ofType(schema.Integer), names: "bigint, integer, int, smallint, tinyint, mediumint, byteint, long, " +
		"int2, int4, int8, int16, int32, int64, uint8, uint16, uint32"},
	{like: ofFormat("integer"), exact: true, names: "numeric, decimal, dec, number, bignumeric, bigdecimal, " +
		"hugeint, int128, uint64"},
	{like: ofType(schema.Number), names: "double precision, double, float, real, float4, float8, float32, float64"},
	{like: ofType(schema.String), names: "text, string, varchar, varchar2, nvarchar, character varying, char, nchar, " +
		"character, tinytext, mediumtext, longtext, ntext, clob, fixedstring"},
	{like: schema.Location{Types: schema.String, ContentEncoding: "base64"},
		names: "bytea, bytes, binary, varbinary, varbyte, blob, mediumblob, longblob"},
	{like: ofType(schema.Object), names: "json, jsonb, variant, super, object, array"},
	{like: ofFormat("date"), names: "date, date32"},
	{like: ofFormat("date-time"), names: "timestamp, timestamptz, timestamp with time zone, " +
		"timestamp without time zone, timestamp with local time zone, timestamp_ltz, timestamp_ntz, timestamp_tz, " +
		"datetime, datetime2, datetime64, datetimeoffset"},
	{like: ofFormat("time"), names: "time, timetz, time with time zone, time without time zone"},
	{like: ofFormat("uuid"), names: "uuid, uniqueidentifier"},
}

func meaningOf(name string) *meaning {
	i := slices.IndexFunc(meanings, func(m meaning) bool { return slices.Contains(strings.Split(m.names, ", "), name) })
	if i < 0 {
		return nil
	}
	return &meanings[i]
}

// equivalent is this destination's type for one that another dialect spells, or "" if there is none to suggest.
func (c *Connector) equivalent(def definition) string {
	m := meaningOf(def.name)
	if def.array {
		m = meaningOf("array")
	}
	first, second, _ := strings.Cut(def.arguments, ",")
	size, _ := strconv.Atoi(first)
	scale, _ := strconv.Atoi(second)
	switch {
	case m == nil:
		return ""
	case m.exact && size > 0 && c.dialect.decimal != nil:
		return c.dialect.decimal(size, scale)
	case slices.Contains(boundedStrings, def.name) && !def.array && size > 0 && c.dialect.varchar != "":
		return fmt.Sprintf("%s(%d)", c.dialect.varchar, size)
	}
	own, _ := field{endpoint: Endpoint{Connector: c}, Location: m.like}.ownType()
	return own.declared
}

func ofType(types schema.Types) schema.Location { return schema.Location{Types: types} }

func ofFormat(format string) schema.Location {
	return schema.Location{Types: schema.String, Format: format}
}
