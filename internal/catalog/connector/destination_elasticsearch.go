package connector

import (
	"slices"
	"strings"
)

var (
	_ = register(searchEngine("Elasticsearch", "flattened"))
	_ = registerVariant("opensearch", searchEngine("OpenSearch", "flat_object"))
)

// searchEngine describes the servers of the Elasticsearch connector, which converts nothing.
func searchEngine(title, jsonType string) Connector {
	return Connector{
		Name: "elasticsearch", title: title, Backfill: AlwaysDrops, HasFlags: true,
		options: []string{OptionKeyword, OptionRouting, OptionMapping},
		demands: demands{keys: required},
		names:   naming{tableKey: "index", column: always(elasticsearchName)},
		tables:  tableRules{notNull: notNullNever},
		types: &typeSystem{
			arraysAsItems: true,
			rules: []typeRule{
				{of: several | array, as: jsonType},
				{of: anyClass, derive: mappedType, when: hasMapping},
				{of: object, as: jsonType},
				{of: boolean, as: "boolean"},
				{of: integer, as: "keyword", when: asKeyword},
				{of: wideInteger, as: "unsigned_long", when: hasWideMaximum},
				{of: integer, as: "long"},
				{of: integerString, as: "long", when: lengthUpTo(18)},
				{of: integerString, as: "unsigned_long"},
				{of: number | numberString, as: "double"},
				{of: base64, as: "binary"},
				{of: date, as: "date"},
				{of: dateTime, as: "date", format: "date-time"},
				{of: ipAddress, as: "ip"},
				{of: text, as: "keyword", when: isKey},
				{of: text, as: "keyword", when: asKeyword},
				{of: text, as: "text"},
			},
			comparesFormats: func(f field) bool { return !f.endpoint.Flags.On("ignore_mapping_format_changes") },
		},
	}
}

func hasMapping(f field) bool     { return f.config.Mapping.Type != "" }
func asKeyword(f field) bool      { return f.config.Keyword }
func hasWideMaximum(f field) bool { return f.MaximumBits > 0 }

func mappedType(f field) columnType {
	mapping := f.config.Mapping
	return columnType{declared: mapping.Type, reported: strings.ToLower(mapping.Type), format: mapping.Format}
}

// metadataFields belong to the index itself.
var metadataFields = strings.Fields("_id _index _source _size _doc_count _field_names _ignored _routing _tier")

func elasticsearchName(field string) string {
	name := strings.ReplaceAll(field, ".", "_")
	if slices.Contains(metadataFields, name) {
		return name + "_flow"
	}
	return name
}
