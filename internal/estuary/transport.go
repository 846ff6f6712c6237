package estuary

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"net"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
)

const (
	// callTimeout leaves room for a refusal, which Estuary holds back for up to 30 seconds.
	callTimeout = 60 * time.Second
	// MaxAnswerBytes bounds the body of one answer.
	MaxAnswerBytes = 64 << 20
	maxErrorBytes  = 16 << 10
	maxRedirects   = 5
)

// request is one call to either API.
type request struct {
	operation, method, url string
	header                 http.Header
	// body is sent as JSON unless it is nil.
	body any
	// write forbids a repeat once Estuary may have acted.
	write     bool
	anonymous bool
	// decode reads the body of a successful answer. It may return an *Error that the body reports.
	decode func(body io.Reader) error
	// explain, if set, finds the message in the body of a failed answer.
	explain func(body []byte) string
	// lasting says which HTTP statuses stand for which of the lasting errors.
	lasting map[int]error
}

// authorized repeats a request once with a new access token. That is safe for a write too:
// Estuary checks the token before it acts.
func (c *Client) authorized(ctx context.Context, r request) error {
	if r.anonymous {
		return c.send(ctx, r, "")
	}
	token, err := c.accessToken(ctx, "")
	if err != nil {
		return err
	}
	err = c.send(ctx, r, token)
	var failure *Error
	if !errors.As(err, &failure) || failure.Status != http.StatusUnauthorized || failure.kind != nil {
		return err
	}
	if token, err = c.accessToken(ctx, token); err != nil {
		return err
	}
	return c.send(ctx, r, token)
}

func (c *Client) send(ctx context.Context, r request, token string) error {
	outgoing, err := r.build(ctx, token)
	if err == nil {
		err = c.awaitTurn(ctx, r.operation)
	}
	if RetryAfter(err) > 0 {
		return err
	} else if err != nil {
		return fmt.Errorf("preparing Estuary's %s call: %w", r.operation, err)
	}

	start := time.Now()
	failure := c.roundTrip(outgoing, r)
	if c.config.Observe != nil {
		c.config.Observe(r.operation, resultLabel(failure), time.Since(start))
	}
	if failure == nil {
		return nil
	}
	failure.Operation, failure.write, failure.Text = r.operation, r.write, c.Scrub(failure.Text)
	if failure.faulted {
		failure.kind = ctx.Err()
	}
	if failure.retryAfter > 0 {
		c.pausedUntil.Store(new(time.Now().Add(failure.retryAfter)))
	}
	return failure
}

func (r request) build(ctx context.Context, token string) (*http.Request, error) {
	var body []byte
	if r.body != nil {
		var err error
		if body, err = json.Marshal(r.body); err != nil {
			return nil, errors.New("the request is not valid JSON")
		}
	}
	outgoing, err := http.NewRequestWithContext(ctx, r.method, r.url, bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	maps.Copy(outgoing.Header, r.header)
	outgoing.Header.Set("User-Agent", "tidegate")
	outgoing.Header.Set("Content-Type", "application/json")
	if token != "" {
		outgoing.Header.Set("Authorization", "Bearer "+token)
	}
	return outgoing, nil
}

func (c *Client) roundTrip(outgoing *http.Request, r request) *Error {
	response, err := c.http.Do(outgoing)
	if err != nil {
		return unanswered(err)
	}
	defer func() { _ = response.Body.Close() }()
	if response.StatusCode >= http.StatusMultipleChoices {
		return r.refused(response)
	}

	if response.ContentLength > MaxAnswerBytes {
		return answerTooLarge()
	}
	body := &answerReader{body: response.Body}
	err = r.decode(body)
	failure, isReported := errors.AsType[*Error](err)
	switch {
	case body.failure != nil:
		return body.failure
	case err != nil && !isReported:
		// The decoder's own message can quote the answer.
		return &Error{Status: response.StatusCode, Text: "the answer is not the JSON that Estuary sends", faulted: true}
	}
	return failure
}

// answerReader bounds an answer, and tells a failure to read it from a failure to decode it.
type answerReader struct {
	body    io.Reader
	size    int
	failure *Error
}

func (a *answerReader) Read(buffer []byte) (int, error) {
	n, err := a.body.Read(buffer)
	a.size += n
	switch {
	case a.size > MaxAnswerBytes:
		a.failure = answerTooLarge()
		return 0, a.failure
	case err != nil && !errors.Is(err, io.EOF):
		a.failure = unanswered(err)
	}
	return n, err
}

func answerTooLarge() *Error {
	return &Error{Text: fmt.Sprintf("the answer is longer than %d MiB", MaxAnswerBytes>>20), kind: ErrTooLarge}
}

// unanswered leaves out the addresses and ids of one attempt, so that a fault that lasts reads the same each time.
func unanswered(err error) *Error {
	var (
		call    *url.Error
		network *net.OpError
	)
	switch {
	case errors.As(err, &network):
		err = network.Err
	case errors.As(err, &call):
		err = call.Err
	}
	return &Error{Text: "no answer: " + err.Error(), faulted: true}
}

func (r request) refused(response *http.Response) *Error {
	status := response.StatusCode
	failure := &Error{Status: status, kind: r.lasting[status], faulted: status >= http.StatusInternalServerError}
	if status == http.StatusTooManyRequests || failure.faulted {
		failure.retryAfter = parseRetryAfter(response.Header)
	}
	body, _ := io.ReadAll(io.LimitReader(response.Body, maxErrorBytes))
	switch {
	case status < http.StatusBadRequest:
		failure.Text = "its redirect was not followed, because " + whyNotFollowed(response)
	case status == http.StatusRequestEntityTooLarge:
		failure.kind = ErrTooLarge
	case strings.Contains(response.Header.Get("Content-Type"), "html"):
		failure.Text = "a web page answered in place of the API"
	case r.explain != nil:
		failure.Text = r.explain(body)
	default:
		failure.Text = string(body)
	}
	// A token that is merely old is renewed, whatever else a 401 stands for.
	if status == http.StatusUnauthorized && !r.anonymous && strings.Contains(failure.Text, "JWT") {
		failure.kind = nil
	}
	return failure
}

// checkRedirect follows the 307 by which Estuary puts off a refusal until it has reloaded its grants.
// There is no need to wait first, because Estuary holds a request that comes early.
func (c *Client) checkRedirect(next *http.Request, via []*http.Request) error {
	origin := via[0].URL
	if next.Response.StatusCode != http.StatusTemporaryRedirect || len(via) > maxRedirects ||
		next.URL.Scheme != origin.Scheme || next.URL.Host != origin.Host {
		return http.ErrUseLastResponse
	}
	return c.limiter.Wait(next.Context())
}

func whyNotFollowed(redirect *http.Response) string {
	asked := redirect.Request.URL
	switch next, err := redirect.Location(); {
	case redirect.StatusCode != http.StatusTemporaryRedirect:
		return "Estuary redirects only with HTTP 307"
	case err != nil:
		return "it names no address"
	case next.Scheme != asked.Scheme || next.Host != asked.Host:
		return "it leads to another server"
	}
	return fmt.Sprintf("there were more than %d in a row", maxRedirects)
}

func resultLabel(failure *Error) string {
	switch {
	case failure == nil:
		return "success"
	case failure.faulted:
		return "unavailable"
	case failure.Status == http.StatusTooManyRequests:
		return "throttled"
	case failure.Status == http.StatusUnauthorized:
		return "unauthenticated"
	case errors.Is(failure, ErrPermissionDenied):
		return "denied"
	}
	return "error"
}
