package estuary

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"

	"github.com/go-json-experiment/json"
)

// maxPages stops a listing that does not end.
const maxPages = 1000

type graphQLRequest[Variables any] struct {
	Query         string    `json:"query"`
	OperationName string    `json:"operationName"`
	Variables     Variables `json:"variables"`
}

type graphQLAnswer[Result any] struct {
	Data   *Result `json:"data"`
	Errors []struct {
		Message string `json:"message"`
	} `json:"errors"`
}

// run sends the operation. Its answer is decoded as it arrives, so what Result has no field for is never held.
func (op operation[Variables, Result]) run(ctx context.Context, c *Client, v Variables) (result Result, err error) {
	document, err := queries.ReadFile("queries/" + op.name + ".graphql")
	if err != nil {
		return result, err
	}
	err = c.do(ctx, request{
		operation: op.name, method: http.MethodPost, url: c.config.URL + "/api/graphql", write: op.write,
		body: graphQLRequest[Variables]{string(document), op.name, v},
		decode: func(body io.Reader) error {
			var answer graphQLAnswer[Result]
			switch err := json.UnmarshalRead(body, &answer); {
			case err != nil:
				return err
			case len(answer.Errors) > 0:
				return op.resolverError(answer.Errors[0].Message)
			case answer.Data == nil:
				return errors.New("no data")
			}
			result = *answer.Data
			return nil
		},
	})
	return result, err
}

// resolverError goes by the text, because not every version of the server gives a code.
func (op operation[Variables, Result]) resolverError(message string) error {
	switch {
	case op.alreadyDone != "" && strings.Contains(message, op.alreadyDone):
		return nil
	case strings.Contains(message, "PermissionDenied"):
		return &Error{Status: http.StatusOK, Text: message, kind: ErrPermissionDenied}
	}
	return &Error{Status: http.StatusOK, Text: message, faulted: strings.Contains(message, "please retry")}
}

type connection[Node any] struct {
	PageInfo struct {
		HasNextPage     bool   `json:"hasNextPage"`
		EndCursor       string `json:"endCursor"`
		HasPreviousPage bool   `json:"hasPreviousPage"`
		StartCursor     string `json:"startCursor"`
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

// paged is a result that holds one page of a listing.
type paged[Node any] interface{ Page() connection[Node] }

// list runs an operation for each of its pages, and returns all their nodes.
func list[Variables any, Result paged[Node], Node any](
	ctx context.Context, c *Client, op operation[Variables, Result], variablesAt func(cursor) Variables,
) ([]Node, error) {
	var (
		nodes []Node
		at    cursor
	)
	for range maxPages {
		result, err := op.run(ctx, c, variablesAt(at))
		if err != nil {
			return nil, err
		}
		page := result.Page()
		for _, edge := range page.Edges {
			nodes = append(nodes, edge.Node)
		}
		if !page.PageInfo.HasNextPage || len(page.Edges) == 0 {
			return nodes, nil
		}
		if page.PageInfo.EndCursor == at.After {
			break
		}
		at.After = page.PageInfo.EndCursor
	}
	return nil, endless(op.name)
}

func endless(operation string) error {
	return &Error{Operation: operation, Text: fmt.Sprintf("its pages do not come to an end; the limit is %d", maxPages)}
}
