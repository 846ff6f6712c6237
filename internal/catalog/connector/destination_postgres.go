package connector

var postgresSyntax = []syntax{{quotes: `'"`, dollarQuotes: true, dollarTags: true, escapeStrings: true}}

var _ = register(sqlDatabase(Connector{
	Name: "postgres", title: "PostgreSQL",
	aliases: []string{
		"alloydb", "amazon-aurora-postgres", "amazon-rds-postgres", "google-cloud-sql-postgres", "supabase-postgres",
		"timescaledb",
	},
	names: naming{
		schemaKey: "schema", quote: doubleQuoted,
		column: always(func(name string) string { return cutTo(63, name) }),
	},
	types: &typeSystem{
		rules: []typeRule{
			{of: boolean, as: "BOOLEAN"},
			{of: wideInteger | integerString, as: "NUMERIC"},
			{of: integer, as: "BIGINT", accepts: []string{"INTEGER"}},
			{of: number, as: "DOUBLE PRECISION"},
			{of: numberString, as: "DECIMAL"},
			{of: jsonb, as: "JSONB", when: byDefault("jsonb")},
			{of: jsonValue, as: "JSON"},
			{of: binary, as: "BYTEA", when: nativeBinary},
			{of: date, as: "DATE", when: typedDates},
			{of: dateTime, as: "TIMESTAMPTZ", when: typedDates},
			{of: timeOfDay, as: "TIME", when: typedDates},
			{of: duration, as: "INTERVAL"},
			{of: uuid, as: "UUID", accepts: []string{"TEXT", "VARCHAR"}},
			{of: ipAddress, as: "CIDR"},
			{of: macAddress, as: "MACADDR"},
			{of: macAddress8, as: "MACADDR8"},
			{of: enum, as: "ENUM", reported: userDefined, when: both(notKey, byDefault("enum"))},
			{of: text, as: "TEXT", accepts: []string{"VARCHAR"}},
		},
		numbers: []string{"BIGINT", "NUMERIC", "DOUBLE PRECISION"},
		converts: map[string][]string{
			"TEXT":  {"BIGINT", "NUMERIC", "DOUBLE PRECISION", "DATE", "TIMESTAMPTZ", "TIME", "BYTEA", "ENUM", "JSON", "JSONB"},
			"BYTEA": {"TEXT", "VARCHAR"},
			"ENUM":  {"TEXT", "VARCHAR"},
			"JSONB": {"JSON"},
			"JSON":  {anyType},
		},
		unrecorded: []string{"DOUBLE PRECISION to TEXT"},
	},
	dialect: dialect{
		syntax: postgresSyntax, decimal: decimalNamed("NUMERIC"), varchar: "VARCHAR", dropsIfExists: true,
		typeNames: typeNames(`
			smallint, int2, smallserial, serial2; integer, int, int4, serial, serial4; bigint, int8, bigserial, serial8;
			numeric, decimal, dec; real, float4; double precision, float8, float; boolean, bool; money; oid;
			text; character varying, varchar, char varying; character, char, bpchar, nchar; name;
			bytea; bit; bit varying, varbit; date; time without time zone, time; time with time zone, timetz; interval;
			timestamp without time zone, timestamp; timestamp with time zone, timestamptz;
			json; jsonb; jsonpath; xml; uuid; cidr; inet; macaddr; macaddr8; tsvector; tsquery; pg_lsn; ARRAY: array;
			point; line; lseg; box; path; polygon; circle; int4range; int8range; numrange; daterange; tsrange; tstzrange;
			int4multirange; int8multirange; nummultirange; datemultirange; tsmultirange; tstzmultirange`),
	},
}))
