package plan

import (
	"maps"
	"slices"

	"tidegate.dev/tidegate/internal/catalog"
)

// settle finds out what became of the member's last publication.
func (p *pass) settle(m *member) {
	flight := m.Record.InFlight
	m.open = flight.IsOpen(p.Target.PubID, p.Settled)
	landed := false
	for _, u := range m.units {
		if !m.open {
			landed = u.settle() || landed
		}
	}
	if landed {
		p.stamp(m)
	}
	if flight != nil && !m.open {
		m.Record.InFlight = nil
		if landed && flight.Approval != "" {
			m.Record.SpentApproval = flight.Approval
		}
	}
	if m.Record.SpentApproval != m.Approval {
		m.Record.SpentApproval = ""
	}
}

func (p *pass) stamp(m *member) {
	m.Record.PubID, m.Record.BuildID, m.Record.Taken = p.Target.PubID, p.Target.BuildID, false
}

// settle keeps the pending claims that came true and forgets the rest.
func (u *unit) settle() (landed bool) {
	for _, pending := range u.pending {
		live := u.part.read(pending.Address)
		switch old := u.held[pending.Address]; {
		case pending.Value == "" && !old.Same(old.Value, live):
			u.forget(old)
			landed = true
		case pending.Value != "" && pending.Same(pending.Value, live):
			pending.Pending = false
			u.held[pending.Address] = pending
			landed = true
		}
	}
	u.pending = nil
	return landed
}

func (u *unit) forget(h Held) {
	delete(u.held, h.Address)
	if h.Slot == catalog.SlotField && h.Value == catalog.Required {
		u.lingering[h.Name] = true
	}
}

// adopt takes over the wanted values that are live already, even if the rest of the resource is at fault:
// that is what lets a renamed manifest keep them while the old one is reverted.
func (u *unit) adopt() {
	for _, claim := range u.wanted {
		if u.holds(claim) {
			continue
		}
		if u.part.lacks(claim) && claim.Value != catalog.Required {
			if holder := slices.IndexFunc(u.part.units, func(other *unit) bool { return other.holds(claim) }); holder >= 0 {
				u.held[claim.Address] = u.part.units[holder].held[claim.Address]
				continue
			}
		}
		if !u.part.isLive(claim) || (!u.asserts() && u.part.heldOtherwise(claim, u)) {
			continue
		}
		held, shared := u.part.liveHolder(claim.Address)
		if old, had := u.held[claim.Address]; !shared {
			if u.owner.Mode != Apply {
				continue
			}
			held = Held{Address: claim.Address, Displaced: old.Displaced, Adopted: true}
			if claim.IsDDL() {
				held.ColumnAt, held.ColumnUnsure = new(u.part.binding.Backfill), true
			}
			// Somebody required this field before its column was overridden, so a release leaves it required.
			if claim.Implied && !had && !u.configIsLive(claim.Name) && !u.part.isPutThereByForeigner(claim) {
				held.Displaced = catalog.Required
			}
		}
		held.Value = claim.Value
		u.held[claim.Address] = held
	}
}

func (u *unit) configIsLive(field string) bool {
	return !slices.ContainsFunc(u.wanted, func(c catalog.Claim) bool {
		return c.Slot == catalog.SlotConfig && c.Name == field && !u.part.isLive(c)
	})
}

// intend records a change before it is published.
func (p *pass) intend(u *unit, c *change, r *revision) {
	entry := Held{Address: c.Address, Pending: true}
	if !c.release {
		entry.Value, entry.Displaced = c.Value, c.live
		if old, had := u.held[c.Address]; had && !old.IsBorrowed() {
			entry.Displaced = old.Displaced
		} else if holder, found := u.part.liveHolder(c.Address); found {
			entry.Displaced = holder.Displaced
		}
		p.noteColumn(&entry, u, r)
	}
	if u.intended == nil {
		u.intended = map[catalog.Address]Held{}
	}
	u.intended[c.Address] = entry
}

// letGo forgets the claims that the unit has given up and that need no edit.
func (u *unit) letGo() {
	if !u.asserts() || u.owner.open {
		return
	}
	kept := map[catalog.Address]bool{}
	for _, claim := range u.claims() {
		kept[claim.Address] = true
	}
	for address, held := range u.held {
		if _, changing := findChange(u.part.changes, address); !kept[address] && !changing {
			u.forget(held)
		}
	}
}

func (u *unit) holding() Holding {
	// An earlier publication that is still open keeps its entries, unless this one repeats them.
	earlier := slices.DeleteFunc(slices.Clone(u.pending), func(h Held) bool {
		again, found := u.intended[h.Address]
		return found && again.Value == h.Value
	})
	claims := slices.Concat(slices.Collect(maps.Values(u.held)), earlier, slices.Collect(maps.Values(u.intended)))
	slices.SortStableFunc(claims, func(a, b Held) int { return a.Compare(b.Address) })
	return Holding{Claims: claims, Lingering: slices.Sorted(maps.Keys(u.lingering))}
}

func (m *member) record() Record {
	record := m.Record
	record.Parts = map[string]Holding{}
	// A binding that is gone may come back.
	if len(m.units) == 0 && m.Mode != Revert && !m.Selector.IsRule() {
		maps.Copy(record.Parts, m.Record.Parts)
	}
	for _, u := range m.units {
		if holding := u.holding(); len(holding.Claims)+len(holding.Lingering) > 0 {
			record.Parts[u.part.key] = holding
		}
	}
	return record
}
