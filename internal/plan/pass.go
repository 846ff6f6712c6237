package plan

import (
	"errors"
	"slices"

	"tidegate.dev/tidegate/internal/catalog"
)

// pass is one call of Decide.
type pass struct {
	Input
	// task is the target if that is a materialization. Otherwise readers are the materializations that read it.
	task    *catalog.Materialization
	readers []*catalog.Materialization
	sources map[string]*catalog.Collection

	members    []*member
	parts      []*part
	partsByKey map[string]*part
	// admitted holds the keys of the hazards that were approved.
	admitted map[string]bool
	// consulted is the last dry run that was looked at.
	consulted     Digest
	fenceRefusals []catalog.BuildError

	past         []*catalog.Materialization
	needsHistory bool
	undone       map[string]bool
}

// dryRunNeeded ends a pass that cannot go on without Estuary's word.
type dryRunNeeded struct{ job *Job }

func (dryRunNeeded) Error() string { return "a dry run is needed" }

// Decide works out the next step for a target. An error means that a live spec cannot be parsed.
func Decide(in Input) (Decision, error) {
	decision, err := decide(in)
	if err == nil && decision.Publish == nil && !decision.NeedsHistory {
		err = preview(in, &decision)
	}
	if needed, ok := errors.AsType[dryRunNeeded](err); ok {
		return Decision{DryRun: needed.job}, nil
	}
	decision.Awaits = awaits(decision.Reports)
	return decision, err
}

func decide(in Input) (Decision, error) {
	p, err := newPass(in)
	if err != nil {
		return Decision{}, err
	}
	p.followBackfills()
	p.followColumns()

	publication, err := p.customize()
	if err != nil {
		return Decision{}, err
	}
	if publication, err = p.backfill(publication); err != nil {
		return Decision{}, err
	}
	if publication == nil {
		if publication, err = p.fence(); err != nil {
			return Decision{}, err
		}
	}
	if p.needsHistory {
		return Decision{NeedsHistory: true}, nil
	}
	if publication != nil {
		publication.Siblings = p.siblings()
	}
	return Decision{Reports: p.reports(publication), Publish: publication, Undone: p.undone}, nil
}

// revisions returns Input.History, and asks for it if it is not there.
func (p *pass) revisions() []catalog.Revision {
	p.needsHistory = p.needsHistory || (p.History == nil && !p.Offline)
	return p.History
}

// customize finds the largest part of what the resources ask for that is valid, and harmless or approved.
func (p *pass) customize() (*Publication, error) {
	d, publication, err := p.narrow()
	if err == nil && p.admit() {
		d, publication, err = p.narrow()
	}
	for _, r := range d {
		r.shareEffects()
		for _, c := range r.changes {
			for _, u := range c.units {
				p.intend(u, c, r)
			}
		}
	}
	return publication, err
}

// narrow makes units fall back until what is left can be published. Every round takes at least one change out.
func (p *pass) narrow() (draft, *Publication, error) {
	for {
		d, err := p.merge()
		if err != nil || len(d) == 0 {
			return nil, nil, err
		}
		if p.screen(d) {
			continue
		}
		rejections, err := p.verify(d)
		if err == nil && len(rejections) > 0 {
			if err = p.blame(d, rejections); err == nil {
				continue
			}
		}
		if err != nil {
			return nil, nil, err
		}
		if p.gate(d) {
			continue
		}
		publication, err := p.publication(d)
		if err != nil {
			return nil, nil, err
		}
		if refusals := p.Outcomes[publication.Digest].Errors; len(refusals) > 0 {
			p.blameAll(d, refusals)
			continue
		}
		return d, publication, nil
	}
}

// fence publishes the target unchanged while an earlier publication, which nobody wants any more, may still be queued.
// Only one of the two can commit, so afterwards its fate is known.
func (p *pass) fence() (*Publication, error) {
	publication := &Publication{Job: *newJob("fence", nil), Untouched: p.bystanders(nil)}
	for _, m := range where(p.members, func(m *member) bool { return m.open && m.Mode != Suspend && m.Mode != Preview }) {
		publication.Resources = append(publication.Resources, m.Name)
	}
	if len(publication.Resources) == 0 {
		return nil, nil
	}
	if err := publication.stage(p.Target, p.Target.Model); err != nil {
		return nil, err
	}
	dryRun, err := p.outcome(nil)
	if refusals := slices.Concat(dryRun.Errors, p.Outcomes[publication.Digest].Errors); err != nil || len(refusals) > 0 {
		p.fenceRefusals = refusals
		return nil, err
	}
	publication.DryRuns = []Digest{p.consulted}
	return publication, nil
}

// preview replaces the reports of resources under dryRun by what they would be told without it.
func preview(in Input, decision *Decision) error {
	original := in.Resources
	if !slices.ContainsFunc(original, func(r Resource) bool { return r.Mode == Preview }) {
		return nil
	}
	in.Resources = slices.Clone(original)
	for i := range in.Resources {
		if r := &in.Resources[i]; r.Mode == Preview {
			r.Mode, r.Approval = Apply, ""
		}
	}
	whatIf, err := decide(in)
	if err != nil || whatIf.NeedsHistory {
		*decision = whatIf
		return err
	}
	for i, r := range original {
		if r.Mode == Preview {
			decision.Reports[i] = previewed(decision.Reports[i], whatIf.Reports[i])
		}
	}
	return nil
}
