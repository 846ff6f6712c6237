package release_test

import (
	"bytes"
	"encoding/json"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"tidegate.dev/tidegate/internal/catalog"
	"tidegate.dev/tidegate/internal/catalogfile"
	"tidegate.dev/tidegate/internal/testing/sandbox"
	"tidegate.dev/tidegate/internal/testing/testenv"
)

// input is what a command is given.
type input struct {
	catalog         edits
	base, manifests string
	// past is what happened in the sandbox earlier. A catalog in files cannot show that.
	past func(*sandbox.Sandbox)
}

// printed is what a command answers.
type printed struct {
	ExitCode int            `json:"exitCode"`
	Output   map[string]any `json:"output"`
}

// run runs a command with -o json, on a catalog in files or in the sandbox.
func (in input) run(live bool, args ...string) (result printed) {
	GinkgoHelper()
	binary, err := testenv.Binary()
	Expect(err).NotTo(HaveOccurred())
	command := exec.Command(binary, append(args, "-o", "json")...)
	command.Dir, command.Env, command.Stderr = GinkgoT().TempDir(), []string{}, GinkgoWriter
	give := func(flag, file, text string) {
		if text != "" {
			Expect(os.WriteFile(filepath.Join(command.Dir, file), []byte(text), 0o600)).To(Succeed())
			command.Args = append(command.Args, flag, file)
		}
	}
	give("-f", "manifests.yaml", in.manifests)
	give("--base", "base.yaml", in.base)

	specs := loadCatalog(in.catalog)
	if live {
		estuary, url := startSandbox()
		Expect(estuary.Load(specs)).To(Succeed())
		if in.past != nil {
			in.past(estuary)
		}
		token := estuary.Token("ci@example.com", catalog.Grant{Prefix: "acmeCo/", Edit: true})
		command.Env = []string{"FLOW_AUTH_TOKEN=" + token, "TIDEGATE_ESTUARY_URL=" + url}
	} else {
		var text bytes.Buffer
		Expect(catalogfile.Write(&text, slices.Collect(maps.Values(specs)))).To(Succeed())
		give("--catalog", "flow.yaml", text.String())
	}

	output, err := command.Output()
	Expect(json.Unmarshal(output, &result.Output)).To(Succeed(), "the command ended with: %v", err)
	result.ExitCode = command.ProcessState.ExitCode()
	return result
}

func expectCompatible(folder, name string, current map[string]printed) {
	GinkgoHelper()
	if recording {
		writeGolden(folder, name, current)
	}
	for source, released := range readGolden[map[string]printed](folder, name) {
		Expect(breaks(source, "", released.Output, current[source].Output)).To(BeEmpty())
		Expect(current[source].ExitCode).To(Equal(released.ExitCode), source)
	}
}

func set(name, pointer, value string) edits { return edits{name: {sandbox.Set(pointer, value)}} }

func policy(value string) edits { return set(warehouse, "/onIncompatibleSchemaChange", `"`+value+`"`) }

// leaveMisfitColumn leaves behind a column for address/city that cannot hold it, and that depth 2 would select again.
func leaveMisfitColumn(estuary *sandbox.Sandbox) {
	for _, fields := range []string{
		`{"recommended":1,"require":{"address/city":{}}}`,
		`{"recommended":1,"exclude":["address","address/city"]}`,
		`{"recommended":0}`,
	} {
		Expect(estuary.Edit("dashboard@example.com", warehouse, sandbox.Set("/bindings/0/fields", fields))).To(Succeed())
		estuary.Settle()
	}
	Expect(estuary.AlterByHand(warehouse, []string{"orders"}, "address/city", "boolean")).To(Succeed())
}

func resetCustomers(estuary *sandbox.Sandbox) {
	estuary.Hold(sandbox.Scope{}, sandbox.Rebuild)
	Expect(estuary.Reset(customers)).To(Succeed())
}

var (
	cast      = manifest("ColumnTypeOverride/paid", onOrders+castPaid)
	castIsSet = set(warehouse, "/bindings/0/fields/require", `{"paid":{"castToString":true}}`)
	// unrelated keeps a set of manifests from being empty.
	unrelated = manifest("FieldSelection/customers", onCustomers+"recommended: 1")

	harmless = manifest("FieldSelection/orders", onOrders+"require: [address/city], exclude: [notes]") +
		manifest("ColumnTypeOverride/total", onOrders+exactTotal) +
		manifest("FieldProjection/zip", ofOrders+"projections: [{field: zip, path: /address/zip}]") +
		manifest("ReadSchemaOverride/region", ofOrders+"fields: [{path: /region, schema: {type: string}}]")
)

