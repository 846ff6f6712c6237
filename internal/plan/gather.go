package plan

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"tidegate.dev/tidegate/internal/catalog"
)

// Sources names the collections that deciding for a materialization needs to read.
func Sources(target *catalog.Spec, resources []Resource) []string {
	task, err := catalog.ParseMaterialization(target)
	if err != nil {
		return nil
	}
	sources := map[string]bool{}
	for _, r := range resources {
		for _, b := range slices.Concat(task.Select(r.Selector), recorded(task, r.Record)) {
			sources[b.Source] = true
		}
	}
	return slices.Sorted(maps.Keys(sources))
}

func (p *pass) siblings() []string {
	siblings := map[string]bool{}
	for _, reader := range p.readers {
		for _, b := range reader.Bindings {
			siblings[b.Source] = true
		}
	}
	delete(siblings, p.Target.Name)
	return slices.Sorted(maps.Keys(siblings))
}

func recorded(task *catalog.Materialization, record Record) []*catalog.Binding {
	var bindings []*catalog.Binding
	for _, key := range slices.Sorted(maps.Keys(record.Parts)) {
		if b := task.Binding(key); b != nil {
			bindings = append(bindings, b)
		}
	}
	return bindings
}

func newPass(in Input) (*pass, error) {
	p := &pass{Input: in, partsByKey: map[string]*part{}, sources: map[string]*catalog.Collection{}, admitted: map[string]bool{}, undone: map[string]bool{}}
	if err := p.parse(); err != nil {
		return nil, err
	}
	for _, r := range in.Resources {
		m := &member{Resource: r, findings: findings{violations: slices.Clone(r.Invalid)}}
		p.members = append(p.members, m)
		if r.Backfill == nil {
			p.enrol(m)
		}
		p.settle(m)
	}
	p.seatForeigners()
	for _, m := range p.members {
		p.prepare(m)
	}
	return p, nil
}

func (p *pass) parse() (err error) {
	if p.Target.Type == catalog.TypeMaterialization {
		p.task, err = catalog.ParseMaterialization(p.Target)
		return err
	}
	for _, name := range slices.Sorted(maps.Keys(p.Related)) {
		reader, err := catalog.ParseMaterialization(p.Related[name])
		if err != nil {
			return err
		}
		p.readers = append(p.readers, reader)
	}
	collection, err := catalog.ParseCollection(p.Target.Name, p.Target.Model)
	p.parts = []*part{{label: "collection " + p.Target.Name, collection: collection}}
	p.partsByKey[""] = p.parts[0]
	return err
}

// source returns a collection that the task reads, or nil.
func (p *pass) source(name string) *catalog.Collection {
	if _, parsed := p.sources[name]; !parsed && p.Related[name] != nil {
		p.sources[name], _ = catalog.ParseCollection(name, p.Related[name].Model)
	}
	return p.sources[name]
}

func (p *pass) partOf(b *catalog.Binding) *part {
	if p.partsByKey[b.Key] == nil {
		p.partsByKey[b.Key] = &part{key: b.Key, label: "binding " + b.Key, binding: b, collection: p.source(b.Source)}
		p.parts = append(p.parts, p.partsByKey[b.Key])
	}
	return p.partsByKey[b.Key]
}

// enrol gives a member a unit on every part that it selects or still holds something on.
func (p *pass) enrol(m *member) {
	if p.task == nil {
		m.addUnit(p.parts[0], m.Record.Parts[""])
		return
	}
	selected, known := p.task.Select(m.Selector), recorded(p.task, m.Record)
	if !m.Selector.IsRule() && len(selected) == 1 {
		// The key changes when the table is renamed, or when Estuary first stores its path.
		holding := m.Record.Parts[selected[0].Key]
		if len(known) == 0 && len(m.Record.Parts) == 1 {
			holding = slices.Collect(maps.Values(m.Record.Parts))[0]
		}
		m.addUnit(p.partOf(selected[0]), holding)
		return
	}
	if !m.Selector.IsRule() {
		if m.Mode != Revert {
			m.violations = append(m.violations, notOneBinding(p.task, m.Selector, selected))
		}
		selected = known
	}
	for _, b := range selected {
		m.addUnit(p.partOf(b), m.Record.Parts[b.Key])
	}
}

