package tables_test

import (
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"tidegate.dev/tidegate/internal/catalog"
	"tidegate.dev/tidegate/internal/plan/impact"
	"tidegate.dev/tidegate/internal/plan/ledger"
	"tidegate.dev/tidegate/internal/plan/tables"
	fix "tidegate.dev/tidegate/internal/testing/plantest"
)

func TestTables(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "Tables")
}

var _ = DescribeTable("A new DDL", func(written []string, ddl string, meetsAColumn bool) {
	task, set, claim := fix.Task{Written: written}, fix.Set("r"), fix.DDL("a", ddl)
	l := task.Ledger(set)
	changes, after := fix.Changes(l.Scope, "r", claim)
	note := tables.NoteColumns(l, impact.NewRevision(l.Scope, after, changes).Predict(task.Target(), nil))
	Expect(note(set, fix.Held(claim)).ColumnAt != nil).To(Equal(meetsAColumn))
},
	Entry("meets the column of a written field", []string{"a"}, "VARCHAR(9)", true),
	Entry("makes the column of a new field", []string{"b"}, "VARCHAR(9)", false),
	Entry("has nothing to wait for if it names the column's own type", []string{"a"}, "TEXT", false),
)

var _ = DescribeTable("After a backfill, a column from before its claim", func(flags, detail string, exists, unsure bool) {
	const raised = `"backfill":1,`
	task, claim := fix.Task{Binding: raised}, fix.DDL("a", "VARCHAR(9)")
	set := fix.Set("r")
	set.Held[claim.Address] = ledger.Held{Address: claim.Address, Value: claim.Value, ColumnAt: new(uint32(0))}
	history := tables.ParseHistory(task.Spec(), []catalog.Revision{
		{Model: fix.Task{}.Spec().Model}, {Model: fix.Task{Binding: raised, Flags: flags}.Spec().Model}, {Model: task.Spec().Model, Detail: detail},
	})
	Expect(tables.WasBackfilled(task.Target().Task, task.Ledger(set))).To(BeTrue())
	followed := tables.FollowColumns(task.Target().Task, task.Ledger(set), history, nil)
	held := followed.Sets[0].Held[claim.Address]
	Expect([]bool{held.ColumnAt != nil, held.ColumnUnsure}).To(Equal([]bool{exists, unsure}))
	Expect(tables.WasBackfilled(task.Target().Task, followed)).To(BeFalse())
},
	Entry("survives a truncation", "", "", true, false),
	Entry("is gone after a drop", "always_drop_tables_on_backfill", "", false, false),
	Entry("is in doubt if the flag was withdrawn early", "always_drop_tables_on_backfill", tables.WithdrawnEarly, true, true),
)

var _ = DescribeTable("A build is taken", func(task fix.Task, before, after bool) {
	target := task.Target()
	record := ledger.Record{PubID: fix.LiveID, BuildID: fix.LiveID, Taken: before}
	Expect(tables.FollowActivation(target, record, target.Tables()).Taken).To(Equal(after))
},
	Entry("once the task runs it", fix.Task{}, false, true),
	Entry("not while the task lags", fix.Task{Status: fix.Running("0000000000000004")}, false, false),
	Entry("through later restarts", fix.Task{Status: catalog.TaskStatus{Activated: fix.LiveID, Shards: catalog.ShardsPending}}, true, true),
	Entry("anew after its binding was disabled", fix.Task{Binding: `"disable":true,`}, true, false),
)
