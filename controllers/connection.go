package controllers

import (
	"crypto/sha256"
	"slices"
	"sync/atomic"
	"time"

	"k8s.io/apimachinery/pkg/types"

	"tidegate.dev/tidegate/internal/plan/finding"
	"tidegate.dev/tidegate/internal/publisher"
	"tidegate.dev/tidegate/internal/source"
)

// connections holds what the connection reconciler last found, for the target reconciler to use.
type connections = syncMap[types.NamespacedName, connection]

// connection is an EstuaryConnection as last checked. It is replaced, never changed.
type connection struct {
	// session is nil until the token has the right form. It is usable only if opened.
	session *session
	opened  bool
	ready   finding.Condition
	// gone is true if there is no credential, as opposed to one that cannot be checked just now.
	gone     bool
	prefixes []string
	interval time.Duration
	failures int
}

// session is the use of one token by one connection.
type session struct {
	*source.Live
	publisher *publisher.Publisher
	// identity is a digest of the connection and its token.
	identity [sha256.Size]byte
	// mayHaveDrafts is set by every job, and cleared by a sweep that leaves nothing.
	mayHaveDrafts atomic.Bool
}

// sameForTargets reports whether no target needs to hear of the difference.
func (c *connection) sameForTargets(other *connection) bool {
	return other != nil && c.session == other.session && c.opened == other.opened && slices.Equal(c.prefixes, other.prefixes) &&
		(c.opened || c.ready.Reason == other.ready.Reason)
}
