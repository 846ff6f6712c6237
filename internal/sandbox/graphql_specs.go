package sandbox

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"tidegate.dev/tidegate/internal/catalog"
	"tidegate.dev/tidegate/internal/catalog/connector"
)

const dataPlaneID = "0d47a914e0000001"

type liveSpecsBy struct {
	Names         *[]text
	Prefix        *text
	CatalogType   *catalog.Type
	DataPlaneName *text
}

func (*resolver) LiveSpecs(ctx context.Context, args struct {
	By liveSpecsBy
	pageArgs
},
) (*connection[*specRef], error) {
	c, err := caller(ctx)
	if err != nil {
		return nil, err
	}
	names, prefix := mapped(orZero(args.By.Names), fromText), string(orZero(args.By.Prefix))
	asked := slices.Clone(names)
	if args.By.Prefix != nil {
		asked = append(asked, prefix)
	}
	if err := c.admit(OpLiveSpecs, asked...); err != nil {
		return nil, err
	}
	if len(asked) == 0 {
		return nil, errors.New("must provide at least one of `names` or `prefix`")
	}
	if err := c.authorize(func(grants catalog.Grants) string {
		if i := slices.IndexFunc(asked, func(name string) bool { return !grants.CanRead(name) }); i >= 0 {
			return fmt.Sprintf("%s is not authorized to access prefix or name '%s'", c.user.name, asked[i])
		}
		return ""
	}); err != nil {
		return nil, err
	}

	defer c.lock()()
	if len(names) == 0 {
		names = slices.Collect(maps.Keys(c.specs))
	}
	return c.specPage(names, args.pageArgs, func(live *liveSpec) bool {
		wanted := args.By.CatalogType
		return strings.HasPrefix(live.name, prefix) && (wanted == nil || live.exists() && live.Type == *wanted)
	})
}

// specPage pages over those of the names that are known, readable and wanted.
func (c *call) specPage(names []string, args pageArgs, wanted func(*liveSpec) bool) (*connection[*specRef], error) {
	names = slices.DeleteFunc(slices.Clone(names), func(name string) bool {
		return c.specs[name] == nil || !c.user.grants.CanRead(name) || !wanted(c.specs[name])
	})
	slices.Sort(names)
	return page(slices.Compact(names), args, 50, func(name string) string { return name }, c.specRef)
}

// specRef resolves LiveSpecRef from a snapshot, so that a model and its ids belong together.
type specRef struct {
	call        *call
	live        liveSpec
	CatalogName text
}

func (c *call) specRef(name string) *specRef { return &specRef{c, *c.specs[name], text(name)} }

type specNode struct {
	ref                                             *specRef
	LiveSpecID, LastBuildID, LastPubID, DataPlaneID idScalar
	CatalogName                                     string
	CatalogType                                     catalog.Type
	CreatedAt, UpdatedAt                            text
	IsDisabled                                      bool
	Model                                           *jsonScalar
}

func (r *specRef) LiveSpec() *specNode {
	l := &r.live
	if !l.exists() {
		return nil
	}
	return &specNode{
		ref: r, LiveSpecID: idScalar(l.id), LastBuildID: idScalar(l.buildID), LastPubID: idScalar(l.pubID), DataPlaneID: dataPlaneID,
		CatalogName: l.name, CatalogType: l.Type, CreatedAt: dateTime(l.createdAt), UpdatedAt: dateTime(l.updatedAt),
		IsDisabled: l.Disabled, Model: jsonOrNil(l.Model),
	}
}

func (n *specNode) BuiltSpec() *jsonScalar { return jsonOrNil(n.ref.live.Built()) }

func (n *specNode) ReadsFrom(args pageArgs) (*connection[*specRef], error) {
	return n.related(args, func() []string { return n.ref.live.Reads })
}

func (n *specNode) WritesTo(args pageArgs) (*connection[*specRef], error) {
	return n.related(args, func() []string { return n.ref.live.Writes })
}

func (n *specNode) ReadBy(args pageArgs) (*connection[*specRef], error) {
	return n.related(args, func() []string { return n.tasks(func(task *liveSpec) []string { return task.Reads }) })
}

func (n *specNode) WrittenBy(args pageArgs) (*connection[*specRef], error) {
	return n.related(args, func() []string { return n.tasks(func(task *liveSpec) []string { return task.Writes }) })
}

func (n *specNode) tasks(collectionsOf func(*liveSpec) []string) []string {
	c := n.ref.call
	return slices.DeleteFunc(slices.Collect(maps.Keys(c.neighbours[n.CatalogName])), func(task string) bool {
		return !slices.Contains(collectionsOf(c.specs[task]), n.CatalogName)
	})
}

