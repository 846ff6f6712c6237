package catalog

import (
	"slices"
	"time"
)

// Window is the part of its collection that a binding reads.
type Window struct {
	// NotBefore and NotAfter are zero where there is no bound.
	NotBefore, NotAfter time.Time
	// Include and Exclude list values of partition fields.
	Include, Exclude map[string][]Value
}

// Window returns the bounds and partitions of the binding's source.
func (b *Binding) Window() Window {
	bound := func(name string) time.Time {
		at, _ := time.Parse(time.RFC3339, decode[string](b.object.Get("source", name)))
		return at
	}
	partitions := func(name string) map[string][]Value {
		byField := map[string][]Value{}
		for _, field := range members(b.object.Get("source", "partitions", name)) {
			values, _ := parseArray(field.Value)
			for _, value := range values {
				byField[field.Name] = append(byField[field.Name], Canonical(value))
			}
		}
		return byField
	}
	return Window{bound("notBefore"), bound("notAfter"), partitions("include"), partitions("exclude")}
}

// Holds reports whether the binding reads a document. If the time of its writing is zero, no bound rules it out.
func (w Window) Holds(written time.Time, partition func(field string) Value) bool {
	if !written.IsZero() && (written.Before(w.NotBefore) || !w.NotAfter.IsZero() && !written.Before(w.NotAfter)) {
		return false
	}
	for field, values := range w.Include {
		if !slices.Contains(values, partition(field)) {
			return false
		}
	}
	for field, values := range w.Exclude {
		if slices.Contains(values, partition(field)) {
			return false
		}
	}
	return true
}
