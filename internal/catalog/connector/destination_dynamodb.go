package connector

// Only DynamoDB's keys have types.
var _ = register(Connector{
	Name: "dynamodb", title: "DynamoDB", Backfill: AlwaysDrops, HasFlags: true,
	demands: demands{keys: required, root: required, anyField: true, maxKeys: 2},
	names:   naming{tableKey: "table"},
	tables:  tableRules{delta: deltaNever},
	types: &typeSystem{rules: []typeRule{
		{of: integer, as: "N", when: isKey},
		{of: base64, as: "B", when: isKey},
		{of: text | boolean, as: "S", when: isKey},
	}},
})
