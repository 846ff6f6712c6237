package connector

import (
	"cmp"
	"strings"
)

const fieldNameCase, tableNameCase = "advanced.field_name_case", "advanced.table_identifier_case"

var _ = register(Connector{
	Name: "iceberg", title: "Iceberg", aliases: []string{"bauplan", "dremio"},
	Backfill: AlwaysDrops, HasFlags: true, CaseInsensitive: true,
	options:  []string{OptionCastToString, OptionNullable},
	settings: []string{fieldNameCase, tableNameCase},
	demands:  demands{keys: required},
	names: naming{
		tableKey: "table", schemaKey: "namespace", maxLength: 255,
		column: icebergColumn, table: icebergTable, renamesPath: true,
	},
	tables: tableRules{delta: deltaNever},
	types: &typeSystem{
		rules: []typeRule{
			{of: boolean, as: "boolean"},
			{of: wideInteger, as: "decimal(38, 0)"},
			{of: integer, as: "long"},
			{of: integerString, as: "decimal(38, 0)", when: lengthUpTo(38)},
			{of: number | numberString, as: "double"},
			{of: binary, as: "binary"},
			{of: date, as: "date"},
			{of: dateTime, as: "timestamptz"},
			{of: text | jsonValue, as: "string"},
		},
		numbers:  []string{"long", "decimal(38, 0)", "double"},
		converts: map[string][]string{"string": {anyType}, "binary": {"string"}},
	},
})

func icebergColumn(c *Connector, field string) string { return inCase(c.setting(fieldNameCase), field) }

func icebergTable(c *Connector, table string) string {
	return inCase(cmp.Or(c.setting(tableNameCase), "lowercase"), keeping(isPlain, table))
}

func inCase(setting, name string) string {
	switch setting {
	case "lowercase":
		return strings.ToLower(name)
	case "uppercase":
		return strings.ToUpper(name)
	}
	return name
}
