package plan

import (
	"fmt"
	"math"
	"slices"

	"tidegate.dev/tidegate/internal/catalog"
	"tidegate.dev/tidegate/internal/plan/effect"
)

// member is a resource during one pass. Its Record is updated as the pass goes.
type member struct {
	Resource
	findings
	units []*unit
	// open is true while its last publication may still commit.
	open bool
	// hazards are what its changes would destroy, and admitted says that this was approved.
	hazards  []*hazard
	admitted bool
	// traced counts its bindings that were found at fault by halving.
	traced      int
	patternCost int
	// The rest is for a Backfill, which is undecided while it has to wait its turn.
	planID    string
	undecided bool
	effects   []effect.Effect
}

// findings are what a pass has to say about a resource or one of its units.
type findings struct {
	violations []Violation
	warnings   []Warning
}

func (f *findings) violate(reason Reason, field, format string, args ...any) {
	f.violations = append(f.violations, Violation{field, reason, fmt.Sprintf(format, args...)})
}

func (f *findings) warn(reason, field, format string, args ...any) {
	f.warnings = append(f.warnings, Warning{field, reason, fmt.Sprintf(format, args...)})
}

// rank orders the resources that speak of one binding: the more specific beats the other.
func (m *member) rank() int {
	if m.Selector.IsRule() {
		return len(m.Selector.SourcePrefix)
	}
	return math.MaxInt
}

// part is what claims are made on: one binding, or a collection.
type part struct {
	key string
	// label names it in messages.
	label string
	// binding is nil for a collection.
	binding *catalog.Binding
	// collection is the binding's source, or nil if that cannot be read.
	collection *catalog.Collection
	units      []*unit
	foreign    []foreignClaim
	// changes and topRanks are the result of the last merge.
	changes  []*change
	topRanks map[catalog.Address]int
	wish     *wish
}

// foreignClaim is a claim that was applied through another connection.
type foreignClaim struct {
	Held
	owner string
	// leaving is true if its owner is about to give it up. Otherwise two that leave together would each leave it to the other.
	leaving bool
}

func (p *part) read(a catalog.Address) catalog.Value {
	if p.binding != nil {
		return p.binding.Read(a)
	}
	return p.collection.Read(a)
}

func (p *part) isLive(c catalog.Claim) bool { return c.Same(c.Value, p.read(c.Address)) }

func (p *part) isConfigured(field string) bool {
	return p.read(catalog.FieldAddress(field)).JSON().Kind() == '{'
}

// hasOthersConfig reports whether a field's config has a value that none of the part's resources holds.
func (p *part) hasOthersConfig(field string) bool {
	config, _ := catalog.ParseObject(p.read(catalog.FieldAddress(field)).JSON())
	return slices.ContainsFunc(config, func(option catalog.Member) bool {
		_, held := p.liveHolder(catalog.ConfigAddress(field, option.Name))
		return !held
	})
}

func (p *part) anyHolds(c catalog.Claim) bool {
	return slices.ContainsFunc(p.units, func(u *unit) bool { return u.holds(c) })
}

// liveHolder finds a record of the value that is live at an address.
func (p *part) liveHolder(a catalog.Address) (Held, bool) {
	for _, u := range p.units {
		if held, found := u.held[a]; found && a.Same(held.Value, p.read(a)) {
			return held, true
		}
	}
	return Held{}, false
}

// isPutThereByForeigner reports whether a live value is the claim of another connection's resource, and not made by hand.
func (p *part) isPutThereByForeigner(c catalog.Claim) bool {
	return slices.ContainsFunc(p.foreign, func(f foreignClaim) bool {
		return f.Address == c.Address && c.Same(f.Value, c.Value) && !f.IsBorrowed()
	})
}

// heldOtherwise reports whether anybody but u has applied another value at the claim's address.
func (p *part) heldOtherwise(c catalog.Claim, u *unit) bool {
	differs := func(h Held) bool { return h.Address == c.Address && !c.Same(h.Value, c.Value) }
	return slices.ContainsFunc(p.units, func(other *unit) bool { return other != u && differs(other.held[c.Address]) }) ||
		slices.ContainsFunc(p.foreign, func(f foreignClaim) bool { return differs(f.Held) })
}

// stance is what a unit puts forward.
type stance int

const (
	// holds keeps what was last applied in force.
	holds stance = iota
	// wants asks for what the manifest says, and releases the rest.
	wants
	// frozen changes nothing, though what was applied still wins conflicts.
	frozen
)

// unit is one resource on one part. It is published, held back or refused as a whole.
type unit struct {
	findings
	owner  *member
	part   *part
	stance stance
	// wanted are the resource's claims with their patterns filled in.
	wanted []catalog.Claim

	held      map[catalog.Address]Held
	pending   []Held
	intended  map[catalog.Address]Held
	lingering map[string]bool

	// withheld are held claims that cannot be put back now, and gated are changes that need an approval.
	withheld, gated map[catalog.Address]bool
	// conflicts are found anew by every merge, since the winner may itself drop out.
	conflicts []Violation
	effects   []effect.Effect
}

func (m *member) addUnit(on *part, holding Holding) {
	u := &unit{
		owner: m, part: on, lingering: map[string]bool{},
		held: map[catalog.Address]Held{}, withheld: map[catalog.Address]bool{}, gated: map[catalog.Address]bool{},
	}
	for _, field := range holding.Lingering {
		u.lingering[field] = true
	}
	for _, held := range holding.Claims {
		if held.Pending {
			u.pending = append(u.pending, held)
		} else {
			u.held[held.Address] = held
		}
	}
	m.units, on.units = append(m.units, u), append(on.units, u)
}

// asserts reports whether the unit is asking for what its manifest says.
func (u *unit) asserts() bool { return u.stance == wants && len(u.gated) == 0 && len(u.conflicts) == 0 }

func (u *unit) holds(c catalog.Claim) bool {
	held, found := u.held[c.Address]
	return found && c.Same(held.Value, c.Value)
}

// fallBack takes the unit's part in some changes out of the draft.
func (u *unit) fallBack(changes []*change) {
	own := where(changes, func(c *change) bool { return c.by(u) })
	onlyHeld := !u.asserts() || !slices.ContainsFunc(own, func(c *change) bool { return !c.restores(u) })
	for _, c := range own {
		u.withheld[c.Address] = u.withheld[c.Address] || onlyHeld
	}
	u.stance = holds
}

// reject makes the owners of some changes fall back, each with the same violation.
func reject(changes []*change, v Violation) {
	for _, u := range owners(changes) {
		u.fallBack(changes)
		u.violations = append(u.violations, v)
	}
}
