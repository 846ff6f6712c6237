package connector

var (
	_ = register(files("s3-parquet", failsLate, OptionCastToString))
	_ = register(files("gcs-parquet", failsLate, OptionCastToString))
	_ = register(files("azure-blob-parquet", failsLate, OptionCastToString))
	_ = register(files("s3-csv", ignored))
	_ = register(files("gcs-csv", ignored))
)

// files describes a connector that writes files. A backfill starts a new folder, and the old files stay.
func files(name string, otherOptions treatment, options ...string) Connector {
	return Connector{
		Name: name, Backfill: Resends, HasFlags: true, options: options, otherOptions: otherOptions,
		demands: demands{keys: required, root: optional},
		names:   naming{tableKey: "path"},
		tables:  tableRules{delta: deltaAlways},
	}
}
