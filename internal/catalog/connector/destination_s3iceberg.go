package connector

import (
	"strings"

	"tidegate.dev/tidegate/internal/catalog/schema"
)

const variantColumns, nanosecondTimestamps = "advanced.variant_columns", "advanced.nanosecond_timestamps"

var _ = register(Connector{
	Name: "s3-iceberg", title: "S3 Iceberg", Backfill: AlwaysDrops, HasFlags: true, CaseInsensitive: true,
	options: []string{OptionIgnoreStringFormat}, checkOption: needsStringOrVariant,
	settings: []string{variantColumns, nanosecondTimestamps},
	demands:  demands{keys: required},
	names: naming{
		tableKey: "table", schemaKey: "namespace", maxLength: 255, table: always(strings.ToLower), renamesPath: true,
	},
	tables: tableRules{delta: deltaAlways, notNull: notNullWithDefault},
	types: &typeSystem{
		rules: []typeRule{
			{of: boolean, as: "boolean"},
			{of: integer | integerString, as: "long"},
			{of: number | numberString, as: "double"},
			{of: jsonValue, as: "variant", when: both(setTo(variantColumns, "true"), mayBeVariant)},
			{of: base64, as: "binary"},
			{of: date, as: "date"},
			{of: dateTime, as: "timestamptz_ns", when: setTo(nanosecondTimestamps, "true")},
			{of: dateTime, as: "timestamptz"},
			{of: text | jsonValue, as: "string"},
		},
		converts: map[string][]string{
			"string":         {"variant"},
			"variant":        {anyType},
			"timestamptz":    {"timestamptz_ns"},
			"timestamptz_ns": {"timestamptz"},
		},
		conversionsEmpty: true,
	},
})

func mayBeVariant(f field) bool { return !f.key && !f.config.IgnoreStringFormat }

func needsStringOrVariant(c *Connector, option string, field *schema.Projection) error {
	if field.Types&schema.String != 0 || c.setting(variantColumns) != "" {
		return nil
	}
	return refuse(ErrUnsupported, "%s fails after the publication on %s for a field that is not a string; remove it",
		c.program(), option)
}
