package release_test

import (
	"bytes"
	"encoding/json"
	"io"
	"net/http"
	"os"
	"path/filepath"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"tidegate.dev/tidegate/internal/catalog"
	"tidegate.dev/tidegate/internal/testing/sandbox"
	"tidegate.dev/tidegate/internal/testing/sandbox/model"
)

var admin = catalog.Grant{Prefix: "acmeCo/", Edit: true}

type variables map[string]any

// answer is the data that a query returned.
type answer []byte

func (a answer) at(pointer string) string { return string(model.At([]byte(a), pointer)) }

func (a answer) text(pointer string) string { return model.Decode[string]([]byte(a.at(pointer))) }

// releasedClient sends the query texts of the release.
type releasedClient struct {
	url, token string
	sent       []string
}

func newReleasedClient(estuary *sandbox.Sandbox, url, user string) *releasedClient {
	return &releasedClient{url: url, token: estuary.AccessToken(user, admin)}
}

func (c *releasedClient) send(operation string, v variables) answer {
	GinkgoHelper()
	path := filepath.Join("testdata", "queries", operation+".graphql")
	query, err := os.ReadFile(path)
	Expect(err).NotTo(HaveOccurred())
	c.sent = append(c.sent, path)
	body, err := json.Marshal(variables{"query": string(query), "operationName": operation, "variables": v})
	Expect(err).NotTo(HaveOccurred())
	request, err := http.NewRequest(http.MethodPost, c.url+"/api/graphql", bytes.NewReader(body))
	Expect(err).NotTo(HaveOccurred())
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set("Authorization", "Bearer "+c.token)
	response, err := http.DefaultClient.Do(request)
	Expect(err).NotTo(HaveOccurred())
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	Expect(err).NotTo(HaveOccurred())
	Expect(answer(text).at("/errors")).To(BeEmpty(), operation)
	return answer(model.At(text, "/data"))
}

// publish queues a publication that replaces the live spec, and returns the id of its job.
func (c *releasedClient) publish(live *catalog.Spec, newModel, detail string) string {
	GinkgoHelper()
	draft := c.send("CreateDraft", variables{"detail": detail}).text("/createDraft/id")
	c.send("Stage", variables{"draftId": draft, "specs": []variables{{
		"catalogName": live.Name, "catalogType": live.Type, "expectPubId": live.PubID, "model": json.RawMessage(newModel),
	}}})
	return c.send("Publish", variables{"draftId": draft, "dryRun": false, "detail": detail}).text("/createPublication/id")
}

var _ = It("The sandbox answers every query of the release", func() {
	estuary, url := startSandbox()
	Expect(estuary.Load(loadCatalog(nil))).To(Succeed())
	c := newReleasedClient(estuary, url, "ada@example.com")
	const node = "/liveSpecs/edges/0/node"

	Expect(c.send("Probe", nil).at("/publication")).To(Equal("null"))
	Expect(c.send("Grants", nil).text("/prefixes/edges/0/node/prefix")).To(Equal("acmeCo/"))
	Expect(c.send("Names", variables{"prefix": "acmeCo/"}).text(node + "/catalogName")).To(Equal(customers))
	readers := c.send("Readers", variables{"name": orders})
	Expect(readers.text(node + "/liveSpec/readBy/edges/0/node/catalogName")).To(Equal(warehouse))

	draft := c.send("CreateDraft", variables{"detail": "mine"}).text("/createDraft/id")
	Expect(c.send("Drafts", nil).text("/drafts/edges/0/node/id")).To(Equal(draft))
	c.send("DeleteDraft", variables{"id": draft})
	Expect(estuary.Drafts()).To(BeEmpty())

	job := c.publish(estuary.Spec(warehouse), estuary.Get(warehouse, ""), "again")
	estuary.Settle()
	live := estuary.Spec(warehouse)
	polled := c.send("Poll", variables{"id": job})
	Expect(polled.text("/publication/status/type")).To(Equal("success"))
	Expect(polled.text("/publication/pubId")).To(BeEquivalentTo(live.PubID))
	history := c.send("History", variables{"name": warehouse, "last": 1, "models": true})
	Expect(history.text(node + "/publicationHistory/edges/0/node/detail")).To(HavePrefix("again"))
	Expect(history.at(node + "/publicationHistory/edges/0/node/model")).To(MatchJSON(string(live.Model)))

	_, err := estuary.FailTask(warehouse, "the database is down")
	Expect(err).NotTo(HaveOccurred())
	estuary.Settle()
	names := variables{"names": []string{warehouse}, "first": 10}
	Expect(c.send("Specs", names).at(node + "/liveSpec/model")).To(MatchJSON(string(live.Model)))
	stamps := c.send("Stamps", names)
	Expect(stamps.text(node + "/liveSpec/lastBuildId")).To(BeEquivalentTo(live.BuildID))
	Expect(stamps.text(node + "/status/controller/activation/lastActivated")).To(BeEquivalentTo(live.BuildID))
	Expect(stamps.text(node + "/status/controller/activation/lastFailure/shard/build")).To(BeEquivalentTo(live.BuildID))

	Expect(filepath.Glob("testdata/queries/*")).To(And(HaveLen(13), HaveEach(BeElementOf(c.sent))))
})
