package plan

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"tidegate.dev/tidegate/internal/catalog"
	"tidegate.dev/tidegate/internal/catalog/schema"
)

const (
	maxListed = 5
	// maxSuggestions bounds the searches for a similar name, each of which reads every field.
	maxSuggestions = 50
)

// list joins the first few items, and counts the rest.
func list(items []string) string {
	if len(items) > maxListed {
		return fmt.Sprintf("%s and %d more", strings.Join(items[:maxListed], ", "), len(items)-maxListed)
	}
	return strings.Join(items, ", ")
}

func quoted(items []string) string {
	out := make([]string, len(items))
	for i, item := range items {
		out[i] = strconv.Quote(item)
	}
	return list(out)
}

func didYouMean(typed string, names []string) string {
	if suggestion := catalog.Suggest(typed, names); suggestion != "" {
		return fmt.Sprintf(" (did you mean %q?)", suggestion)
	}
	return ""
}

// hint is didYouMean for the first few violations. Later ones do not even list the names.
func (f *findings) hint(typed string, fields *schema.Collection, names func(*schema.Collection) []string) string {
	if len(f.violations) >= maxSuggestions {
		return ""
	}
	return didYouMean(typed, names(fields))
}

func shorten(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	return strings.ToValidUTF8(text[:limit], "") + "…"
}

func where[T any](items []T, keep func(T) bool) []T {
	return slices.DeleteFunc(slices.Clone(items), func(item T) bool { return !keep(item) })
}

// under reports whether a pointer lies strictly beneath another.
func under(pointer, parent string) bool { return strings.HasPrefix(pointer, parent+"/") }

// hasParent reports whether a field or a pointer has an ancestor that passes a test. The nearest is tried first.
func hasParent(path string, test func(parent string) bool) bool {
	for end := strings.LastIndex(path, "/"); end > 0; end = strings.LastIndex(path[:end], "/") {
		if test(path[:end]) {
			return true
		}
	}
	return false
}
