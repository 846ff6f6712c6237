package plan

import (
	"fmt"
	"slices"
	"strings"

	"tidegate.dev/tidegate/internal/catalog"
	"tidegate.dev/tidegate/internal/catalog/schema"
	"tidegate.dev/tidegate/internal/plan/effect"
)

// impact is what a revision does to one table.
type impact struct {
	task          *catalog.Materialization
	earlier       []effect.State
	before, after effect.State
	// verified is true if a dry run checks the binding. Otherwise the prediction has the last word.
	verified   bool
	prediction effect.Prediction
	// triggers are the reasons for which Estuary would backfill it.
	triggers []effect.Trigger
	effects  []effect.Effect
	// affected indexes the fields that the prediction has an effect for, once that is needed.
	affected map[string]bool
}

func (i *impact) label() string {
	return fmt.Sprintf("binding %s of %s", i.before.Binding.Key, i.task.Name)
}

func (i *impact) predict(columns []string) {
	i.prediction = effect.Predict(effect.Change{Materialization: i.task.Name, Earlier: i.earlier, Before: i.before, After: i.after, Columns: columns})
}

// assess predicts what a revision does to every table that it reaches.
func (p *pass) assess(r *revision) {
	add := func(task *catalog.Materialization, before, after *catalog.Binding, earlier []effect.State) {
		i := &impact{
			task:     task,
			earlier:  earlier,
			before:   effect.State{Endpoint: task.Endpoint, Binding: before, Fields: r.part.collection.Fields()},
			after:    effect.State{Endpoint: task.Endpoint, Binding: after, Fields: r.collection.Fields()},
			verified: !p.Offline && !before.Disabled && p.Grants.CanEdit(task.Name),
		}
		i.predict(nil)
		r.impacts = append(r.impacts, i)
	}
	if p.task != nil {
		var earlier []effect.State
		if r.mayReuseAColumn() {
			earlier = p.earlier(r.part.binding)
		}
		add(p.task, r.part.binding, r.binding, earlier)
	}
	for _, reader := range p.readers {
		for _, b := range reader.Select(catalog.Selector{Source: p.Target.Name}) {
			add(reader, b, b, nil)
		}
	}
}

// verify lets the dry run say which bindings would be backfilled, and returns its other errors.
func (p *pass) verify(d draft) (rejections []catalog.BuildError, err error) {
	outcome, err := p.outcome(d)
	if err != nil {
		return nil, err
	}
	for _, e := range outcome.Errors {
		if _, i := d.site(e); i != nil && e.NeedsBackfill() && !i.awaitsEarlierBackfill() {
			i.triggers = append(i.triggers, triggerOf(e))
		} else {
			rejections = append(rejections, e)
		}
	}
	for _, r := range d {
		for _, i := range r.impacts {
			i.learnColumns(outcome.Columns)
			i.conclude(p.Offline, r.impacts)
		}
	}
	return rejections, nil
}

// outcome is what Estuary says of a draft. Under abort, a new key or a reset ends a task's build before
// any column of any binding is checked, so a second dry run goes past those.
func (p *pass) outcome(d draft) (catalog.Outcome, error) {
	outcome, err := p.outcomeSparing(d, nil)
	early := where(outcome.Errors, func(e catalog.BuildError) bool {
		return e.Cause == catalog.CauseKeyChanged || e.Cause == catalog.CauseSourceReset
	})
	if err != nil || len(early) == 0 {
		return outcome, err
	}
	rest, err := p.outcomeSparing(d, early)
	outcome.Errors = slices.Concat(early, rest.Errors)
	return outcome, err
}

func (p *pass) outcomeSparing(d draft, known []catalog.BuildError) (catalog.Outcome, error) {
	job, err := p.dryRun(d, known)
	if err != nil {
		return catalog.Outcome{}, err
	}
	return p.consult(job)
}

// consult returns the outcome of a dry run, or asks for it.
func (p *pass) consult(job *Job) (catalog.Outcome, error) {
	outcome, known := p.Outcomes[job.Digest]
	if p.consulted = job.Digest; !known && !p.Offline {
		return outcome, dryRunNeeded{job}
	}
	return outcome, nil
}

// triggerOf drops Estuary's preamble about abort, which only the dry run had set.
func triggerOf(e catalog.BuildError) effect.Trigger {
	detail := e.Detail
	if _, rest, found := strings.Cut(detail, "abort`: "); found {
		detail = rest
	}
	return effect.Trigger{Field: e.Field, KeyChanged: e.Cause == catalog.CauseKeyChanged, SourceReset: e.Cause == catalog.CauseSourceReset, Detail: detail}
}

// awaitsEarlierBackfill reports whether the table may be incompatible only because the task has yet to re-create it.
func (i *impact) awaitsEarlierBackfill() bool {
	return len(i.prediction.Triggers) == 0 && i.task.Task.Lags(i.task.BuildID)
}

// site finds the revision, and the table, that an error is scoped to. Either may be nil.
func (d draft) site(e catalog.BuildError) (*revision, *impact) {
	for _, r := range d {
		for _, i := range r.impacts {
			if i.task.Name == e.Spec && i.before.Binding.Index == e.Binding {
				return r, i
			}
		}
		if r.binding == nil {
			return r, nil
		}
	}
	return nil, nil
}

func (i *impact) learnColumns(tables []catalog.ExistingColumns) {
	for _, table := range tables {
		if table.Materialization == i.task.Name && slices.Equal(table.ResourcePath, i.before.Binding.Path) {
			i.predict(table.Fields)
		}
	}
}