func notOneBinding(task *catalog.Materialization, s catalog.Selector, selected []*catalog.Binding) Violation {
	if len(selected) > 1 {
		var paths []string
		for _, b := range selected {
			paths = append(paths, string(catalog.Texts(b.Path)))
		}
		return Violation{Reason: AmbiguousBinding, Message: fmt.Sprintf(
			"%d bindings of %s match; create the resource again with binding.resourcePath set to one of %s", len(selected), task.Name, list(paths))}
	}
	var sources, keys []string
	for _, b := range task.Bindings {
		sources, keys = append(sources, b.Source), append(keys, b.Key)
	}
	what, hint := fmt.Sprintf("source %q", s.Source), didYouMean(s.Source, sources)
	if path := catalog.PathKey(s.ResourcePath); s.Source == "" || slices.Contains(sources, s.Source) {
		what, hint = "resource path "+string(catalog.Texts(s.ResourcePath)), didYouMean(path, keys)
	}
	return Violation{Reason: BindingNotFound, Message: fmt.Sprintf(
		"no binding of %s matches %s%s; add the binding in Estuary, or create the resource again with another", task.Name, what, hint)}
}

// seatForeigners notes what other connections applied. A claim that is not live counts only while its owner is about to put it back.
func (p *pass) seatForeigners() {
	for _, r := range p.Foreign {
		for key, holding := range r.Record.Parts {
			on := p.partsByKey[key]
			if on == nil {
				continue
			}
			for _, held := range holding.Claims {
				ours := slices.ContainsFunc(on.units, func(u *unit) bool { return u.held[held.Address].Value != "" })
				live := held.Same(held.Value, on.read(held.Address))
				if held.Value != "" && (live || (r.Mode == Apply && !held.Pending && !ours)) {
					on.foreign = append(on.foreign, foreignClaim{held, r.Name, !standsBy(r, held.Address)})
				}
			}
		}
	}
}

func standsBy(r Resource, a catalog.Address) bool {
	if r.Mode != Apply || len(r.Invalid) > 0 {
		return r.Mode != Revert
	}
	return slices.ContainsFunc(r.Claims, func(c catalog.Claim) bool {
		return c.Slot == a.Slot && c.Key == a.Key && (c.Name == a.Name || (c.Pattern != nil && c.Pattern.Match(a.Name)))
	})
}

// prepare works out what each unit of a member wants, and whether it may ask for it.
func (p *pass) prepare(m *member) {
	for _, u := range m.units {
		if m.Mode != Revert {
			p.expand(u)
		}
	}
	checkRecordSize(m)
	for _, u := range m.units {
		u.adopt()
		switch {
		case m.Mode == Suspend || m.Mode == Preview:
			u.stance = frozen
		case m.Mode == Revert || len(m.violations)+len(u.violations) == 0:
			u.stance = wants
		}
	}
}

// MaxRecordBytes bounds what one resource may hold, so that its status always fits in etcd.
const MaxRecordBytes = 1 << 20

func checkRecordSize(m *member) {
	const overheadOfAClaim = 40
	size, counted := 0, map[string]bool{}
	for _, u := range m.units {
		// A value is in the spec, and escaped in status: twice while an edit is in flight.
		var text []byte
		for _, c := range u.wanted {
			text = fmt.Append(text, c.Name, c.Name, c.Key, c.Value, strings.Repeat(string(catalog.Text(string(c.Value))), 2))
		}
		// Bindings with the same claims share one list in status.
		if size += len(u.part.key); !counted[string(text)] {
			size += len(text) + overheadOfAClaim*len(u.wanted)
			counted[string(text)] = true
		}
	}
	if size > MaxRecordBytes {
		m.violate(InvalidSpec, "", "recording its claims would take over %d KiB; split it into several resources, or a rule into several with longer prefixes",
			MaxRecordBytes>>10)
		for _, u := range m.units {
			u.wanted = nil
		}
	}
}
