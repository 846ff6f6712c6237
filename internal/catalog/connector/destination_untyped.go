package connector

// These stores report no columns, so every change of type fits, even that of a key.
var (
	_ = register(Connector{
		Name: "bigtable", title: "Bigtable", Backfill: AlwaysDrops, HasFlags: true, types: &typeSystem{},
		demands: demands{keys: required, root: required, anyField: true},
		names:   naming{tableKey: "table"},
		tables:  tableRules{delta: deltaNever},
	})
	_ = register(Connector{
		Name: "mongodb", title: "MongoDB", aliases: []string{"cosmosdb-mongodb"},
		Backfill: AlwaysDrops, HasFlags: true, types: &typeSystem{},
		demands: demands{keys: required, root: required, forbidding: "MongoDB only materializes the full document"},
		names:   naming{tableKey: "collection"},
	})
)
