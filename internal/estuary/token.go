package estuary

import (
	"context"
	"encoding/base64"
	"errors"
	"io"
	"net/http"
	"regexp"
	"time"

	"github.com/go-json-experiment/json"
)

const (
	renewalMargin = time.Minute
	// refusalMemory is how long a refused token is not sent again.
	refusalMemory = 5 * time.Minute
)

var jwt = regexp.MustCompile(`^[\w-]+\.([\w-]+)\.[\w-]*$`)

type refreshToken struct {
	ID     string `json:"id"`
	Secret string `json:"secret"`
}

// session holds a credential and the access token that it was last exchanged for.
type session struct {
	// refresh is empty if the user gave an access token.
	refresh refreshToken

	// turn guards the rest. It is a channel so that a caller can stop waiting for another's exchange.
	turn    chan struct{}
	access  string
	refusal error
	// until is when access or refusal stops being good. Zero is never.
	until time.Time
}

func newSession(token string, allowAccessToken bool) (*session, error) {
	s := &session{turn: make(chan struct{}, 1)}
	if jwt.MatchString(token) {
		if !allowAccessToken {
			return nil, ErrAccessToken
		}
		s.access = token
		return s, nil
	}
	decoded, err := base64.StdEncoding.DecodeString(token)
	if err != nil || json.Unmarshal(decoded, &s.refresh) != nil || s.refresh.ID == "" || s.refresh.Secret == "" {
		return nil, ErrInvalidToken
	}
	return s, nil
}

// accessToken returns a current access token, and makes a new one if that is the rejected one.
func (c *Client) accessToken(ctx context.Context, rejected string) (string, error) {
	s := c.session
	select {
	case s.turn <- struct{}{}:
		defer func() { <-s.turn }()
	case <-ctx.Done():
		return "", ctx.Err()
	}

	current := s.until.IsZero() || time.Now().Before(s.until)
	switch {
	case current && s.refusal != nil:
		return "", s.refusal
	case current && s.access != "" && s.access != rejected:
		return s.access, nil
	case s.refresh == refreshToken{}:
		s.refusal = &Error{Operation: "Token", Text: "Estuary no longer accepts it", kind: ErrAccessToken}
		return "", s.refusal
	}

	access, err := c.exchange(ctx)
	switch {
	case err == nil:
		s.access, s.refusal, s.until = access, nil, renewalTime(access)
	case errors.Is(err, ErrSingleUseToken):
		s.refusal, s.until = err, time.Time{}
	case errors.Is(err, ErrTokenRevoked), errors.Is(err, ErrInvalidToken):
		s.refusal, s.until = err, time.Now().Add(refusalMemory)
	}
	return access, err
}

func (c *Client) exchange(ctx context.Context) (string, error) {
	var answer struct {
		AccessToken  string        `json:"access_token"`
		RefreshToken *refreshToken `json:"refresh_token"`
	}
	err := c.do(ctx, request{
		operation: "Token", method: http.MethodPost, url: c.config.URL + "/api/v1/auth/token", anonymous: true,
		body: map[string]string{
			"grant_type": "refresh_token", "refresh_token_id": c.session.refresh.ID, "secret": c.session.refresh.Secret,
		},
		decode: func(body io.Reader) error { return json.UnmarshalRead(body, &answer) },
		lasting: map[int]error{
			http.StatusUnauthorized:        ErrTokenRevoked,
			http.StatusBadRequest:          ErrInvalidToken,
			http.StatusUnprocessableEntity: ErrInvalidToken,
		},
	})
	switch {
	case err != nil:
		return "", err
	case answer.RefreshToken != nil:
		return "", ErrSingleUseToken
	case answer.AccessToken == "":
		return "", &Error{Operation: "Token", Text: "the answer holds no access token: check --estuary-url"}
	}
	return answer.AccessToken, nil
}

// renewalTime goes by the token's lifetime and not by its expiry, so the two clocks need not agree.
// A token that does not state one is used until Estuary rejects it.
func renewalTime(access string) time.Time {
	var claims struct {
		Issued  int64 `json:"iat"`
		Expires int64 `json:"exp"`
	}
	parts := jwt.FindStringSubmatch(access)
	if parts == nil {
		return time.Time{}
	}
	payload, err := base64.RawURLEncoding.DecodeString(parts[1])
	if err != nil || json.Unmarshal(payload, &claims) != nil || claims.Expires == 0 {
		return time.Time{}
	}
	lifetime := time.Duration(claims.Expires-claims.Issued) * time.Second
	return time.Now().Add(lifetime - min(renewalMargin, lifetime/2))
}
