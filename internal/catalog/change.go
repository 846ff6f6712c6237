package catalog

import (
	"fmt"
	"slices"

	"tidegate.dev/tidegate/internal/catalog/schema"
)

// Change is an edit that the live spec lacks, with the resources that ask for it.
type Change struct {
	Edit
	// Scope is the key of the binding or collection.
	Scope string
	Live  Value
	// Release is true if the change gives up a claim.
	Release bool
	// Completes lists the copies that a redaction is extended to, if that is all that the change does.
	Completes []schema.Path
	// Owners name the resources that ask for it. Restorers are those of them that had applied this value before.
	Owners, Restorers []string
}

// Identity identifies a change within its scope. It is part of plan ids, so its text must not change.
// A release is known by the value that it gives up, which anyone can see, and not by what it puts back.
func (c Change) Identity() string {
	if c.Completes != nil {
		return fmt.Sprintf("complete %q %q", c.Name, c.Completes)
	}
	if c.Release {
		return fmt.Sprintf("release %q %q %q %s", c.Slot, c.Name, c.Key, c.Meaning(c.Live))
	}
	return fmt.Sprintf("claim %q %q %q %s", c.Slot, c.Name, c.Key, c.Meaning(c.Value))
}

// IsDrift reports whether the change puts back what a resource had applied.
func (c Change) IsDrift() bool { return len(c.Restorers) > 0 }

// DestroysValues reports whether the change needs an approval in itself, whatever it does to tables.
// Putting back a value that was approved before needs no new one, and nor does redacting the copies of one.
func (c Change) DestroysValues() bool {
	destroys := c.Slot.rules().destroys
	return destroys != destroysNothing && destroys != destroysTables && !c.IsDrift() && c.Completes == nil
}

// Subject is a field or a location that a change names. Parent is true if it names something beneath the location.
type Subject struct {
	Field, Pointer string
	Parent         bool
}

// Subjects lists what the change names, so that an error or an effect can be traced to it.
func (c Change) Subjects() (subjects []Subject) {
	if slot := c.Slot.rules().collection; slot != nil {
		return slot.subjects(c)
	}
	for _, field := range c.Fields(c.Value) {
		subjects = append(subjects, Subject{Field: field})
	}
	return subjects
}

// SetID identifies a claim set: the claims of one resource on one scope.
type SetID struct{ Scope, Owner string }

// Changes are in the order of their scopes, and then of their addresses.
type Changes []Change

// At returns the change at an address, among the changes of one scope. The result has one item or none.
func (cs Changes) At(a Address) Changes {
	i, found := slices.BinarySearchFunc(cs, a, func(c Change, a Address) int { return c.Compare(a) })
	if !found {
		return nil
	}
	return cs[i : i+1 : i+1]
}

// Edits strips the changes down to their edits.
func (cs Changes) Edits() []Edit {
	edits := make([]Edit, len(cs))
	for i, c := range cs {
		edits[i] = c.Edit
	}
	return edits
}

// Sets lists the claim sets that ask for any of the changes, in the order of their first change.
func (cs Changes) Sets() []SetID {
	var sets []SetID
	seen := map[SetID]bool{}
	for _, c := range cs {
		for _, owner := range c.Owners {
			if id := (SetID{c.Scope, owner}); !seen[id] {
				sets, seen[id] = append(sets, id), true
			}
		}
	}
	return sets
}

// BySet groups the changes by the claim sets that ask for them.
func (cs Changes) BySet() map[SetID]Changes {
	groups := map[SetID]Changes{}
	for _, c := range cs {
		for _, owner := range c.Owners {
			groups[SetID{c.Scope, owner}] = append(groups[SetID{c.Scope, owner}], c)
		}
	}
	return groups
}

// Of returns the changes that a resource asks for.
func (cs Changes) Of(owner string) Changes {
	var own Changes
	for _, c := range cs {
		if slices.Contains(c.Owners, owner) {
			own = append(own, c)
		}
	}
	return own
}
