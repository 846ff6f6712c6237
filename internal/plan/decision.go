package plan

import (
	"crypto/sha256"
	"slices"

	"tidegate.dev/tidegate/internal/catalog"
	"tidegate.dev/tidegate/internal/plan/effect"
)

// Decision is the next step for a target. It asks for the history, or for a dry run, or else it has reports.
type Decision struct {
	NeedsHistory bool
	DryRun       *Job
	// Reports are in the order of Input.Resources. They must be stored before Publish is sent.
	Reports []Report
	Publish *Publication
	// Undone identifies the changes that are still wanted, and that Estuary accepted but did not store.
	Undone map[string]bool
	Awaits Awaits
}

// Awaits says what the resources of a target are waiting for, so that the caller can choose when to decide again.
type Awaits struct {
	// Activation is true while a task has yet to take a published change.
	Activation bool
	// Recreate is true while a Backfill waits for its task, and Withdrawal while Estuary refuses to take its flag off.
	Recreate, Withdrawal bool
	// Change is true if a resource is not ready, and a change in Estuary or in another resource could make it so.
	Change bool
}

func awaits(reports []Report) (a Awaits) {
	for _, r := range reports {
		progress := r.Record.Progress
		a.Activation = a.Activation || (r.Effective != nil && r.Effective.Reason == Activating)
		a.Recreate = a.Recreate || (progress != nil && progress.Phase == Applying)
		a.Withdrawal = a.Withdrawal || (progress != nil && progress.Phase == Withdrawing)
		a.Change = a.Change || (!r.Ready.Reason.True() && (progress == nil || progress.Phase != Done))
	}
	return a
}

// Digest identifies a job by everything that decides its outcome.
type Digest [sha256.Size]byte

// Job is a draft to send. Its outcome goes into Input.Outcomes, unless it lost a race or Estuary faulted.
type Job struct {
	Digest Digest
	Specs  []catalog.Staged
	// Resources names those whose changes are in it.
	Resources []string
}

// Publication is a job that commits. It stages the target alone.
type Publication struct {
	Job
	// DryRuns are those that showed it to do no more than its Effects. They must be recent, since a table can change unseen.
	DryRuns []Digest
	// Withdraws is true if it takes the drop flag off.
	Withdraws bool
	// Note has to go into the spec's history.
	Note    string
	Effects []effect.Effect
	// Changes identifies its edits.
	Changes map[string]bool
	// Drift lists, by resource, what it puts back after somebody else's edit.
	Drift map[string][]string
	// Untouched are the bindings that it must leave as they are.
	Untouched []UntouchedBinding
	// Siblings are the other collections that a collection's readers read.
	Siblings []string
}

// Backfills reports whether the publication is meant to backfill or disable a binding.
func (p *Publication) Backfills() bool { return slices.ContainsFunc(p.Effects, isBackfill) }

// Report is what one resource is told.
type Report struct {
	Name  string
	Ready Condition
	// Effective is nil while nothing of the resource is live.
	Effective  *Condition
	Violations []Violation
	Warnings   []Warning
	// PlanID is set if Effects need an approval.
	PlanID  string
	Effects []effect.Effect
	// Bindings is nil but for a rule.
	Bindings *Counts
	Record   Record
	// Released is true once a deleted resource has nothing left to undo.
	Released bool
	// Undecided is true for a Backfill, or a resource under dryRun, while others are being published. Only its Record is to be stored.
	Undecided bool
}

// Counts sorts the bindings of a rule.
type Counts struct {
	Applied         int
	Waiting, Failed []string
}

// Refuse reports one obstacle that stops a resource before its target can be looked at. Its record stays as it is.
func Refuse(r Resource, reason Reason, message string) Report {
	report := Report{Name: r.Name, Ready: Condition{reason, message}, Record: r.Record}
	if reason.Stalled() {
		report.Violations = []Violation{{Reason: reason, Message: message}}
	}
	return report
}
