package schema

import (
	"slices"
	"strings"
)

// beforePath is where database captures put the row as it was before an update or a delete.
const beforePath Path = "/_meta/before"

// InCurrentRow is the location of which one in the row before a change is a copy. Any other path is returned as it is.
func (p Path) InCurrentRow() Path {
	if strings.HasPrefix(string(p), string(beforePath)+"/") {
		return p[len(beforePath):]
	}
	return p
}

// Copies lists, in order, the other locations at which documents hold the value at a path: in the row before a
// change, and in the other form of a parent that is sometimes an object and sometimes an array of such objects.
func (o *Outline) Copies(path Path) []Path {
	forms := o.Root.forms("", path.Segments())
	if before := o.Find(beforePath); before != nil && before.mayBe(Object) && !strings.HasPrefix(string(path)+"/", "/_meta/") {
		for _, form := range slices.Clone(forms) {
			forms = append(forms, before.forms(beforePath, form.Segments())...)
		}
	}
	slices.Sort(forms)
	return slices.DeleteFunc(slices.Compact(forms), func(form Path) bool {
		return form == path || !o.At(form).IsWritable()
	})
}

// forms lists the ways to follow some segments from a site, which is nil once the outline has been left.
func (s *Site) forms(at Path, segments []string) []Path {
	if len(segments) == 0 {
		return []Path{at}
	}
	next, rest := segments[0], segments[1:]
	forms := s.Child(next).forms(at.Child(next), rest)
	items := s.Child(Items)
	switch {
	case items == nil || items.Gap == Open || !items.mayBe(Object) || !s.mayBe(Object):
	case !IsWildcard(next):
		forms = append(forms, items.Child(next).forms(at.Child(Items).Child(next), rest)...)
	case next == Items && len(rest) > 0 && !IsWildcard(rest[0]) && s.Types&Object != 0 && s.Types != Any:
		forms = append(forms, s.Child(rest[0]).forms(at.Child(rest[0]), rest[1:])...)
	}
	return forms
}
