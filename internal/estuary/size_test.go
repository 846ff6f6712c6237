package estuary_test

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"runtime"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"tidegate.dev/tidegate/internal/catalog"
	"tidegate.dev/tidegate/internal/estuary"
	"tidegate.dev/tidegate/internal/testing/sandbox"
)

var _ = Describe("A server that cannot send a large answer", func() {
	const limit = 100 << 10
	var (
		box    *sandbox.Sandbox
		client *estuary.Client
	)
	BeforeEach(func() {
		var config estuary.Config
		box, config = start(sandbox.Options{MaxAnswer: limit})
		client = connect(config, box.Token(user, admin))
	})
	// A collection's answer holds its padding twice, in its model and in its built spec.
	padded := func() *catalog.Spec {
		return sandbox.Collection("id: integer", "note: string description="+strings.Repeat("x", limit/3))
	}
	reads := func() int { return box.Count().ByOperation[sandbox.OpLiveSpecs] }

	It("is asked for one spec at a time", func(ctx context.Context) {
		Expect(box.Load(map[string]*catalog.Spec{"acme/a": padded(), "acme/b": padded()})).To(Succeed())
		Expect(client.Specs(ctx, []string{"acme/a", "acme/b", warehouse})).To(And(
			HaveLen(3), HaveEach(HaveField("BuiltUnknown", false))))
	})

	It("is asked for the model alone, and not again for what it cannot send", func(ctx context.Context) {
		Expect(box.Load(map[string]*catalog.Spec{
			"acme/a": padded(), "acme/b": padded(), "acme/c": padded(),
			"acme/lake": sandbox.Materialization("acme/a", "acme/b", "acme/c"),
		})).To(Succeed())
		specs, err := client.Specs(ctx, []string{"acme/lake", warehouse})
		Expect(err).NotTo(HaveOccurred())
		Expect(specs["acme/lake"]).To(And(HaveField("BuiltUnknown", true), HaveField("Built", BeNil()),
			HaveField("Model", box.Spec("acme/lake").Model), HaveField("Stamp", box.Spec("acme/lake").Stamp)))
		Expect(specs[warehouse].Built).To(HaveLen(1))

		before := reads()
		Expect(client.Specs(ctx, []string{"acme/lake", warehouse})).To(Equal(specs))
		Expect(reads() - before).To(Equal(2))
	})

	It("is told from one that was down for a moment", func(ctx context.Context) {
		box.Inject(sandbox.Fault{Operation: sandbox.OpLiveSpecs, Status: http.StatusInternalServerError, Times: 3})
		Expect(client.Specs(ctx, []string{warehouse})).To(HaveKeyWithValue(warehouse, HaveField("Built", HaveLen(1))))
	})

	It("is not asked for every spec while it is down", func(ctx context.Context) {
		box.Inject(sandbox.Fault{Operation: sandbox.OpLiveSpecs, Status: http.StatusServiceUnavailable})
		_, err := client.Specs(ctx, []string{orders, warehouse, "acme/a", "acme/b"})
		Expect(err).To(MatchError(ContainSubstring("503")))
		Expect(reads()).To(Equal(6))
	})

	It("gives a history in pages", func(ctx context.Context) {
		Expect(box.Load(map[string]*catalog.Spec{"acme/a": padded()})).To(Succeed())
		for i := range 12 {
			Expect(box.Edit(fmt.Sprintf("%d@example.com", i), "acme/a")).To(Succeed())
		}
		Expect(client.History(ctx, "acme/a", 20, true)).To(BeComparableTo(box.History("acme/a")))
		Expect(client.History(ctx, "acme/a", 11, true)).To(BeComparableTo(box.History("acme/a")[2:]))
	})
})

var _ = It("does not hold the parts of a built spec that it has no use for", func(ctx context.Context) {
	const megabytes = 24
	chunk := []byte(strings.Repeat(`{"ptr":"/a/b","field":"a/b"   },`, 1<<15))
	client := answeredBy(func(w http.ResponseWriter, _ *http.Request) {
		_, _ = io.WriteString(w, `{"data":{"liveSpecs":{"edges":[{"node":{"catalogName":"acme/warehouse","liveSpec":{`+
			`"catalogType":"materialization","model":{},"builtSpec":{"bindings":[{"collection":{"projections":[`)
		for range megabytes {
			_, _ = w.Write(chunk)
		}
		_, _ = io.WriteString(w, `{}]},"backfill":7}]}}}}]}}}`)
	})
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	specs, err := client.Specs(ctx, []string{warehouse})
	runtime.ReadMemStats(&after)
	Expect(err).NotTo(HaveOccurred())
	Expect(specs[warehouse].Built).To(ConsistOf(HaveField("Backfill", BeEquivalentTo(7))))
	Expect(after.TotalAlloc - before.TotalAlloc).To(BeNumerically("<", megabytes<<20/4))
})
