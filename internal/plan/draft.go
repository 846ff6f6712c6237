package plan

import (
	"crypto/sha256"
	"slices"

	"github.com/go-json-experiment/json/jsontext"

	"tidegate.dev/tidegate/internal/catalog"
	"tidegate.dev/tidegate/internal/plan/effect"
)

// draft is the target as it would be published: a revision of each part that changes.
type draft []*revision

// revision is a part with some changes made.
type revision struct {
	part       *part
	changes    []*change
	binding    *catalog.Binding
	collection *catalog.Collection
	// impacts are filled in by assess. The rest is worked out when it is first needed.
	impacts []*impact
	index   map[string][]*change
	effects map[*unit][]effect.Effect
}

func (p *pass) merge() (draft, error) {
	var d draft
	for _, on := range p.parts {
		if on.merge(); len(on.changes) == 0 {
			continue
		}
		r, err := on.revise(on.changes)
		if err != nil {
			return nil, err
		}
		// A release can come to nothing, as when somebody else's config keeps a field required.
		r.changes = slices.DeleteFunc(r.changes, func(c *change) bool { return c.Same(c.live, r.read(c.Address)) && c.release })
		if on.changes = r.changes; len(r.changes) > 0 {
			d = append(d, r)
		}
	}
	return d, nil
}

func (p *part) revise(changes []*change) (r *revision, err error) {
	r = &revision{part: p, changes: changes, collection: p.collection}
	if p.binding == nil {
		r.collection = p.collection.With(edits(changes))
	} else {
		r.binding, err = p.binding.With(edits(changes))
	}
	return r, err
}

func edits(changes []*change) []catalog.Edit {
	edits := make([]catalog.Edit, len(changes))
	for i, c := range changes {
		edits[i] = c.Edit
	}
	return edits
}

func (r *revision) read(a catalog.Address) catalog.Value {
	return (&part{binding: r.binding, collection: r.collection}).read(a)
}

func (d draft) changes() []*change {
	var changes []*change
	for _, r := range d {
		changes = append(changes, r.changes...)
	}
	return changes
}

// without returns the draft less the changes that only the given units ask for.
func (d draft) without(units []*unit) (draft, error) {
	dropped := map[*unit]bool{}
	for _, u := range units {
		dropped[u] = true
	}
	smaller := make(draft, len(d))
	for i, r := range d {
		kept := where(r.changes, func(c *change) bool { return slices.ContainsFunc(c.units, func(u *unit) bool { return !dropped[u] }) })
		var err error
		if smaller[i], err = r.part.revise(kept); err != nil {
			return nil, err
		}
	}
	return smaller, nil
}

// dryRun stages the draft with abort on every task that it reaches, so that Estuary reports a backfill where it would start one.
// The bindings that are known from earlier errors to need one are spared.
func (p *pass) dryRun(d draft, known []catalog.BuildError) (*Job, error) {
	spared := map[string][]int{}
	for _, e := range known {
		spared[e.Spec] = append(spared[e.Spec], e.Binding)
	}
	job := newJob("dry run", d)
	if p.task != nil {
		var edited []*catalog.Binding
		for _, r := range d {
			edited = append(edited, r.binding)
		}
		return job, job.stage(p.Target, p.task.RenderAborting(spared[p.Target.Name], edited...))
	}
	for _, reader := range p.readers {
		if p.Grants.CanEdit(reader.Name) {
			if err := job.stage(reader.Spec, reader.RenderAborting(spared[reader.Name])); err != nil {
				return nil, err
			}
		}
	}
	if len(d) == 0 {
		return job, job.stage(p.Target, p.Target.Model)
	}
	return job, job.stage(p.Target, d[0].collection.Model)
}

func (p *pass) publication(d draft) (*Publication, error) {
	out := &Publication{
		Job: *newJob("publication", d), DryRuns: []Digest{p.consulted},
		Changes: map[string]bool{}, Drift: map[string][]string{}, Untouched: p.bystanders(d),
	}
	var bindings []*catalog.Binding
	for _, r := range d {
		out.Effects = append(out.Effects, r.effectsOf(nil)...)
		if p.task != nil {
			bindings = append(bindings, r.published())
		}
	}
	for _, c := range d.changes() {
		out.Changes[c.part.key+" "+c.key()] = true
		for _, u := range where(c.units, c.restores) {
			out.Drift[u.owner.Name] = append(out.Drift[u.owner.Name], c.Describe(c.Value)+" in "+c.part.label)
		}
	}
	if p.task != nil {
		return out, out.stage(p.Target, p.task.Render(bindings...))
	}
	return out, out.stage(p.Target, d[0].collection.Model)
}

// published is the binding to publish. Estuary raises the counter of an approved backfill by itself, unless it is told to abort.
func (r *revision) published() *catalog.Binding {
	if len(r.impacts[0].triggers) > 0 && r.binding.Policy == catalog.PolicyAbort {
		return r.binding.WithBackfill(r.binding.Backfill + 1)
	}
	return r.binding
}

func newJob(kind string, d draft) *Job {
	job := &Job{Digest: sha256.Sum256([]byte(kind))}
	for _, r := range d {
		// Inference is left out, or a busy collection would keep a series of dry runs from ever ending.
		if r.binding != nil && r.collection != nil {
			authored := r.collection.AuthoredDigest()
			job.absorb(authored[:])
		}
		for _, i := range r.impacts {
			if len(i.prediction.Triggers) > 0 && i.tableIsBehind() {
				job.absorb([]byte(i.label()))
			}
		}
	}
	for _, u := range owners(d.changes()) {
		job.Resources = append(job.Resources, u.owner.Name)
	}
	slices.Sort(job.Resources)
	job.Resources = slices.Compact(job.Resources)
	return job
}

func (j *Job) stage(live *catalog.Spec, model jsontext.Value) error {
	staged, err := catalog.Stage(live, model)
	j.Specs = append(j.Specs, staged)
	j.absorb([]byte(live.PubID))
	j.absorb(model)
	return err
}

func (j *Job) absorb(data []byte) {
	sum := sha256.Sum256(data)
	j.Digest = sha256.Sum256(append(j.Digest[:], sum[:]...))
}