func (n *specNode) related(args pageArgs, list func() []string) (*connection[*specRef], error) {
	defer n.ref.call.lock()()
	names := list()
	if len(names) == 0 {
		return nil, nil
	}
	return n.ref.call.specPage(names, args, func(*liveSpec) bool { return true })
}

func (n *specNode) SourceCapture() *specRef {
	c, name := n.ref.call, n.ref.live.SourceCapture()
	defer c.lock()()
	if c.specs[name] == nil || !c.user.grants.CanRead(name) {
		return nil
	}
	return c.specRef(name)
}

type historyItem struct {
	PublicationID                                  idScalar
	CatalogType                                    *catalog.Type
	PublishedAt, UserID                            text
	UserEmail, UserFullName, UserAvatarURL, Detail *string
	Model                                          *jsonScalar
}

func newHistoryItem(r revision) *historyItem {
	return &historyItem{
		PublicationID: idScalar(r.PubID), CatalogType: orNil(r.specType), PublishedAt: dateTime(r.PublishedAt),
		UserID: text(userID(r.Author)), UserEmail: orNil(r.Author), Detail: orNil(r.Detail), Model: jsonOrNil(r.Model),
	}
}

func (r *specRef) LastPublication() *historyItem {
	return newHistoryItem(r.live.history[len(r.live.history)-1])
}

func (r *specRef) PublicationForID(args struct{ ID idScalar }) *historyItem {
	if i := slices.IndexFunc(r.live.history, func(r revision) bool { return idScalar(r.PubID) == args.ID }); i >= 0 {
		return newHistoryItem(r.live.history[i])
	}
	return nil
}

func (r *specRef) PublicationHistory(args pageArgs) (*connection[*historyItem], error) {
	return page(r.live.history, args, 10, func(r revision) string { return string(dateTime(r.PublishedAt)) }, newHistoryItem)
}

type prefixNode struct {
	Prefix         text
	UserCapability string
	Capabilities   []string
}

type prefixFilter struct {
	StartsWith *string
	In         *[]string
}

func (*resolver) Prefixes(ctx context.Context, args struct {
	By     struct{ MinCapability string }
	Filter *struct{ Prefix *prefixFilter }
	pageArgs
},
) (*connection[prefixNode], error) {
	c, err := caller(ctx)
	if err != nil {
		return nil, err
	}
	if err := c.admit(OpPrefixes); err != nil {
		return nil, err
	}
	defer c.lock()()
	filter := orZero(orZero(args.Filter).Prefix)
	needsEdit := args.By.MinCapability == "write" || args.By.MinCapability == "admin"
	edits := map[string]bool{}
	for _, g := range c.user.grants {
		if (g.Edit || !needsEdit) && strings.HasPrefix(g.Prefix, orZero(filter.StartsWith)) && (filter.In == nil || slices.Contains(*filter.In, g.Prefix)) {
			edits[g.Prefix] = edits[g.Prefix] || g.Edit
		}
	}
	return page(slices.Sorted(maps.Keys(edits)), args.pageArgs, 100, func(prefix string) string { return prefix }, func(prefix string) prefixNode {
		if edits[prefix] {
			return prefixNode{text(prefix), "admin", []string{"CatalogRead", "JournalRead", "JournalAppend", "SpecEdit", "CreateGrant", "DeleteGrant"}}
		}
		return prefixNode{text(prefix), "read", []string{"CatalogRead", "JournalRead"}}
	})
}

type connectorNode struct {
	ImageTag                                           string
	Protocol, DocumentationURL, DefaultCaptureInterval *string
	EndpointSpecSchema, ResourceSpecSchema             *jsonScalar
	DisableBackfill                                    bool
}

func (*resolver) ConnectorSpec(ctx context.Context, args struct{ FullImageName string }) (*connectorNode, error) {
	c, err := caller(ctx)
	if err == nil {
		err = c.admit(OpConnectorSpec)
	}
	known, found := connector.Lookup(args.FullImageName)
	if err != nil || !found {
		return nil, err
	}
	endpoint := `{"type":"object"}`
	if known.HasFlags {
		endpoint = `{"type":"object","properties":{"advanced":{"type":"object","properties":{"feature_flags":{"type":"string","nonsensitive":true}}}}}`
	}
	_, tag, _ := strings.Cut(args.FullImageName, ":")
	return &connectorNode{ImageTag: ":" + tag, Protocol: orNil("materialization"), EndpointSpecSchema: jsonOrNil(jsontext.Value(endpoint))}, nil
}
