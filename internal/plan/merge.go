package plan

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"tidegate.dev/tidegate/internal/catalog"
	"tidegate.dev/tidegate/internal/catalog/schema"
)

// change is an edit that the live spec lacks.
type change struct {
	catalog.Edit
	part    *part
	live    catalog.Value
	release bool
	units   []*unit
}

// key identifies a change. A release is known by the value that it gives up, which anyone can see, and not by what it puts back.
func (c *change) key() string {
	if c.release {
		return fmt.Sprintf("release %q %q %q %s", c.Slot, c.Name, c.Key, c.Meaning(c.live))
	}
	return fmt.Sprintf("claim %q %q %q %s", c.Slot, c.Name, c.Key, c.Meaning(c.Value))
}

func (c *change) by(u *unit) bool { return slices.Contains(c.units, u) }

// restores reports whether the change puts back what u had applied.
func (c *change) restores(u *unit) bool {
	return !c.release && u.holds(catalog.Claim{Address: c.Address, Value: c.Value})
}

func (c *change) isDrift() bool { return slices.ContainsFunc(c.units, c.restores) }

func findChange(sorted []*change, a catalog.Address) (at int, found bool) {
	return slices.BinarySearchFunc(sorted, a, func(c *change, a catalog.Address) int { return c.Compare(a) })
}

func owners(changes []*change) []*unit {
	var units []*unit
	seen := map[*unit]bool{}
	for _, c := range changes {
		for _, u := range c.units {
			if !seen[u] {
				units, seen[u] = append(units, u), true
			}
		}
	}
	return units
}

// precedence orders the bids for an address. Among equals the older resource wins.
type precedence int

const (
	appliedAndLive precedence = iota
	applied
	newValueOfHolder
	exclusionByRule
	unapplied
)

type bid struct {
	catalog.Claim
	unit       *unit
	precedence precedence
	// reserved marks a claim that awaits an approval: it wins conflicts, and changes nothing.
	reserved bool
}

// seat is the winning value at an address.
type seat struct {
	value  catalog.Value
	holder string
	// reserved is true if the holder wins conflicts but does not answer for the value.
	reserved bool
	// pushers are the units that would edit the spec to have it.
	pushers []*unit
}

// takesOver reports whether the seat's holder answers for the live value from now on. s may be nil.
func (s *seat) takesOver(a catalog.Address, live catalog.Value) bool {
	return s != nil && !s.reserved && (len(s.pushers) > 0 || a.Same(s.value, live))
}

// merge settles all the claims on the part, and finds the edits that make it so.
func (p *part) merge() {
	for _, u := range p.units {
		u.conflicts = nil
	}
	seats := p.seat()
	for seats == nil {
		seats = p.seat()
	}
	changes := p.releases(seats)
	for address, s := range seats {
		live, field := p.read(address), seats[catalog.FieldAddress(address.Name)]
		configOfExcluded := address.Slot == catalog.SlotConfig && field != nil && field.value == catalog.Excluded
		if len(s.pushers) > 0 && !address.Same(s.value, live) && !configOfExcluded {
			changes = append(changes, &change{Edit: catalog.Edit{Address: address, Value: s.value}, part: p, live: live, units: s.pushers})
		}
	}
	slices.SortFunc(changes, func(a, b *change) int { return a.Compare(b.Address) })
	p.changes = changes
}

// seat gives every address to its best bid. It returns nil after finding a loser, whose other claims are then withdrawn too.
func (p *part) seat() map[catalog.Address]*seat {
	seats := map[catalog.Address]*seat{}
	for _, f := range p.foreign {
		if seats[f.Address] == nil || !f.leaving {
			seats[f.Address] = &seat{value: f.Value, holder: f.owner, reserved: f.leaving}
		}
	}
	for _, b := range p.bids() {
		s := seats[b.Address]
		if s == nil {
			s = &seat{value: b.Value, holder: b.unit.owner.Name, reserved: true}
			seats[b.Address] = s
		}
		switch {
		case b.Same(s.value, b.Value):
			s.reserved = s.reserved && b.reserved
			if !b.reserved && b.unit.pushes(b.Claim) {
				s.pushers = append(s.pushers, b.unit)
			}
		case b.unit.asserts():
			b.unit.lose(seats)
			return nil
		}
	}
	return seats
}

func (p *part) bids() []bid {
	p.topRanks = map[catalog.Address]int{}
	for _, u := range p.units {
		for _, claim := range u.ownClaims() {
			if scope, ranked := rankScope(claim.Address); ranked {
				p.topRanks[scope] = max(p.topRanks[scope], u.owner.rank())
			}
		}
	}
	var bids []bid
	for _, u := range p.units {
		for _, claim := range u.claims() {
			bids = append(bids, bid{Claim: claim, unit: u, precedence: u.precedence(claim)})
		}
		if u.stance == wants && len(u.gated) > 0 {
			for _, claim := range u.unbeaten(u.wanted) {
				_, ranked := rankScope(claim.Address)
				if !ranked || u.owner.rank() == p.topRankOf(claim.Address, u) {
					bids = append(bids, bid{Claim: claim, unit: u, precedence: unapplied, reserved: true})
				}
			}
		}
	}
	slices.SortStableFunc(bids, func(a, b bid) int { return cmp.Compare(a.precedence, b.precedence) })
	return bids
}

// topRankOf is the highest rank that claims the address, or u's own if nobody does.
func (p *part) topRankOf(a catalog.Address, u *unit) int {
	scope, _ := rankScope(a)
	return cmp.Or(p.topRanks[scope], u.owner.rank())
}

