package core_test

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"tidegate.dev/tidegate/internal/sandbox"
)

var _ = It("takes all kinds from a manifest to a table", func() {
	team := suite.NewTeam()
	team.LoadOrders("total: number", "paid: boolean", "notes: string", "customer/city: string", "email: string")
	const on = "materialization: acmeCo/warehouse, binding: {source: acmeCo/orders}"
	team.Apply("FieldSelection/orders", "{"+on+", exclude: [notes], require: [customer/city], deletionPolicy: Revert}")
	team.Apply("ColumnTypeOverride/orders", "{"+on+`, columns: [{field: total, ddl: "NUMERIC(20,5)"}]}`)
	team.Apply("ReadSchemaOverride/orders", `{collection: acmeCo/orders, fields: [{path: /notes, schema: {type: [string, null]}}]}`)
	team.Apply("FieldProjection/orders", `{collection: acmeCo/orders, projections: [{field: city, path: /customer/city}]}`)
	team.Apply("FieldRedaction/orders", `{collection: acmeCo/orders, fields: [{path: /email, strategy: sha256}]}`)
	team.Approve("FieldRedaction/orders")
	for _, kind := range []string{"FieldSelection", "ReadSchemaOverride", "FieldProjection", "FieldRedaction"} {
		team.ExpectReady(kind+"/orders", "Published")
		team.ExpectEffective(kind+"/orders", "InEffect")
	}
	team.ExpectEffective("ColumnTypeOverride/orders", "RecreateRequired")
	team.Apply("Backfill/orders", "{"+on+", mode: Recreate}")
	team.Approve("Backfill/orders")
	team.ExpectReady("Backfill/orders", "Completed")
	team.ExpectEffective("ColumnTypeOverride/orders", "InEffect")
	team.Apply("ColumnTypeOverride/paid", "{"+on+`, columns: [{field: paid, castToString: true}]}`)
	team.Approve("ColumnTypeOverride/paid")
	team.ExpectEffective("ColumnTypeOverride/paid", "InEffect")
	team.ExpectSilence(func() {})
	out, _ := team.Cluster.Kubectl("", "get", "tidegate,events", "-n", team.Namespace, "-o", "wide")
	GinkgoWriter.Println(out)
	out, _ = team.Cluster.Kubectl("", "get", "fieldselection", "-n", team.Namespace, "-o", "yaml")
	GinkgoWriter.Println(out, team.Sandbox.Count(sandbox.Scope{}), team.Operator.Log())
	team.Delete("FieldSelection/orders")
	team.ExpectGone("FieldSelection/orders")
	Expect(team.Live("acmeCo/warehouse", "/bindings/0/fields/exclude")).To(Equal("null"))
})
