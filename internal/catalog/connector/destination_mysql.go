package connector

import "strings"

var (
	_ = register(mysqlFamily("MySQL", "JSON", "VARCHAR(256)",
		"amazon-aurora-mysql", "amazon-rds-mysql", "google-cloud-sql-mysql", "mysql-heatwave"))
	_ = registerVariant("mariadb", mysqlFamily("MariaDB", "LONGTEXT", "VARCHAR(256)", "amazon-rds-mariadb"))
	_ = registerVariant("singlestore", singleStore())
)

func singleStore() Connector {
	c := mysqlFamily("SingleStore", "JSON", "TEXT")
	c.types.unrecorded = []string{
		"BIGINT to LONGTEXT", "NUMERIC(65,0) to LONGTEXT", "DOUBLE PRECISION to LONGTEXT", "JSON to LONGTEXT",
		"LONGBLOB to LONGTEXT", "DATE to LONGTEXT", "DATETIME(6) to LONGTEXT", "TIME(6) to LONGTEXT", "LONGTEXT to JSON",
	}
	return c
}

// mysqlFamily describes the servers of the MySQL connector, which differ in their types for JSON and for a string key.
func mysqlFamily(title, jsonType, keyType string, aliases ...string) Connector {
	return sqlDatabase(Connector{
		Name: "mysql", title: title, aliases: aliases, CaseInsensitive: true,
		names:  naming{quote: backticked, maxLength: 64, column: always(mysqlName), table: always(mysqlName)},
		tables: tableRules{widensStrings: true},
		types: &typeSystem{
			rules: []typeRule{
				{of: boolean, as: "BOOLEAN"},
				{of: wideInteger, as: "NUMERIC(65,0)"},
				{of: integer, as: "BIGINT"},
				{of: integerString, as: "NUMERIC(65,0)", when: lengthUpTo(65)},
				{of: number | numberString, as: "DOUBLE PRECISION"},
				{of: jsonValue, as: jsonType},
				{of: binary, as: "VARBINARY(256)", when: both(isKey, nativeBinary)},
				{of: binary, as: "LONGBLOB", when: nativeBinary},
				{of: date, as: "DATE", when: typedDates},
				{of: dateTime, as: "DATETIME(6)", when: typedDates},
				{of: timeOfDay, as: "TIME(6)", when: typedDates},
				{of: text, as: keyType, when: isKey},
				{of: text, as: "LONGTEXT"},
			},
			numbers: []string{"BIGINT", "NUMERIC(65,0)", "DOUBLE PRECISION"},
			converts: map[string][]string{
				"LONGTEXT": {"BIGINT", "NUMERIC", "DOUBLE", "JSON", "LONGBLOB", "VARBINARY", "DATE", "DATETIME", "TIME"},
				"LONGBLOB": {"VARCHAR"},
				"JSON":     {anyType},
			},
		},
		dialect: dialect{
			// The server's mode decides: the default, ANSI_QUOTES, or NO_BACKSLASH_ESCAPES.
			syntax: []syntax{
				{quotes: "'\"`", escaping: `'"`, comments: []string{"#"}},
				{quotes: "'\"`", escaping: `'`, comments: []string{"#"}},
				{quotes: "'\"`", comments: []string{"#"}},
			},
			decimal: decimalNamed("DECIMAL"), varchar: "VARCHAR",
			typeNames: typeNames(`
				tinyint, boolean, bool, int1; smallint, int2; mediumint, int3; int, integer, int4; bigint, int8, serial;
				decimal, numeric, dec, fixed; float, float4; double, double precision, real, float8; bit;
				char, character, nchar, national; varchar, character varying, nvarchar; tinytext; text; mediumtext, long;
				longtext; binary; varbinary; tinyblob; blob; mediumblob; longblob; enum; set;
				date; datetime; timestamp; time; year; vector; uuid; inet4; inet6; bson; geography; geographypoint;
				geometry; point; linestring; polygon; multipoint; multilinestring; multipolygon; geometrycollection;` +
				strings.ToLower(jsonType) + ": json"),
		},
	})
}

// mysqlName replaces trailing spaces. The connector also takes each byte of the name for a Latin-1 character.
func mysqlName(name string) string {
	trimmed := strings.TrimRight(name, " ")
	latin1 := make([]rune, len(trimmed))
	for i := range len(trimmed) {
		latin1[i] = rune(trimmed[i])
	}
	return string(latin1) + strings.Repeat("_", len(name)-len(trimmed))
}
