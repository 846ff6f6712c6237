package catalog

import (
	"path"
	"strings"

	"github.com/agnivade/levenshtein"
)

// Suggest returns the name that was most likely meant, or "" if none is close.
func Suggest(typed string, names []string) string {
	// People type a pointer or a dotted path where Estuary wants a/b.
	tidy := func(name string) string {
		return strings.ReplaceAll(strings.ToLower(strings.Trim(name, "/ ")), ".", "/")
	}
	typed = tidy(typed)
	best, sameLeaf, bound := "", "", min(max(len(typed)/3, 2), 4)+1
	for _, name := range names {
		candidate := tidy(name)
		if sameLeaf == "" && path.Base(candidate) == path.Base(typed) {
			sameLeaf = name
		}
		if gap := len(candidate) - len(typed); gap >= bound || -gap >= bound {
			continue
		}
		if distance := levenshtein.ComputeDistance(typed, candidate); distance < min(bound, len(typed)) {
			best, bound = name, distance
		}
	}
	if best == "" {
		return sameLeaf
	}
	return best
}
