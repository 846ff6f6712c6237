package source_test

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"tidegate.dev/tidegate/internal/catalog"
	"tidegate.dev/tidegate/internal/estuary"
	"tidegate.dev/tidegate/internal/source"
	"tidegate.dev/tidegate/internal/testing/sandbox"
)

func TestSource(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "Source")
}

var _ = Describe("A live catalog", func() {
	const warehouse, sources = "acme/warehouse", 60
	var (
		box    *sandbox.Sandbox
		client *estuary.Client
		names  []string
		// bodies counts the requests for bodies, and failFrom is the first of them to fail.
		bodies, failFrom atomic.Int32
	)
	BeforeEach(func() {
		box, names = sandbox.New(sandbox.Options{Manual: true}), nil
		specs := map[string]*catalog.Spec{}
		for i := range sources {
			names = append(names, fmt.Sprintf("acme/t%02d", i))
			specs[names[i]] = sandbox.Collection("id: integer", "note: string")
		}
		specs[warehouse], names = sandbox.Materialization(names...), append(names, warehouse)
		Expect(box.Load(specs)).To(Succeed())

		bodies.Store(0)
		failFrom.Store(1000)
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if bodies.Load() >= failFrom.Load() {
				w.WriteHeader(http.StatusBadRequest)
				return
			}
			box.ServeHTTP(w, r)
		}))
		DeferCleanup(server.Close)
		var err error
		client, err = estuary.New(estuary.Config{URL: server.URL, Observe: func(operation, _ string, _ time.Duration) {
			if operation == "Specs" {
				bodies.Add(1)
			}
		}}, box.Token("ada@example.com", catalog.Grant{Prefix: "acme/"}))
		Expect(err).NotTo(HaveOccurred())
	})
	requestsFor := func(ctx context.Context, from source.Catalog, names ...string) int32 {
		GinkgoHelper()
		before := bodies.Load()
		Expect(from.Specs(ctx, names)).To(HaveLen(len(names)))
		return bodies.Load() - before
	}

	It("reads a body once, however many want it", func(ctx context.Context) {
		live := source.NewLive(client, source.NewCache(1<<20, nil))
		var workers sync.WaitGroup
		for range 8 {
			workers.Go(func() {
				defer GinkgoRecover()
				Expect(live.Specs(ctx, []string{warehouse})).To(HaveKeyWithValue(warehouse, HaveField("Built", HaveLen(sources))))
			})
		}
		workers.Wait()
		Expect(bodies.Load()).To(BeEquivalentTo(1))
	})

	It("keeps all that is in use past its budget, and nothing else", func(ctx context.Context) {
		live := source.NewLive(client, source.NewCache(0, func(name string) bool { return name != names[0] }))
		Expect(requestsFor(ctx, live, names...)).To(BeEquivalentTo(3))
		Expect(requestsFor(ctx, live, names[1:]...)).To(BeZero())
		live = source.NewLive(client, source.NewCache(0, func(name string) bool { return name == warehouse }))
		for _, name := range []string{warehouse, names[0], names[1], names[2]} {
			requestsFor(ctx, live, name)
		}
		Expect(requestsFor(ctx, live, warehouse)).To(BeZero())
		Expect(requestsFor(ctx, live, names[0])).To(BeEquivalentTo(1))
	})

	It("does not start a long read again after a fault", func(ctx context.Context) {
		live := source.NewLive(client, source.NewCache(1<<20, nil))
		failFrom.Store(1)
		Expect(live.Specs(ctx, names)).Error().To(HaveOccurred())
		failFrom.Store(1000)
		Expect(requestsFor(ctx, live, names[:50]...)).To(BeZero())
	})

	It("may put off reading a task that was only rebuilt, and says so", func(ctx context.Context) {
		live := source.NewLive(client, source.NewCache(1<<20, nil))
		lenient, task := source.Lenient{Live: live}, []string{warehouse}
		requestsFor(ctx, live, warehouse)
		Expect(box.Touch(warehouse)).To(Succeed())
		Expect(lenient.Specs(ctx, task)).To(HaveEach(And(HaveField("BuiltOutdated", true), HaveField("Stamp", box.Spec(warehouse).Stamp))))
		Expect(bodies.Load()).To(BeEquivalentTo(1))
		Expect(live.Specs(ctx, task)).To(HaveEach(HaveField("BuiltOutdated", false)))
		Expect(lenient.Specs(ctx, task)).To(HaveEach(HaveField("BuiltOutdated", false)))

		Expect(box.Edit("ada@example.com", warehouse, sandbox.Set("/bindings/0/fields/exclude", `["note"]`))).To(Succeed())
		Expect(lenient.Specs(ctx, task)).To(HaveEach(And(HaveField("BuiltOutdated", false), HaveField("Model", box.Spec(warehouse).Model))))
	})
})
