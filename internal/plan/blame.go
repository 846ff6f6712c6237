package plan

import (
	"fmt"
	"slices"

	"tidegate.dev/tidegate/internal/catalog"
)

// maxTraced is how many bindings of one rule are found at fault one by one, before the rest of it is held back too.
const maxTraced = 3

// tryAgain is needed because mending a destination moves nothing that tidegate watches.
const tryAgain = "then set the annotation tidegate.dev/reconcile-at to try again at once"

// blame makes at least one unit fall back for the errors of a dry run.
func (p *pass) blame(d draft, rejections []catalog.BuildError) error {
	errors := where(rejections, func(e catalog.BuildError) bool { return !e.NeedsBackfill() })
	switch {
	case len(errors) == 0:
		reject(d.changes(), p.explain(rejections[0], p.Target.Name))
	case p.blameNamed(d, errors):
	case errors[0].Cause == catalog.CausePermissionDenied:
		reject(d.changes(), p.explain(errors[0], p.Target.Name))
	default:
		return p.trace(d, errors[0])
	}
	return nil
}

// blameAll is for errors that no dry run reproduces.
func (p *pass) blameAll(d draft, rejections []catalog.BuildError) {
	if !p.blameNamed(d, rejections) {
		reject(d.changes(), p.explain(rejections[0], p.Target.Name))
	}
}

func (p *pass) blameNamed(d draft, rejections []catalog.BuildError) (found bool) {
	for _, e := range rejections {
		if changes := d.named(e); len(changes) > 0 {
			label := changes[0].part.label
			if e.Option != "" {
				label = p.Target.Name
			}
			reject(changes, p.explain(e, label))
			found = true
		}
	}
	return found
}

// trace halves the draft until it finds the first unit with which an error appears.
func (p *pass) trace(d draft, e catalog.BuildError) error {
	changes := d.changes()
	if r, _ := d.site(e); r != nil {
		changes = r.changes
	}
	suspects := owners(changes)
	// The first good suspects are known to pass, and the first bad to fail. The baseline, with none of them, is tried first.
	good, bad := -1, len(suspects)
	for n := 0; bad-good > 1; n = (good + bad) / 2 {
		smaller, err := d.without(suspects[n:])
		if err != nil {
			return err
		}
		outcome, err := p.outcome(smaller)
		if err != nil {
			return err
		}
		alike := func(other catalog.BuildError) bool {
			return other.Cause == e.Cause && other.Spec == e.Spec && other.Field == e.Field && other.Binding == e.Binding
		}
		if at := slices.IndexFunc(outcome.Errors, alike); at >= 0 {
			bad, e = n, outcome.Errors[at]
		} else {
			good = n
		}
	}
	if bad == 0 {
		reject(changes, p.brokenAnyway(e))
	} else {
		p.convict(d, suspects[bad-1], e)
	}
	return nil
}

// brokenAnyway explains an error that the target has without any change.
func (p *pass) brokenAnyway(e catalog.BuildError) Violation {
	if e.NeedsBackfill() {
		return p.explain(e, p.Target.Name)
	}
	cause := fmt.Sprintf("%s fails to build without any of tidegate's changes; mend that, %s", p.Target.Name, tryAgain)
	for _, on := range p.parts {
		for _, u := range on.units {
			if on.binding != nil && on.binding.Index == e.Binding && u.held[catalog.FieldAddress(e.Field)].Value == catalog.Required {
				cause = fmt.Sprintf("%s cannot be published while %s requires field %q; remove it there, or define it with a ReadSchemaOverride",
					p.Target.Name, u.owner.Name, e.Field)
			}
		}
	}
	return Violation{e.Field, PublicationRejected, fmt.Sprintf("%s. Estuary says%s: %s", cause, p.scopeOf(e), e.Detail)}
}

func (p *pass) convict(d draft, culprit *unit, e catalog.BuildError) {
	culprit.owner.traced++
	for _, u := range owners(d.changes()) {
		if u == culprit || (u.owner == culprit.owner && u.owner.traced >= maxTraced) {
			u.fallBack(u.part.changes)
			u.violations = append(u.violations, p.explain(e, culprit.part.label))
		}
	}
}

func (p *pass) scopeOf(e catalog.BuildError) string {
	if e.Spec == "" || e.Spec == p.Target.Name {
		return ""
	}
	return " of " + e.Spec
}

func (p *pass) bindingOf(e catalog.BuildError) string {
	for _, task := range append(slices.Clone(p.readers), p.task) {
		if task != nil && task.Name == e.Spec && e.Binding >= 0 && e.Binding < len(task.Bindings) {
			return fmt.Sprintf("binding %s of %s", task.Bindings[e.Binding].Key, task.Name)
		}
	}
	return "a binding of " + e.Spec
}

// explain turns one of Estuary's errors into a violation that names the fix and keeps Estuary's own sentence.
func (p *pass) explain(e catalog.BuildError, label string) Violation {
	if e.NeedsBackfill() {
		return Violation{e.Field, WaitingForDependency, fmt.Sprintf("any publication now would backfill %s, with or without this change; "+
			"create a Backfill for it, unless Estuary is about to start one. Estuary says: %s", p.bindingOf(e), triggerOf(e).Detail)}
	}
	reason, advice := advise(e)
	if downstream := p.task == nil && p.scopeOf(e) != "" && e.Field != ""; downstream {
		advice = fmt.Sprintf("%s cannot do without field %q as it is; take the field out of that binding's require first", e.Spec, e.Field)
		if changing := p.Changing[e.Spec]; changing != "" {
			reason, advice = WaitingForDependency, fmt.Sprintf("waiting for %s, since %s still needs field %q", changing, e.Spec, e.Field)
		}
	}
	field := e.Field
	if field == "" {
		field = e.Pointer
	}
	return Violation{field, reason, fmt.Sprintf("%s: %s. Estuary says%s: %s", label, advice, p.scopeOf(e), e.Detail)}
}

func advise(e catalog.BuildError) (Reason, string) {
	switch e.Cause {
	case catalog.CauseFieldRequired:
		return FieldRequired, fmt.Sprintf("field %q is a key or the document, or the connector needs it; take it out of exclude", e.Field)
	case catalog.CauseLocationRequired:
		return LocationRequired, fmt.Sprintf(
			"the connector needs the location of field %q; take it out of exclude, or require another projection of that location", e.Field)
	case catalog.CauseFieldForbidden:
		return FieldForbidden, fmt.Sprintf("the connector cannot write field %q; stop requiring or overriding it, or mend its schema", e.Field)
	case catalog.CauseFieldNotFound:
		return FieldNotFound, "a field or location that it names is not in the collection; correct the name, or define it with a ReadSchemaOverride"
	case catalog.CauseFieldConflict:
		return PublicationRejected, fmt.Sprintf("field %q cannot be selected in this way; change or remove it", e.Field)
	case catalog.CauseInvalidSchema:
		return InvalidSchema, "the schema is not valid with this change; correct it"
	case catalog.CauseUnknownOption:
		return UnsupportedByConnector, fmt.Sprintf("the connector does not take the option %q; remove it", e.Option)
	case catalog.CausePermissionDenied:
		return PermissionDenied, "a grant is missing; have an administrator add it"
	}
	return PublicationRejected, "the change was refused; correct what the error names, in the resource or elsewhere, " + tryAgain
}
