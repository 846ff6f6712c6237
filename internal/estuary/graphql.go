package estuary

import (
	"bytes"
	"context"
	"embed"
	"errors"
	"fmt"
	"net/http"
	"strings"

	"github.com/go-json-experiment/json"

	"tidegate.dev/tidegate/internal/catalog"
)

// Each operation is a document of its own, because a server refuses a whole document for one field that it lacks.
//
//go:embed queries/*.graphql
var queries embed.FS

// maxPages stops a listing that does not end.
const maxPages = 1000

// variables are those of all the operations.
type variables struct {
	ID      catalog.ID   `json:"id,omitzero"`
	DraftID catalog.ID   `json:"draftId,omitzero"`
	Name    string       `json:"name,omitzero"`
	Names   []string     `json:"names,omitzero"`
	Prefix  *string      `json:"prefix,omitzero"`
	First   int          `json:"first,omitzero"`
	Last    int          `json:"last,omitzero"`
	After   string       `json:"after,omitzero"`
	Models  *bool        `json:"models,omitzero"`
	DryRun  *bool        `json:"dryRun,omitzero"`
	Detail  string       `json:"detail,omitzero"`
	Specs   []stagedSpec `json:"specs,omitzero"`
}

type graphQLRequest struct {
	Query         string    `json:"query"`
	OperationName string    `json:"operationName"`
	Variables     variables `json:"variables"`
}

// query runs the named operation and returns its data.
func query[Data any](ctx context.Context, c *Client, operation string, v variables) (data Data, err error) {
	document, err := queries.ReadFile("queries/" + operation + ".graphql")
	if err != nil {
		return data, err
	}
	err = c.do(ctx, request{
		operation: operation, method: http.MethodPost, url: c.config.URL + "/api/graphql",
		body:  graphQLRequest{string(document), operation, v},
		write: bytes.HasPrefix(document, []byte("mutation")),
		decode: func(body []byte) error {
			var answer struct {
				Data   *Data `json:"data"`
				Errors []struct {
					Message string `json:"message"`
				} `json:"errors"`
			}
			switch err := json.Unmarshal(body, &answer); {
			case err != nil:
				return err
			case len(answer.Errors) > 0 && isAlreadyDone(operation, answer.Errors[0].Message):
				return nil
			case len(answer.Errors) > 0:
				return resolverError(answer.Errors[0].Message)
			case answer.Data == nil:
				return errors.New("no data")
			}
			data = *answer.Data
			return nil
		},
	})
	return data, err
}

// isAlreadyDone tells the error that is no failure: a publication that succeeds deletes its own draft.
func isAlreadyDone(operation, message string) bool {
	return operation == "DeleteDraft" && strings.Contains(message, "draft not found")
}

// resolverError goes by the text, because not every version of the server gives a code.
func resolverError(message string) *Error {
	failure := &Error{Status: http.StatusOK, Text: message}
	if strings.Contains(message, "PermissionDenied") {
		failure.kind = ErrPermissionDenied
	} else {
		failure.faulted = strings.Contains(message, "please retry")
	}
	return failure
}

type connection[Node any] struct {
	PageInfo struct {
		HasNextPage bool   `json:"hasNextPage"`
		EndCursor   string `json:"endCursor"`
	} `json:"pageInfo"`
	Edges []struct {
		Node Node `json:"node"`
	} `json:"edges"`
}

// first is the node of a lookup by one name, or the zero node if there is none.
func (c connection[Node]) first() (node Node) {
	if len(c.Edges) > 0 {
		node = c.Edges[0].Node
	}
	return node
}

// list runs an operation for each of its pages, and returns all their nodes.
func list[Page, Node any](ctx context.Context, c *Client, operation string, nodesOf func(Page) connection[Node], v variables) ([]Node, error) {
	var nodes []Node
	for range maxPages {
		data, err := query[Page](ctx, c, operation, v)
		if err != nil {
			return nil, err
		}
		found := nodesOf(data)
		for _, edge := range found.Edges {
			nodes = append(nodes, edge.Node)
		}
		if !found.PageInfo.HasNextPage || len(found.Edges) == 0 {
			return nodes, nil
		}
		if found.PageInfo.EndCursor == v.After {
			break
		}
		v.After = found.PageInfo.EndCursor
	}
	return nil, endless(operation)
}

func endless(operation string) error {
	return &Error{Operation: operation, Text: fmt.Sprintf("its pages repeat, or there are more than %d", maxPages)}
}
