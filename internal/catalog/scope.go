package catalog

import "tidegate.dev/tidegate/internal/catalog/schema"

// Scope is what claims are made on: one binding, or a collection.
type Scope struct {
	// Binding is nil for a collection.
	Binding *Binding
	// Collection is the collection itself, or the binding's source. It is nil if that cannot be read.
	Collection *Collection
}

// Key identifies the scope within its spec. It is empty for a collection.
func (s Scope) Key() string {
	if s.Binding == nil {
		return ""
	}
	return s.Binding.Key
}

// Label names the scope in messages.
func (s Scope) Label() string {
	if s.Binding == nil {
		return "collection " + s.Collection.Name
	}
	return "binding " + s.Binding.Key
}

// Fields are the projections of the collection, or nil if they cannot be worked out.
func (s Scope) Fields() *schema.Collection { return s.Collection.Fields() }

// Read returns the value at an address.
func (s Scope) Read(a Address) Value {
	if s.Binding == nil {
		return s.Collection.Read(a)
	}
	return s.Binding.Read(a)
}

// With returns the scope after the edits.
func (s Scope) With(edits []Edit) (_ Scope, err error) {
	if s.Binding == nil {
		s.Collection = s.Collection.With(edits)
	} else {
		s.Binding, err = s.Binding.With(edits)
	}
	return s, err
}

// IsLive reports whether the scope has the claim's value.
func (s Scope) IsLive(c Claim) bool { return c.Same(c.Value, s.Read(c.Address)) }

// MissingCopies lists the copies of a value that the live redaction at an address leaves in the clear.
func (s Scope) MissingCopies(a Address) []schema.Path {
	if s.Binding != nil {
		return nil
	}
	return s.Collection.MissingCopies(a)
}

// IsConfigured reports whether a field has a config, such as a DDL.
func (s Scope) IsConfigured(field string) bool {
	return s.Read(FieldAddress(field)).JSON().Kind() == '{'
}

// Lacks reports whether the collection is known not to have the field that a claim selects, or the location that it
// projects.
func (s Scope) Lacks(c Claim) bool {
	lacks := c.Slot.rules().lacks
	return lacks != nil && s.Collection.IsReadable() && lacks(s.Collection, c)
}
