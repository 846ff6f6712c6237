package connector

import (
	"slices"
	"strings"
)

// Types as PostgreSQL's information schema reports them.
const (
	pgBigint    = "bigint"
	pgNumeric   = "numeric"
	pgDouble    = "double precision"
	pgText      = "text"
	pgVarchar   = "character varying"
	pgTime      = "time without time zone"
	pgTimestamp = "timestamp with time zone"
	pgEnum      = "USER-DEFINED"
)

var postgresTypes = &typeSystem{
	byKind: map[kind]columnType{
		kindBoolean:       {"BOOLEAN", "boolean"},
		kindInteger:       {"BIGINT", pgBigint},
		kindWideInteger:   {"NUMERIC", pgNumeric},
		kindNumber:        {"DOUBLE PRECISION", pgDouble},
		kindJSON:          {"JSON", "json"},
		kindJSONB:         {"JSONB", "jsonb"},
		kindString:        {"TEXT", pgText},
		kindEnum:          {"ENUM", pgEnum},
		kindBinary:        {"BYTEA", "bytea"},
		kindIntegerString: {"NUMERIC", pgNumeric},
		kindNumberString:  {"DECIMAL", pgNumeric},
		kindDate:          {"DATE", "date"},
		kindDateTime:      {"TIMESTAMPTZ", pgTimestamp},
		kindTime:          {"TIME", pgTime},
		kindDuration:      {"INTERVAL", "interval"},
		kindUUID:          {"UUID", "uuid"},
		kindIPv4:          {"CIDR", "cidr"},
		kindIPv6:          {"CIDR", "cidr"},
		kindMAC:           {"MACADDR", "macaddr"},
		kindMAC8:          {"MACADDR8", "macaddr8"},
	},
	names: typeNames(`
		smallint, int2, smallserial, serial2; integer, int, int4, serial, serial4; bigint, int8, bigserial, serial8;
		numeric, decimal, dec; real, float4; double precision, float8, float; boolean, bool; money; oid;
		text; character varying, varchar, char varying; character, char, bpchar, nchar; name; bytea; bit; bit varying, varbit;
		date; time without time zone, time; time with time zone, timetz; interval;
		timestamp without time zone, timestamp; timestamp with time zone, timestamptz;
		json; jsonb; jsonpath; xml; uuid; cidr; inet; macaddr; macaddr8; tsvector; tsquery; pg_lsn;
		point; line; lseg; box; path; polygon; circle; int4range; int8range; numrange; daterange; tsrange; tstzrange;
		int4multirange; int8multirange; nummultirange; datemultirange; tsmultirange; tstzmultirange`),
	exact: []string{pgBigint, pgNumeric},
	fits:  map[string][]string{"integer": {"BIGINT"}, pgText: {"UUID"}, pgVarchar: {"TEXT", "UUID"}},
	converts: map[string][]string{
		pgBigint:    {"DOUBLE PRECISION", "NUMERIC", "TEXT"},
		pgNumeric:   {"DOUBLE PRECISION", "TEXT"},
		pgDouble:    {"TEXT"},
		"date":      {"TEXT"},
		pgTime:      {"TEXT"},
		pgTimestamp: {"TEXT"},
		"bytea":     {"TEXT"},
		pgEnum:      {"TEXT"},
		pgText:      {"BYTEA", "ENUM"},
		pgVarchar:   {"BYTEA", "ENUM"},
		"json":      {"JSONB", "TEXT"},
		"jsonb":     {"TEXT"},
	},
	exhaustive: true,
}

var snowflakeTypes = withCasts(typeSystem{
	byKind: map[kind]columnType{
		kindBoolean:       {"BOOLEAN", "boolean"},
		kindInteger:       {"INTEGER", "number"},
		kindWideInteger:   {"INTEGER", "number"},
		kindNumber:        {"FLOAT", "float"},
		kindJSON:          {"VARIANT", "variant"},
		kindString:        {"TEXT", "text"},
		kindBinary:        {"BINARY", "binary"},
		kindIntegerString: {"INTEGER", "number"},
		kindNumberString:  {"FLOAT", "float"},
		kindDate:          {"DATE", "date"},
		kindDateTime:      {"TIMESTAMP_LTZ", "timestamp_ltz"},
	},
	maxDigits: 38,
	names: typeNames(`
		number, numeric, decimal, dec, integer, int, bigint, smallint, tinyint, byteint;
		float, float4, float8, double, double precision, real; boolean; binary, varbinary;
		text, varchar, string, char, character, nchar, nvarchar, char varying; variant; object; geography; geometry;
		date; time; timestamp_ltz, timestampltz, timestamp with local time zone;
		timestamp_ntz, timestampntz, datetime, timestamp without time zone; timestamp_tz, timestamptz, timestamp with time zone`),
	exact: []string{"number"},
}, kindJSON, kindBinary)