// rankScope is what a more specific resource takes from a rule along with an address: all of a field's config goes together.
// Whether a field is selected is never decided by rank, so that nothing silently beats an exclusion.
func rankScope(a catalog.Address) (scope catalog.Address, ranked bool) {
	return catalog.Address{Slot: a.Slot, Name: a.Name}, a.Slot != catalog.SlotField
}

func (u *unit) ownClaims() []catalog.Claim {
	if u.asserts() {
		return u.wanted
	}
	var claims []catalog.Claim
	for _, address := range slices.SortedFunc(maps.Keys(u.held), catalog.Address.Compare) {
		if held := u.held[address]; !u.isDeadWeight(held) {
			claims = append(claims, catalog.Claim{Address: address, Value: held.Value})
		}
	}
	return claims
}

// claims are those that the unit stands by.
func (u *unit) claims() []catalog.Claim { return u.unbeaten(u.ownClaims()) }

func (u *unit) unbeaten(claims []catalog.Claim) []catalog.Claim {
	return slices.DeleteFunc(slices.Clone(claims), func(c catalog.Claim) bool {
		scope, _ := rankScope(c.Address)
		return u.part.topRanks[scope] > u.owner.rank()
	})
}

func (u *unit) precedence(c catalog.Claim) precedence {
	switch {
	case u.holds(c) && u.part.isLive(c):
		return appliedAndLive
	case u.holds(c):
		return applied
	case u.held[c.Address].Value != "":
		return newValueOfHolder
	case c.Value == catalog.Excluded && u.owner.Selector.IsRule():
		return exclusionByRule
	}
	return unapplied
}

func (u *unit) pushes(c catalog.Claim) bool {
	return u.stance != frozen && !u.withheld[c.Address] && !u.gated[c.Address] && !u.isDormant(c)
}

// isDormant reports whether an applied claim has lost its field or location. Estuary strips such an entry and refuses it if it is sent again.
func (u *unit) isDormant(c catalog.Claim) bool { return u.holds(c) && u.part.lacks(c) }

// lacks reports whether the collection is known not to have the field that a claim selects, or the location that it projects.
func (p *part) lacks(c catalog.Claim) bool {
	if (c.Slot != catalog.SlotField && c.Slot != catalog.SlotProjection) || p.collection.Fields() == nil {
		return false
	}
	if c.Slot == catalog.SlotField {
		return p.collection.Fields().Field(c.Name) == nil
	}
	exists := p.collection.Fields().Locate(c.Value.AsText()).Exists
	return exists == schema.Implicit || exists == schema.Cannot
}

// isDeadWeight reports whether a held claim is a bare requirement of a field that is gone. It selects nothing, and fails
// every build of the task, so it is released even while the rest of its resource stays in force.
func (u *unit) isDeadWeight(h Held) bool {
	return u.stance != frozen && h.Value == catalog.Required && u.part.lacks(catalog.Claim{Address: h.Address}) && !u.part.isConfigured(h.Name)
}

func (u *unit) lose(seats map[catalog.Address]*seat) {
	var lost findings
	for _, claim := range u.claims() {
		if s := seats[claim.Address]; s != nil && !claim.Same(s.value, claim.Value) {
			lost.violate(Conflict, claim.Name, "%s: %s has %s, and wins over %s; change or remove it in one of the two",
				u.part.label, s.holder, claim.Describe(s.value), claim.Describe(claim.Value))
		}
	}
	u.conflicts = lost.violations
}

// releases give up what is no longer wanted, unless somebody else claims the address or has changed the value since.
func (p *part) releases(seats map[catalog.Address]*seat) []*change {
	released := map[catalog.Address]*change{}
	for _, u := range p.units {
		for address, held := range u.held {
			stays := !u.asserts() && !u.isDeadWeight(held)
			if seats[address].takesOver(address, p.read(address)) || stays || u.withheld[address] || u.gated[address] || !p.releaseEdits(held) {
				continue
			}
			if released[address] == nil {
				released[address] = &change{Edit: catalog.Edit{Address: address, Value: p.restorable(held)}, part: p, live: p.read(address), release: true}
			}
			released[address].units = append(released[address].units, u)
		}
	}
	return slices.Collect(maps.Values(released))
}

// releaseEdits reports whether giving up a claim has anything to change.
func (p *part) releaseEdits(h Held) bool {
	live, depthStays := p.read(h.Address), h.Slot == catalog.SlotDepth && h.Displaced == ""
	return !depthStays && h.Same(h.Value, live) && !h.Same(h.Displaced, live)
}

// wouldRelease reports whether the manifest has lost a line that is still live.
func (u *unit) wouldRelease() bool {
	unwanted := maps.Clone(u.held)
	for _, claim := range u.wanted {
		delete(unwanted, claim.Address)
	}
	return slices.ContainsFunc(slices.Collect(maps.Values(unwanted)), u.part.releaseEdits)
}

// restorable is what a claim displaced, unless that names a field which has since left the collection,
// or is an exclusion that would erase a config which somebody has since given the field.
func (p *part) restorable(h Held) catalog.Value {
	if h.Displaced == catalog.Excluded && p.hasOthersConfig(h.Name) {
		return ""
	}
	for _, name := range fieldsNamed(h.Address, h.Displaced) {
		if fields := p.collection.Fields(); fields != nil && fields.Field(name) == nil {
			return ""
		}
	}
	return h.Displaced
}
