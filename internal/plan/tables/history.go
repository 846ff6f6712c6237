// Package tables keeps track of what the destination's tables are like. No API tells, so it is worked out from
// selections, the tasks' status and the spec's history.
package tables

import (
	"slices"
	"strconv"
	"strings"

	"tidegate.dev/tidegate/internal/catalog"
	"tidegate.dev/tidegate/internal/catalog/connector"
	"tidegate.dev/tidegate/internal/plan/effect"
)

// WithdrawnEarly marks, in a spec's history, a flag that may have dropped nothing.
// It is stored in Estuary, so its text must not change.
const WithdrawnEarly = "flag withdrawn before the task was seen to take it"

// History is a task as each of its last publications left it, oldest first.
type History []Past

// Past is one publication of a task.
type Past struct {
	*catalog.Materialization
	Detail string
}

// ParseHistory parses the models of a task's revisions.
func ParseHistory(live *catalog.Spec, revisions []catalog.Revision) History {
	var history History
	for _, r := range revisions {
		task, err := catalog.ParseMaterialization(&catalog.Spec{Name: live.Name, Model: r.Model, Stamp: catalog.Stamp{PubID: r.PubID}})
		if err != nil {
			// A model that cannot be parsed tells nothing, like one that has no bindings.
			task = &catalog.Materialization{Spec: live}
		}
		history = append(history, Past{task, r.Detail})
	}
	return history
}

// Earlier lists the states that a table was written in before the live one.
func (h History) Earlier(t catalog.Table) []effect.State {
	var states []effect.State
	for _, past := range h {
		if then := past.Binding(t.Binding.Key); then != nil && !then.Disabled && past.PubID < t.Task.PubID {
			states = append(states, effect.State{Endpoint: past.Endpoint, Binding: then})
		}
	}
	return states
}

// Backfilled reports whether the history shows a backfill of a binding.
func (h History) Backfilled(b *catalog.Binding) bool {
	return slices.ContainsFunc(h, func(past Past) bool {
		then := past.Binding(b.Key)
		return then != nil && then.Backfill < b.Backfill
	})
}

// fate is what backfills did to a table's columns.
type fate int

const (
	kept fate = iota + 1
	perhapsRecreated
	recreated
)

// fateSince looks at the backfills after a counter. failed reports whether the Backfill that reached a counter failed.
func (h History) fateSince(scope catalog.Scope, counter uint32, failed func(counter uint32) bool) fate {
	found, before := kept, effect.State{}
	for i, past := range h {
		after := effect.State{Endpoint: past.Endpoint, Binding: past.Binding(scope.Key()), Fields: scope.Fields()}
		if after.Binding == nil {
			continue
		}
		if before.Binding != nil && after.Binding.Backfill > max(before.Binding.Backfill, counter) && dropped(before, after, past.Detail) {
			if !failed(after.Binding.Backfill) && !h[i:].flagWithdrawnEarly() {
				return recreated
			}
			found = perhapsRecreated
		}
		before = after
	}
	return found
}

// flagWithdrawnEarly reports whether the drop flag of the first revision ended with a Backfill that failed.
func (h History) flagWithdrawnEarly() bool {
	unflagged := slices.IndexFunc(h, func(past Past) bool { return !past.Endpoint.Flags.On(connector.FlagAlwaysDrop) })
	return unflagged > 0 && strings.Contains(h[unflagged].Detail, WithdrawnEarly)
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