var bigQueryTypes = withCasts(typeSystem{
	byKind: map[kind]columnType{
		kindBoolean:       {"BOOLEAN", "boolean"},
		kindInteger:       {"INTEGER", "integer"},
		kindWideInteger:   {"BIGNUMERIC(38,0)", "bignumeric"},
		kindNumber:        {"FLOAT64", "float"},
		kindJSON:          {"JSON", "json"},
		kindString:        {"STRING", "string"},
		kindBinary:        {"BYTES", "bytes"},
		kindIntegerString: {"BIGNUMERIC(38,0)", "bignumeric"},
		kindNumberString:  {"FLOAT64", "float"},
		kindDate:          {"DATE", "date"},
		kindDateTime:      {"TIMESTAMP", "timestamp"},
	},
	maxDigits: 38,
	jsonFlag:  flagObjectsAsJSON,
	names: typeNames(`
		integer, int64, int, smallint, bigint, tinyint, byteint; numeric, decimal; bignumeric, bigdecimal; float, float64;
		boolean, bool; string; bytes; json; date; datetime; time; timestamp; interval; geography; record, struct`),
	exact: []string{"integer", "numeric", "bignumeric"},
}, kindJSON, kindBinary)

var (
	mysqlTypes       = mysqlFamily(columnType{"JSON", "json"}, columnType{"VARCHAR(256)", "varchar"})
	mariaDBTypes     = mysqlFamily(columnType{"LONGTEXT", "longtext"}, columnType{"VARCHAR(256)", "varchar"})
	singleStoreTypes = mysqlFamily(columnType{"JSON", "json"}, columnType{"TEXT", "text"})
)

func mysqlFamily(json, stringKey columnType) *typeSystem {
	return withCasts(typeSystem{
		byKind: map[kind]columnType{
			kindBoolean:       {"BOOLEAN", "tinyint"},
			kindInteger:       {"BIGINT", "bigint"},
			kindWideInteger:   {"NUMERIC(65,0)", "decimal"},
			kindNumber:        {"DOUBLE PRECISION", "double"},
			kindJSON:          json,
			kindString:        {"LONGTEXT", "longtext"},
			kindBinary:        {"LONGBLOB", "longblob"},
			kindIntegerString: {"NUMERIC(65,0)", "decimal"},
			kindNumberString:  {"DOUBLE PRECISION", "double"},
			kindDate:          {"DATE", "date"},
			kindDateTime:      {"DATETIME(6)", "datetime"},
			kindTime:          {"TIME(6)", "time"},
		},
		forKeys:   map[kind]columnType{kindString: stringKey, kindBinary: {"VARBINARY(256)", "varbinary"}},
		maxDigits: 65,
		names: typeNames(`
			tinyint, boolean, bool; smallint; mediumint; int, integer; bigint; decimal, numeric, dec, fixed; float;
			double, double precision; bit; char, character; varchar, character varying; tinytext; text; mediumtext; longtext;
			binary; varbinary; tinyblob; blob; mediumblob; longblob; enum; date; datetime; timestamp; time; year;` +
			json.reported + ", json"),
		exact: []string{"bigint", "decimal"},
	}, kindJSON)
}

// withCasts adds what is known from adding and removing castToString: every type but the boolean is converted to a
// string, and a string only to the given kinds.
func withCasts(t typeSystem, fromString ...kind) *typeSystem {
	t.converts, t.refuses = map[string][]string{}, map[string][]string{}
	text := t.byKind[kindString]
	for k, other := range t.byKind {
		to, from := t.converts, t.refuses
		if k == kindBoolean {
			to = t.refuses
		}
		if slices.Contains(fromString, k) {
			from = t.converts
		}
		to[other.reported] = append(to[other.reported], text.spelled)
		from[text.reported] = append(from[text.reported], other.spelled)
	}
	return &t
}

// Of the other destinations' conversions, only that of a boolean to a string is known.
var booleansConvert, booleansDrop = func() (convert, drop *typeSystem) {
	convert, drop = genericTypes(), genericTypes()
	toString := map[string][]string{string(kindBoolean): {string(kindString)}}
	convert.converts, drop.refuses = toString, toString
	return convert, drop
}()

// genericTypes stand for types that are not modelled. A column is taken to fit for as long as its field keeps its kind.
func genericTypes() *typeSystem {
	t := &typeSystem{
		byKind: map[kind]columnType{},
		exact:  []string{string(kindInteger), string(kindWideInteger), string(kindIntegerString)},
	}
	for k := range postgresTypes.byKind {
		t.byKind[k] = columnType{string(k), string(k)}
	}
	return t
}

// typeNames reads groups of synonyms, each led by the name that the destination reports.
func typeNames(groups string) map[string]string {
	names := map[string]string{}
	for group := range strings.SplitSeq(groups, ";") {
		synonyms := strings.Split(group, ",")
		for _, name := range synonyms {
			names[strings.TrimSpace(name)] = strings.TrimSpace(synonyms[0])
		}
	}
	return names
}
