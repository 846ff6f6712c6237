package plan

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"tidegate.dev/tidegate/internal/catalog"
	"tidegate.dev/tidegate/internal/catalog/connector"
	"tidegate.dev/tidegate/internal/plan/effect"
)

// No API says what columns a table has. This file keeps track of it from selections and the spec's history.

// history returns the task as each of its last publications left it.
func (p *pass) history() []*catalog.Materialization {
	for _, revision := range p.revisions()[len(p.past):] {
		// A model that cannot be parsed tells nothing, like one that has no bindings.
		task, err := catalog.ParseMaterialization(&catalog.Spec{Name: p.Target.Name, Model: revision.Model, Stamp: catalog.Stamp{PubID: revision.PubID}})
		if err != nil {
			task = &catalog.Materialization{Spec: p.Target}
		}
		p.past = append(p.past, task)
	}
	return p.past
}

func (p *pass) earlier(b *catalog.Binding) []effect.State {
	var states []effect.State
	for _, task := range p.history() {
		if then := task.Binding(b.Key); then != nil && !then.Disabled && task.PubID < p.Target.PubID {
			states = append(states, effect.State{Endpoint: task.Endpoint, Binding: then})
		}
	}
	return states
}

// mayReuseAColumn reports whether a DDL is given to a field that is not written now, but may have been.
func (r *revision) mayReuseAColumn() bool {
	return slices.ContainsFunc(r.changes, func(c *change) bool { return c.IsDDL() && !c.release && !isWritten(r.part.binding, c.Name) })
}

func isWritten(b *catalog.Binding, field string) bool {
	return b.Built != nil && (b.Built.Document == field || slices.Contains(b.Built.Keys, field) || slices.Contains(b.Built.Values, field))
}

// noteColumn records in a new entry whether its DDL or exclusion meets a column that exists already.
func (p *pass) noteColumn(entry *Held, u *unit, r *revision) {
	b, old := u.part.binding, u.held[entry.Address]
	if !entry.IsDDL() && entry.Value != catalog.Excluded {
		return
	}
	excluded := b.Read(catalog.FieldAddress(entry.Name)) == catalog.Excluded
	exists := r.impacts[0].prediction.Columns[entry.Name] || isWritten(b, entry.Name) || (excluded && u.leftBehind(entry.Name))
	if entry.IsDDL() && exists {
		switch {
		case old.ColumnAt == nil && old.Value != "" && u.owner.Record.Taken && u.part.isLive(catalog.Claim{Address: old.Address, Value: old.Value}):
			entry.ColumnDDL = old.Value
		case old.ColumnAt != nil && *old.ColumnAt == b.Backfill:
			entry.ColumnDDL = old.ColumnDDL
		}
		exists = entry.ColumnDDL != entry.Value && !p.wasRefused(old, u) && !r.alreadyHasType(entry.Address)
	}
	if exists {
		entry.ColumnAt = new(b.Backfill)
	} else {
		entry.ColumnDDL = ""
	}
}

// wasRefused reports whether the task fails because the destination cannot make a column with a DDL, so that there is none.
func (p *pass) wasRefused(ddl Held, u *unit) bool {
	words := strings.FieldsFunc(strings.ToLower(ddl.Value.AsText()), func(r rune) bool { return r == ' ' || r == '(' })
	beingMade := ddl.ColumnAt == nil || *ddl.ColumnAt < u.part.binding.Backfill
	failure := strings.ToLower(p.task.Task.Failure)
	return len(words) > 0 && beingMade && p.task.Task.FailsOn(u.owner.Record.BuildID) && strings.Contains(failure, words[0]) && refusedDDL.MatchString(failure)
}

var refusedDDL = regexp.MustCompile(`syntax|does not exist|unsupported data type|type not found`)

