package estuary

import (
	"context"
	"errors"
	"slices"

	"github.com/go-json-experiment/json/jsontext"

	"tidegate.dev/tidegate/internal/catalog"
)

const (
	stampsPerRequest = 500
	// A built materialization holds a copy of each of its collections, so bodies are read a few at a time.
	specsPerRequest = 10
)

type specsPage struct {
	LiveSpecs connection[specRef] `json:"liveSpecs"`
}

func (p specsPage) nodes() connection[specRef] { return p.LiveSpecs }

type specRef struct {
	Name string `json:"catalogName"`
	// Live is nil for a spec that was deleted a short while ago.
	Live *struct {
		Type    catalog.Type   `json:"catalogType"`
		PubID   catalog.ID     `json:"lastPubId"`
		BuildID catalog.ID     `json:"lastBuildId"`
		Model   jsontext.Value `json:"model"`
		Built   builtSpec      `json:"builtSpec"`
	} `json:"liveSpec"`
	Status specStatus `json:"status"`
}

// builtSpec names the little that is kept of a built spec. The decoder passes over the rest.
type builtSpec struct {
	Bindings         []builtBinding `json:"bindings"`
	InactiveBindings []builtBinding `json:"inactiveBindings"`
}

type builtBinding struct {
	ResourcePath []string `json:"resourcePath"`
	Backfill     uint32   `json:"backfill"`
	DeltaUpdates bool     `json:"deltaUpdates"`
	Selection    struct {
		Keys        []string                  `json:"keys"`
		Values      []string                  `json:"values"`
		Document    string                    `json:"document"`
		FieldConfig map[string]jsontext.Value `json:"fieldConfig"`
	} `json:"fieldSelection"`
}

func (b builtSpec) bindings() []catalog.BuiltBinding {
	bindings := make([]catalog.BuiltBinding, 0, len(b.Bindings)+len(b.InactiveBindings))
	for _, built := range slices.Concat(b.Bindings, b.InactiveBindings) {
		bindings = append(bindings, catalog.BuiltBinding{
			ResourcePath: built.ResourcePath, Backfill: built.Backfill, DeltaUpdates: built.DeltaUpdates,
			Keys: built.Selection.Keys, Values: built.Selection.Values, Document: built.Selection.Document,
			FieldConfig: built.Selection.FieldConfig,
		})
	}
	return bindings
}

// Specs reads whole specs. Names that are missing or deleted are absent from the result.
// One name that the token may not read fails the whole call with ErrPermissionDenied.
func (c *Client) Specs(ctx context.Context, names []string) (map[string]*catalog.Spec, error) {
	refs, err := c.lookUp(ctx, "Specs", names, specsPerRequest)
	if errors.Is(err, ErrTooLarge) && len(names) > 1 {
		refs, err = c.lookUp(ctx, "Specs", names, 1)
	}
	if err != nil {
		return nil, err
	}
	specs := make(map[string]*catalog.Spec, len(refs))
	for _, ref := range refs {
		if ref.Live.Model.Kind() != '{' {
			continue
		}
		spec := &catalog.Spec{Name: ref.Name, Type: ref.Live.Type, Model: ref.Live.Model, Stamp: c.stamp(ref)}
		if spec.Type == catalog.TypeMaterialization {
			spec.Built = ref.Live.Built.bindings()
		}
		specs[ref.Name] = spec
	}
	return specs, nil
}

// Stamps is Specs without the bodies. It makes one request for every 500 names.
func (c *Client) Stamps(ctx context.Context, names []string) (map[string]catalog.Stamp, error) {
	refs, err := c.lookUp(ctx, "Stamps", names, stampsPerRequest)
	if err != nil {
		return nil, err
	}
	stamps := make(map[string]catalog.Stamp, len(refs))
	for _, ref := range refs {
		stamps[ref.Name] = c.stamp(ref)
	}
	return stamps, nil
}

func (c *Client) lookUp(ctx context.Context, operation string, names []string, perRequest int) ([]specRef, error) {
	var refs []specRef
	for batch := range slices.Chunk(slices.Compact(slices.Sorted(slices.Values(names))), perRequest) {
		// Estuary announces another page after any full one, so ask for more than can come.
		found, err := list(ctx, c, operation, specsPage.nodes, variables{Names: batch, First: len(batch) + 1})
		if err != nil {
			return nil, err
		}
		refs = append(refs, found...)
	}
	return slices.DeleteFunc(refs, specRef.deleted), nil
}

func (r specRef) deleted() bool { return r.Live == nil }

func (c *Client) stamp(ref specRef) catalog.Stamp {
	task := ref.Status.task(ref.Live.Type)
	task.Failure = c.Scrub(task.Failure)
	return catalog.Stamp{PubID: ref.Live.PubID, BuildID: ref.Live.BuildID, Task: task}
}
