package connector

var (
	_ = register(Connector{
		Name: "eventbridge", Backfill: Resends, HasFlags: true,
		demands: demands{keys: optional, root: required, forbidding: "EventBridge only materializes the full document"},
		names:   naming{tableKey: "source"},
		tables:  tableRules{delta: deltaAlways, failsUnderRetain: true},
	})
	_ = register(Connector{
		Name: "google-sheets", Backfill: Resends, otherOptions: ignored,
		demands: demands{keys: required, root: required, anyField: true},
		names:   naming{tableKey: "sheet"},
		tables:  tableRules{delta: deltaNever},
	})
	_ = register(service("google-pubsub", "topic",
		demands{keys: optional, root: required, forbidding: "PubSub only materializes the full document"}))
	_ = register(service("kafka", "topic", demands{keys: optional, root: optional, anyField: true}))
	_ = register(service("pinecone", "namespace", demands{keys: required, root: required, anyField: true}))
	_ = register(service("slack", "channel",
		demands{keys: required, root: optional, anyField: true, fields: []string{"ts", "text"}}))
	_ = register(service("sns", "topic_name",
		demands{keys: optional, root: required, forbidding: "SNS only materializes the full document"}))
	_ = register(service("webhook", "relativePath",
		demands{keys: required, root: required, forbidding: "Webhooks only materialize the full document"}))
)

// service describes a connector that sends each document on, and ignores every option.
func service(name, tableKey string, d demands) Connector {
	return Connector{
		Name: name, Backfill: Resends, otherOptions: ignored, demands: d,
		names:  naming{tableKey: tableKey},
		tables: tableRules{delta: deltaAlways},
	}
}