var plans = map[string]input{
	"cast":             {manifests: cast},
	"cast-approved":    {manifests: approved("ColumnTypeOverride/paid", onOrders+castPaid, "f7d66a94010a")},
	"cast-misapproved": {manifests: approved("ColumnTypeOverride/paid", onOrders+castPaid, "a00000000000")},
	"cast-later":       {manifests: cast, catalog: set(warehouse, "/bindings/0/backfill", "3")},
	"cast-abort":       {manifests: cast, catalog: policy("abort")},
	"disable-binding":  {manifests: cast, catalog: policy("disableBinding")},
	"disable-task":     {manifests: cast, catalog: policy("disableTask")},
	"group-by":         {manifests: manifest("FieldSelection/orders", onOrders+"groupBy: [id, region]")},
	"depth":            {manifests: manifest("FieldSelection/orders", onOrders+"recommended: 2"), past: leaveMisfitColumn},
	"after-reset":      {manifests: manifest("FieldSelection/name", onCustomers+"exclude: [name]"), past: resetCustomers},
	"narrowing":        {manifests: manifest("ReadSchemaOverride/code", ofOrders+narrowCode)},
	"rule":             {manifests: manifest("ColumnTypeOverride/paid", onAll+castPaid)},
	"two-on-one-table": {manifests: cast + manifest("FieldSelection/orders", onOrders+"groupBy: [id, region]")},
	"truncate":         {manifests: manifest("Backfill/orders", onOrders)},
	"recreate":         {manifests: manifest("Backfill/orders", onOrders+recreate)},
	"ddl-and-recreate": {
		manifests: manifest("ColumnTypeOverride/total", onOrders+exactTotal) + manifest("Backfill/orders", onOrders+recreate),
	},
	"redaction-added": {
		manifests: manifest("FieldRedaction/email", ofCustomers+hashEmail) +
			manifest("FieldRedaction/ssn", ofOrders+"fields: [{path: /ssn, strategy: block}]"),
	},
	"redaction-removed": {
		catalog:   set(customers, "/schema/properties/email/redact", `{"strategy":"sha256"}`),
		base:      manifest("FieldRedaction/email", ofCustomers+revert+hashEmail),
		manifests: unrelated,
	},
	"rounding": {
		catalog:   set(warehouse, "/bindings/0/fields/require", `{"total":{"DDL":"NUMERIC(20,5)"}}`),
		base:      manifest("ColumnTypeOverride/total", onOrders+exactTotal),
		manifests: manifest("ColumnTypeOverride/total", onOrders+"columns: [{field: notes, castToString: true}]"),
	},
	"release": {
		catalog:   castIsSet,
		base:      cast,
		manifests: manifest("ColumnTypeOverride/paid", onOrders+"columns: [{field: notes, castToString: true}]"),
	},
	"revert":   {catalog: castIsSet, base: manifest("ColumnTypeOverride/paid", onOrders+revert+castPaid), manifests: unrelated},
	"adopted":  {catalog: castIsSet, manifests: cast},
	"dry-run":  {manifests: manifest("ColumnTypeOverride/paid", onOrders+"dryRun: true, "+castPaid)},
	"harmless": {manifests: harmless},
	"refused": {
		manifests: manifest("FieldSelection/key", onOrders+"exclude: [id]") +
			manifest("FieldSelection/misspelt", onCustomers+"require: [nmae]") + //nolint:misspell // The slip is the point.
			manifest("ColumnTypeOverride/ddl", onOrders+`columns: [{field: total, ddl: "TEXT; --"}]`),
	},
}

var _ = Describe("tidegate plan prints the release's plan ids and JSON", func() {
	for _, name := range slices.Sorted(maps.Keys(plans)) {
		It("for "+name, func() {
			in := plans[name]
			current := map[string]printed{"validated": in.run(true, "plan", "--validate")}
			if in.past == nil {
				current["files"] = in.run(false, "plan")
			}
			expectCompatible("plan", name, current)
		})
	}
})

var _ = DescribeTable("tidegate fields prints the release's JSON",
	func(name string, in input, flags ...string) {
		args := append([]string{"fields", warehouse, "--source", orders}, flags...)
		expectCompatible("fields", name, map[string]printed{"files": in.run(false, args...), "live": in.run(true, args...)})
	},
	EntryDescription("for %[1]s"),
	Entry(nil, "table", input{}),
	Entry(nil, "table-with-manifests", input{manifests: harmless}),
	Entry(nil, "selected", input{}, "--field", "total"),
	Entry(nil, "too-deep", input{}, "--field", "address/city"),
	Entry(nil, "misspelt", input{}, "--field", "totl"),
	Entry(nil, "excluded", input{manifests: harmless}, "--field", "notes"),
)