// conclude settles the triggers and effects between the dry run and the prediction.
func (i *impact) conclude(offline bool, siblings []*impact) {
	predicted, foreseen := i.prediction.Triggers, i.prediction.Known && i.prediction.Publication != effect.RejectedBySelection
	switch {
	case !i.verified && !foreseen && !offline && len(predicted) == 0:
		i.triggers = i.retyped()
	case !i.verified || (len(i.triggers) == 0 && i.tableIsBehind()):
		i.triggers = predicted
	}
	if !i.verified && len(i.triggers) == 0 {
		i.triggers = i.suspected(siblings)
	}
	// A new key explains everything, whichever error Estuary came to first.
	isKey := func(t effect.Trigger) bool { return t.KeyChanged }
	if keys := where(slices.Concat(i.triggers, predicted), isKey); len(i.triggers) > 0 && len(keys) > 0 {
		i.triggers = keys[:1]
	}

	i.effects = slices.Clone(i.prediction.Effects)
	switch {
	case len(i.triggers) == 0:
		i.effects = slices.DeleteFunc(i.effects, isBackfill)
	case !slices.ContainsFunc(i.effects, isBackfill):
		// A reset alone only empties the table, so any other cause says more.
		worst := max(slices.IndexFunc(i.triggers, func(t effect.Trigger) bool { return !t.SourceReset }), 0)
		i.effects = []effect.Effect{effect.Backfill(i.task.Name, i.after, i.triggers[worst])}
	}
	for n := range i.effects {
		i.effects[n].Unverified = !i.verified && !offline
	}
}

// tableIsBehind reports whether the task has yet to apply its spec. A dry run checks the table as it is now, so passing then proves nothing.
func (i *impact) tableIsBehind() bool {
	return i.task.Task.Activated != "" && !i.task.Task.Runs(i.task.BuildID)
}

// retyped assumes the worst of every written field whose type changes, for a table that can be neither checked nor predicted.
func (i *impact) retyped() []effect.Trigger {
	var triggers []effect.Trigger
	if built := i.before.Binding.Built; built != nil {
		for _, name := range built.Values {
			before, after := projection(i.before.Fields, name), projection(i.after.Fields, name)
			if before != nil && after != nil && (before.Types|schema.Null != after.Types|schema.Null || before.Format != after.Format) {
				triggers = append(triggers, effect.Trigger{Field: name, Assumed: true, Detail: fmt.Sprintf("the type of field %q changes, which may need a backfill", name)})
			}
		}
	}
	return triggers
}

// suspected is for a table that cannot be checked. Where the dry run found that a new field meets a left-behind column
// in another table of the collection, this one is likely to have that column too.
func (i *impact) suspected(siblings []*impact) []effect.Trigger {
	var triggers []effect.Trigger
	for _, other := range where(siblings, func(other *impact) bool { return other.verified }) {
		for _, t := range other.triggers {
			if slices.ContainsFunc(i.prediction.Effects, func(e effect.Effect) bool { return e.Type == effect.ColumnAdded && e.Field == t.Field }) {
				triggers = append(triggers, effect.Trigger{Field: t.Field, Assumed: true, Detail: fmt.Sprintf(
					"field %q may meet an old column that it does not fit, as it does in %s", t.Field, other.task.Name)})
			}
		}
	}
	return triggers
}

func isBackfill(e effect.Effect) bool {
	return slices.Contains([]effect.Type{effect.TableTruncated, effect.TableRecreated, effect.Resent, effect.BindingDisabled, effect.TaskDisabled}, e.Type)
}

// effectsOf lists the effects that a unit has a part in, or all of them if it is nil.
func (r *revision) effectsOf(u *unit) []effect.Effect {
	if r.effects != nil {
		return r.effects[u]
	}
	r.effects = map[*unit][]effect.Effect{}
	attribute := func(e effect.Effect, causes []*change) {
		for _, owner := range append(owners(causes), nil) {
			r.effects[owner] = append(r.effects[owner], e)
		}
	}
	for _, c := range r.changes {
		if e, found := redactionEffect(c); found {
			attribute(e, []*change{c})
		}
	}
	for _, i := range r.impacts {
		var triggering []*change
		for _, t := range i.triggers {
			triggering = append(triggering, r.causesOf(t)...)
		}
		for _, e := range i.effects {
			if isBackfill(e) {
				attribute(e, triggering)
			} else {
				attribute(e, r.causes(e.Field))
			}
		}
	}
	return r.effects[u]
}

func (r *revision) shareEffects() {
	for _, u := range owners(r.changes) {
		if len(u.gated) == 0 {
			u.effects = r.effectsOf(u)
		}
	}
}

// redactionEffect describes a change to a redaction. Putting back one that was approved before needs no new approval.
func redactionEffect(c *change) (effect.Effect, bool) {
	if c.Slot != catalog.SlotRedaction {
		return effect.Effect{}, false
	}
	e := effect.Effect{Field: c.Name, From: c.live.AsText(), To: c.Value.AsText(), Destructive: !c.isDrift()}
	if c.Value == "" {
		e.Type, e.Message = effect.RedactionRemoved, fmt.Sprintf(
			"%s of %s is no longer redacted: from now on its value is stored and reaches every destination. Values that were redacted cannot be had back.",
			c.Name, c.part.label)
	} else {
		e.Type, e.Message = effect.RedactionAdded, fmt.Sprintf(
			"%s of %s is redacted with %s from now on, and redacted values cannot be had back. Documents that are already stored stay as they are.",
			c.Name, c.part.label, e.To)
	}
	return e, true
}
