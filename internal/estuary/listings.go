package estuary

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"tidegate.dev/tidegate/internal/catalog"
)

type grantsPage struct {
	Prefixes connection[prefixRef] `json:"prefixes"`
}

func (p grantsPage) nodes() connection[prefixRef] { return p.Prefixes }

type prefixRef struct {
	Prefix       string   `json:"prefix"`
	Legacy       string   `json:"userCapability"`
	Capabilities []string `json:"capabilities"`
}

// Grants lists the prefixes that the token may read, and says which of them it may publish to.
func (c *Client) Grants(ctx context.Context) (catalog.Grants, error) {
	prefixes, err := list(ctx, c, "Grants", grantsPage.nodes, variables{})
	var grants catalog.Grants
	for _, p := range prefixes {
		// Capabilities have been renamed before, and admin has always allowed publishing.
		edit := slices.Contains(p.Capabilities, "SpecEdit") || p.Legacy == "admin"
		grants = append(grants, catalog.Grant{Prefix: p.Prefix, Edit: edit})
	}
	return grants, err
}

// Names lists the specs under a prefix.
func (c *Client) Names(ctx context.Context, prefix string) (map[string]catalog.Type, error) {
	refs, err := list(ctx, c, "Names", specsPage.nodes, variables{Prefix: &prefix})
	if err != nil {
		return nil, err
	}
	names := make(map[string]catalog.Type, len(refs))
	for _, ref := range slices.DeleteFunc(refs, specRef.deleted) {
		names[ref.Name] = ref.Live.Type
	}
	return names, nil
}

type readersPage struct {
	LiveSpecs connection[struct {
		Live struct {
			ReadBy connection[specRef] `json:"readBy"`
		} `json:"liveSpec"`
	}] `json:"liveSpecs"`
}

func (p readersPage) nodes() connection[specRef] { return p.LiveSpecs.first().Live.ReadBy }

// Readers lists, in order, the materializations that read a collection. Those that the token may not read are left out.
func (c *Client) Readers(ctx context.Context, collection string) ([]string, error) {
	refs, err := list(ctx, c, "Readers", readersPage.nodes, variables{Name: collection})
	var names []string
	for _, ref := range refs {
		if !ref.deleted() && ref.Live.Type == catalog.TypeMaterialization {
			names = append(names, ref.Name)
		}
	}
	slices.Sort(names)
	return names, err
}

type historyData struct {
	LiveSpecs connection[struct {
		History connection[historyItem] `json:"publicationHistory"`
	}] `json:"liveSpecs"`
}

type historyItem struct {
	PubID       catalog.ID     `json:"publicationId"`
	PublishedAt time.Time      `json:"publishedAt"`
	UserID      string         `json:"userId"`
	UserEmail   string         `json:"userEmail"`
	Detail      string         `json:"detail"`
	Model       jsontext.Value `json:"model"`
}

// History returns a spec's last publications, oldest first, with their models if asked.
func (c *Client) History(ctx context.Context, name string, last int, models bool) ([]catalog.Revision, error) {
	if last <= 0 {
		return nil, nil
	}
	data, err := query[historyData](ctx, c, "History", variables{Name: name, Last: last, Models: &models})
	var revisions []catalog.Revision
	for _, edge := range data.LiveSpecs.first().History.Edges {
		item := edge.Node
		if item.Model.Kind() != '{' {
			item.Model = nil
		}
		revisions = append(revisions, catalog.Revision{
			PubID: item.PubID, PublishedAt: item.PublishedAt, Author: cmp.Or(item.UserEmail, item.UserID),
			Detail: item.Detail, Model: item.Model,
		})
	}
	return revisions, err
}
