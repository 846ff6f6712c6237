package estuary

import (
	"context"
	"net/http"
	"net/url"

	"tidegate.dev/tidegate/internal/catalog"
	"tidegate.dev/tidegate/internal/catalog/selection"
)

// ValidatedBinding is what a connector said of one binding's fields.
type ValidatedBinding struct {
	ResourcePath []string
	Constraints  map[string][]selection.Constraint
}

type constraint struct {
	Type        selection.ConstraintType `json:"type"`
	Reason      string                   `json:"reason"`
	FoldedField string                   `json:"foldedField"`
}

type validatedBinding struct {
	ResourcePath []string `json:"resourcePath"`
	List         []struct {
		Field      string     `json:"field"`
		Constraint constraint `json:"constraint"`
	} `json:"projectionConstraints"`
	// Map is what older connectors give in place of List.
	Map map[string]constraint `json:"constraints"`
}

func (b validatedBinding) constraints() map[string][]selection.Constraint {
	byField := make(map[string][]selection.Constraint, max(len(b.List), len(b.Map)))
	for _, entry := range b.List {
		byField[entry.Field] = append(byField[entry.Field], selection.Constraint(entry.Constraint))
	}
	if len(b.List) == 0 {
		for field, only := range b.Map {
			byField[field] = []selection.Constraint{selection.Constraint(only)}
		}
	}
	return byField
}

// Validated returns the enabled bindings of each spec in a draft whose job has ended, as far as the
// job got. Only the REST API tells, whichever API made the draft: without it the error is ErrNoPublicationAPI.
func (c *Client) Validated(ctx context.Context, draft catalog.ID) (map[string][]ValidatedBinding, error) {
	rows, err := rest[struct {
		Name      string `json:"catalog_name"`
		Validated struct {
			Bindings []validatedBinding `json:"bindings"`
		} `json:"validated"`
	}](ctx, c, restCall{
		operation: "Validated", method: http.MethodGet, table: "draft_specs",
		query: url.Values{"draft_id": equals(draft), "select": {"catalog_name,validated"}},
	})
	if err != nil {
		return nil, err
	}
	specs := make(map[string][]ValidatedBinding, len(rows))
	for _, row := range rows {
		for _, binding := range row.Validated.Bindings {
			specs[row.Name] = append(specs[row.Name], ValidatedBinding{binding.ResourcePath, binding.constraints()})
		}
	}
	return specs, nil
}
