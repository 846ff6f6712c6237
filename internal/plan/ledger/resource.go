// Package ledger keeps track of what each resource holds in a live spec. It settles what became of the last
// publication, adopts what is live already, notes what is about to be published, and forgets what was released.
package ledger

import (
	"time"

	"tidegate.dev/tidegate/internal/catalog"
	"tidegate.dev/tidegate/internal/plan/finding"
)

// Mode is how far a resource may act.
type Mode int

// The modes.
const (
	Apply Mode = iota
	Suspend
	Preview // spec.dryRun
	Revert  // deleted, with something to undo
)

// Resource is a customization or a Backfill, reduced to what planning needs.
type Resource struct {
	// Name is unique in an Input, and names the resource in messages, such as FieldSelection/orders.
	Name     string
	Mode     Mode
	Selector catalog.Selector
	Claims   []catalog.Claim
	// Backfill is nil for a customization.
	Backfill *Backfill
	// Invalid lists what is wrong with the resource whatever is live.
	Invalid  []finding.Violation
	Approval string
	// Asked is the plan id that its status shows.
	Asked  string
	Record Record
}

// Backfill asks for one backfill.
type Backfill struct {
	Recreate bool
	Timeout  time.Duration
}
