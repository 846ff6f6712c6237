package connector

import "tidegate.dev/tidegate/internal/catalog/selection"

//go:generate go test . -ginkgo.focus=documentation -update

// The connectors that have a rule of their own somewhere.
const (
	postgres      = "postgres"
	mysql         = "mysql"
	snowflake     = "snowflake"
	redshift      = "redshift"
	databricks    = "databricks"
	fabric        = "azure-fabric-warehouse"
	clickhouse    = "clickhouse"
	s3Iceberg     = "s3-iceberg"
	elasticsearch = "elasticsearch"
)

// treatment is what a connector does with a field config key that it does not act on.
type treatment uint8

const (
	refused   treatment = iota // the publication fails
	ignored                    // it is accepted, and has no effect
	failsLate                  // it is published, and the task fails when it opens a file
)

var sqlOptions = []string{OptionCastToString, OptionDDL, OptionIgnoreStringFormat}

// connectors is the support table. The one in docs/connectors.md is generated from it.
var connectors = []*Connector{
	database(Connector{
		Name: postgres, schemaKey: "schema", types: postgresTypes, syntax: postgresSyntax, fold: cutTo(63), quote: doubleQuoted,
		variants: []string{
			"alloydb", "amazon-aurora-postgres", "amazon-rds-postgres", "google-cloud-sql-postgres", "supabase-postgres", "timescaledb",
		},
	}),
	database(Connector{
		Name: mysql, types: mysqlTypes, syntax: mysqlSyntax, fold: foldMySQL, quote: backticked, CaseInsensitive: true, maxName: 64,
		variants: []string{
			"amazon-aurora-mysql", "amazon-rds-mariadb", "amazon-rds-mysql", "google-cloud-sql-mysql", "mariadb", "mysql-heatwave", "singlestore",
		},
	}),
	database(Connector{
		Name: "sqlserver", schemaKey: "schema", types: booleansConvert, syntax: sqlServerSyntax, quote: bracketed, CaseInsensitive: true, maxName: 128,
		variants: []string{"amazon-rds-sqlserver", "azure-sqlserver", "google-cloud-sql-sqlserver"},
	}),
	database(Connector{
		Name: snowflake, schemaKey: "schema", types: snowflakeTypes, syntax: snowflakeSyntax, fold: foldSnowflake, quote: doubleQuoted, maxName: 255,
	}),
	database(Connector{
		Name: "bigquery", schemaKey: "dataset", types: bigQueryTypes, syntax: googleSyntax, fold: foldBigQuery, quote: backtickedEscaping,
		CaseInsensitive: true, maxName: 300,
	}),
	database(Connector{
		Name: redshift, schemaKey: "schema", types: booleansDrop, syntax: redshiftSyntax, fold: foldRedshift, quote: doubleQuoted, CaseInsensitive: true,
	}),
	database(Connector{
		Name: databricks, schemaKey: "schema", types: booleansConvert, syntax: databricksSyntax, fold: foldDatabricks, quote: backticked,
		CaseInsensitive: true, maxName: 255,
	}),
	database(Connector{Name: "motherduck", schemaKey: "schema", types: booleansDrop, syntax: postgresSyntax, quote: doubleQuoted, CaseInsensitive: true}),
	database(Connector{Name: fabric, schemaKey: "schema", types: booleansConvert, syntax: sqlServerSyntax, quote: bracketed, CaseInsensitive: true}),
	database(Connector{Name: clickhouse, types: booleansConvert, syntax: clickHouseSyntax, quote: backtickedEscaping, maxName: 256}),
	database(Connector{
		Name: "spanner", schemaKey: "schema", types: booleansDrop, syntax: googleSyntax, fold: foldSpanner, quote: backtickedEscaping,
		delta: deltaNever, maxName: 128,
	}),
	{Name: "sqlite", Backfill: Resends, SQL: true, options: sqlOptions, tableKey: "table", syntax: sqliteSyntax, delta: deltaNever},

	store(Connector{
		Name: "iceberg", options: []string{OptionCastToString, OptionNullable}, demands: allKeys, types: booleansConvert,
		tableKey: "table", schemaKey: "namespace", delta: deltaNever, CaseInsensitive: true, maxName: 255, variants: []string{"bauplan", "dremio"},
	}),
	store(Connector{
		Name: s3Iceberg, options: []string{OptionIgnoreStringFormat}, demands: allKeys, types: genericTypes(),
		tableKey: "table", schemaKey: "namespace", delta: deltaAlways, CaseInsensitive: true, maxName: 255,
	}),
	store(Connector{
		Name: elasticsearch, options: []string{OptionKeyword, OptionRouting, OptionMapping}, demands: allKeys, types: genericTypes(),
		tableKey: "index", fold: foldElasticsearch, variants: []string{"opensearch"},
	}),
	store(Connector{
		Name: "mongodb", demands: keysAndDocument.only("MongoDB only materializes the full document"), types: genericTypes(),
		tableKey: "collection", variants: []string{"cosmosdb-mongodb"},
	}),
	store(Connector{Name: "dynamodb", demands: keysAndDocument.withKeys(2), types: genericTypes(), tableKey: "table", delta: deltaNever}),
	store(Connector{Name: "bigtable", demands: keysAndDocument, types: genericTypes(), tableKey: "table", delta: deltaNever}),

	files("s3-parquet", failsLate, OptionCastToString),
	files("gcs-parquet", failsLate, OptionCastToString),
	files("azure-blob-parquet", failsLate, OptionCastToString),
	files("s3-csv", ignored),
	files("gcs-csv", ignored),

	sink(Connector{Name: "eventbridge", HasFlags: true, tableKey: "source", demands: document.only("EventBridge only materializes the full document")}),
	sink(Connector{Name: "hubspot", HasFlags: true, tableKey: "object", fold: foldHubSpot, demands: oneKey}),
	{Name: "google-sheets", Backfill: Resends, others: ignored, tableKey: "sheet", demands: keysAndDocument, delta: deltaNever},
	sink(Connector{Name: "kafka", others: ignored, tableKey: "topic", demands: nothing}),
	sink(Connector{Name: "google-pubsub", others: ignored, tableKey: "topic", demands: document.only("PubSub only materializes the full document")}),
	sink(Connector{Name: "sns", others: ignored, tableKey: "topic_name", demands: document.only("SNS only materializes the full document")}),
	sink(Connector{Name: "webhook", others: ignored, tableKey: "relativePath", demands: keysAndDocument.only("Webhooks only materialize the full document")}),
	sink(Connector{Name: "slack", others: ignored, tableKey: "channel", demands: slackMessage}),
	sink(Connector{Name: "pinecone", others: ignored, tableKey: "namespace", demands: keysAndDocument}),
}

