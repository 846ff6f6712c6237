package connector

import "regexp"

// dekafImagePrefix starts the names under which Estuary lists Dekaf's variants. No such image exists.
const dekafImagePrefix = "dekaf-"

// Dekaf serves collections to Kafka consumers, with Avro's field names. A task has the endpoint dekaf in place of a
// connector. A backfill makes the consumers read the topic again.
var Dekaf = register(Connector{
	Name: "dekaf", title: "Dekaf", builtIn: true, Backfill: Resends, otherOptions: ignored,
	demands: demands{keys: optional, root: optional},
	names: naming{
		tableKey: "topic_name", column: replacing("/"), allowed: regexp.MustCompile(`^[A-Za-z_][A-Za-z0-9_]*$`),
	},
	tables: tableRules{delta: deltaAlways},
})