// alreadyHasType reports whether a first DDL names just the type that its column was given anyway.
func (r *revision) alreadyHasType(ddl catalog.Address) bool {
	i := r.impacts[0]
	if i.affected == nil {
		i.affected = map[string]bool{}
		for _, e := range i.prediction.Effects {
			i.affected[e.Field] = true
		}
	}
	return i.prediction.Known && len(i.prediction.Triggers) == 0 && isWritten(r.part.binding, ddl.Name) && r.part.read(ddl) == "" && !i.affected[ddl.Name]
}

// leftBehind reports whether whoever excluded the field noted that it had a column.
func (u *unit) leftBehind(field string) bool {
	holder, found := u.part.liveHolder(catalog.FieldAddress(field))
	return found && holder.ColumnAt != nil
}

// followColumns finds out, for every column from before its claim, whether a backfill since has re-created the table.
func (p *pass) followColumns() {
	if p.task == nil || !p.task.Task.Runs(p.task.BuildID) {
		return
	}
	for _, on := range p.parts {
		fates := map[uint32]fate{}
		for _, u := range on.units {
			for address, held := range u.held {
				if held.ColumnAt == nil || *held.ColumnAt >= on.binding.Backfill || on.binding.Disabled {
					continue
				}
				if fates[*held.ColumnAt] == 0 {
					fates[*held.ColumnAt] = p.fateSince(on, *held.ColumnAt)
				}
				switch fates[*held.ColumnAt] {
				case recreated:
					held.ColumnAt, held.ColumnDDL, held.ColumnUnsure = nil, "", false
				case perhapsRecreated:
					held.ColumnAt, held.ColumnDDL, held.ColumnUnsure = new(on.binding.Backfill), "", true
				default:
					held.ColumnAt = new(on.binding.Backfill)
				}
				u.held[address] = held
			}
		}
	}
}

// fate is what backfills did to a table's columns.
type fate int

const (
	kept fate = iota + 1
	perhapsRecreated
	recreated
)

func (p *pass) fateSince(on *part, counter uint32) fate {
	if c := p.task.Endpoint.Connector; c != nil && c.Backfill == connector.AlwaysDrops {
		return recreated
	}
	found, before := kept, effect.State{}
	for i, task := range p.history() {
		after := effect.State{Endpoint: task.Endpoint, Binding: task.Binding(on.key), Fields: on.collection.Fields()}
		if after.Binding == nil {
			continue
		}
		if before.Binding != nil && after.Binding.Backfill > max(before.Binding.Backfill, counter) && dropped(before, after, p.History[i].Detail) {
			if !p.failedAt(on.key, after.Binding.Backfill) && !p.flagWithdrawnEarly(i) {
				return recreated
			}
			found = perhapsRecreated
		}
		before = after
	}
	return found
}

// flagWithdrawnEarly reports whether the drop flag of a revision in the history ended with a Backfill that failed.
func (p *pass) flagWithdrawnEarly(revision int) bool {
	unflagged := slices.IndexFunc(p.past[revision:], func(task *catalog.Materialization) bool { return !task.Endpoint.Flags.On(connector.FlagAlwaysDrop) })
	return unflagged > 0 && strings.Contains(p.History[revision+unflagged].Detail, withdrawnEarly)
}

func (p *pass) failedAt(key string, counter uint32) bool {
	return slices.ContainsFunc(p.members, func(m *member) bool {
		progress := m.Record.Progress
		return progress != nil && progress.Failure != "" && progress.Binding == key && progress.Counter == counter
	})
}

// dropped reports whether a publication that raised a binding's counter made the connector drop its table.
func dropped(before, after effect.State, detail string) bool {
	if after.Endpoint.Flags.On(connector.FlagRetainData) {
		return false
	}
	var path []string
	for _, part := range after.Binding.Path {
		path = append(path, strconv.Quote(part))
	}
	automatic := "binding [" + strings.Join(path, ", ") + "] due to "
	return after.Endpoint.Flags.On(connector.FlagAlwaysDrop) || strings.Contains(detail, automatic) ||
		effect.Predict(effect.Change{Before: before, After: after}).Action == connector.ActionRecreate
}
