package finding

import (
	"fmt"
	"strconv"
	"strings"

	"tidegate.dev/tidegate/internal/catalog"
)

const maxListed = 5

// List joins the first few items, and counts the rest.
func List(items []string) string {
	if len(items) > maxListed {
		return fmt.Sprintf("%s and %d more", strings.Join(items[:maxListed], ", "), len(items)-maxListed)
	}
	return strings.Join(items, ", ")
}

// Quoted is List with each item in quotes.
func Quoted(items []string) string {
	quoted := make([]string, len(items))
	for i, item := range items {
		quoted[i] = strconv.Quote(item)
	}
	return List(quoted)
}

// DidYouMean suggests the name that is most like a typed one, or is empty if none is close.
func DidYouMean(typed string, names []string) string {
	if suggestion := catalog.Suggest(typed, names); suggestion != "" {
		return fmt.Sprintf(" (did you mean %q?)", suggestion)
	}
	return ""
}

// Shorten cuts a text to about limit bytes.
func Shorten(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	return strings.ToValidUTF8(text[:limit], "") + "…"
}