// variantTypes go by the image, which is a guess: the connector itself asks the server what it is.
var variantTypes = map[string]*typeSystem{
	"mariadb":            mariaDBTypes,
	"amazon-rds-mariadb": mariaDBTypes,
	"singlestore":        singleStoreTypes,
}

func database(c Connector) *Connector {
	c.SQL, c.HasFlags, c.options, c.tableKey = true, true, sqlOptions, "table"
	return &c
}

func store(c Connector) *Connector {
	c.Backfill, c.HasFlags = AlwaysDrops, true
	return &c
}

func sink(c Connector) *Connector {
	c.Backfill, c.delta = Resends, deltaAlways
	return &c
}

func files(name string, others treatment, options ...string) *Connector {
	return sink(Connector{Name: name, HasFlags: true, options: options, others: others, tableKey: "path", demands: fileKeys})
}

// demands are where a connector's constraints differ from those of the SQL connectors, which have the zero value.
type demands struct {
	// keys and root are the constraints of all keys and of the document.
	keys, root selection.ConstraintType
	// anyField allows even a field that can hold no value.
	anyField bool
	// forbidding is the reason for which every other field is forbidden, if it is.
	forbidding string
	fields     []string
	maxKeys    int
}

var (
	allKeys         = demands{keys: selection.LocationRequired}
	fileKeys        = demands{keys: selection.LocationRequired, root: selection.FieldOptional}
	keysAndDocument = demands{keys: selection.LocationRequired, root: selection.LocationRequired, anyField: true}
	document        = demands{keys: selection.FieldOptional, root: selection.LocationRequired}
	nothing         = demands{keys: selection.FieldOptional, root: selection.FieldOptional, anyField: true}
	oneKey          = demands{keys: selection.FieldRequired, root: selection.FieldOptional, anyField: true}
	slackMessage    = demands{keys: selection.LocationRequired, root: selection.FieldOptional, anyField: true, fields: []string{"ts", "text"}}
)

func (d demands) only(reason string) demands {
	d.forbidding = reason
	return d
}

func (d demands) withKeys(most int) demands {
	d.maxKeys = most
	return d
}
