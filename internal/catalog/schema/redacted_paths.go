package schema

import "strconv"

// mostRedactedPaths bounds the walk, since shapes are shared and a small schema can describe very many locations.
const mostRedactedPaths = 10_000

// RedactedPaths lists the locations that the write schema redacts, but none inside another.
// The segment * stands for an array's items or a map's values.
func (c *Collection) RedactedPaths() []string {
	walk := redactionWalk{isClear: map[*shape]bool{}}
	walk.visit(c.write, "")
	return walk.paths
}

type redactionWalk struct {
	paths []string
	// isClear holds the shapes under which nothing is redacted.
	isClear map[*shape]bool
}

func (w *redactionWalk) visit(s *shape, path string) {
	found := len(w.paths)
	switch {
	case s == nil || w.isClear[s] || found >= mostRedactedPaths:
		return
	case s.redact != "":
		w.paths = append(w.paths, path)
		return
	}
	object, array := s.asObject(), s.asArray()
	for _, p := range object.properties {
		w.visit(p.shape, path+"/"+EscapeToken(p.name))
	}
	for _, p := range object.patterns {
		w.visit(p.shape, path+"/*")
	}
	w.visit(object.additional, path+"/*")
	for i, item := range array.tuple {
		w.visit(item, path+"/"+strconv.Itoa(i))
	}
	w.visit(array.items, path+"/*")
	w.isClear[s] = len(w.paths) == found
}
