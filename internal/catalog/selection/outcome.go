package selection

import "fmt"

// SelectReason is why a field is selected. The greater is the stronger, and 0 is none.
type SelectReason uint8

// The values of SelectReason, by Estuary's names.
const (
	DesiredDepth SelectReason = iota + 1
	CoreMetadata
	ConnectorRequiresLocation
	UserDefined
	CurrentValue
	PartitionKey
	ConnectorRequires
	UserRequires
	CurrentDocument
	GroupByKey
)

// RejectReason is why a field is left out. The greater is the stronger, and 0 is none.
type RejectReason uint8

// The values of RejectReason, by Estuary's names.
const (
	NotSelected RejectReason = iota + 1
	CoveredLocation
	ExcludedParent
	DuplicateLocation
	ConnectorIncompatible
	DuplicateFold
	ConnectorOmits
	CollectionOmits
	ConnectorForbids
	UserExcludes
)

// wording is a reason's name, and the phrase by which Estuary's errors give it.
type wording struct{ name, phrase string }

var selectWording = [...]wording{
	DesiredDepth:              {"DesiredDepth", "field is within the desired depth"},
	CoreMetadata:              {"CoreMetadata", "field is important metadata which is typically selected"},
	ConnectorRequiresLocation: {"ConnectorRequiresLocation", "field's location is required by the connector"},
	UserDefined:               {"UserDefined", "field is a user-defined projection"},
	CurrentValue:              {"CurrentValue", "field is part of the current materialization"},
	PartitionKey:              {"PartitionKey", "field is a partition key of the collection"},
	ConnectorRequires:         {"ConnectorRequires", "field is required by the connector"},
	UserRequires:              {"UserRequires", "field is required by the user's field selection"},
	CurrentDocument:           {"CurrentDocument", "field is currently used to store the document"},
	GroupByKey:                {"GroupByKey", "field is part of the materialization group-by key"},
}

var rejectWording = [...]wording{
	NotSelected:           {"NotSelected", "field doesn't meet any selection criteria"},
	CoveredLocation:       {"CoveredLocation", "field's location is underneath another selected field"},
	ExcludedParent:        {"ExcludedParent", "field's parent location is excluded by the user's field selection"},
	DuplicateLocation:     {"DuplicateLocation", "field's location is already materialized by another selected field"},
	ConnectorIncompatible: {"ConnectorIncompatible", "connector cannot support this field without a backfill"},
	DuplicateFold:         {"DuplicateFold", "field is represented by the endpoint as"},
	ConnectorOmits:        {"ConnectorOmits", "connector didn't return a constraint for this field"},
	CollectionOmits:       {"CollectionOmits", "field does not exist within the source collection"},
	ConnectorForbids:      {"ConnectorForbids", "field is forbidden by the connector"},
	UserExcludes:          {"UserExcludes", "field is excluded by the user's field selection"},
}

func (r SelectReason) String() string { return selectWording[r].name }
func (r RejectReason) String() string { return rejectWording[r].name }

// Phrase is the fixed part of the reason's wording in Estuary's errors.
func (r SelectReason) Phrase() string { return selectWording[r].phrase }

// Phrase is the fixed part of the reason's wording in Estuary's errors.
func (r RejectReason) Phrase() string { return rejectWording[r].phrase }

// isFirm reports whether a rejection makes a conflict, rather than silently winning.
func (r SelectReason) isFirm() bool { return r >= ConnectorRequires || r == ConnectorRequiresLocation }

// isByOtherField reports whether the reason is that another field is selected.
func (r RejectReason) isByOtherField() bool {
	return r == CoveredLocation || r == DuplicateLocation || r == DuplicateFold
}

// Outcome holds a field's strongest reasons. With both, it is a conflict.
type Outcome struct {
	Select SelectReason
	Reject RejectReason
	// OtherField took the name Fold in the destination. They come with DuplicateFold.
	OtherField, Fold string
	// SelectDetail and RejectDetail are the connector's sentences, if the reason is the connector's.
	SelectDetail, RejectDetail string
}

// favour keeps the stronger reason to select. Between equals, Estuary takes the sentence that sorts later.
func (o *Outcome) favour(reason SelectReason, detail string) {
	if reason > o.Select || (reason == o.Select && detail > o.SelectDetail) {
		o.Select, o.SelectDetail = reason, detail
	}
}

// oppose keeps the stronger reason to reject.
func (o *Outcome) oppose(reason RejectReason, detail string) {
	if reason > o.Reject || (reason == o.Reject && detail > o.RejectDetail) {
		o.Reject, o.RejectDetail = reason, detail
	}
}

func (o *Outcome) deselect() { o.Select, o.SelectDetail = 0, "" }

// Conflict is a field that must be selected and cannot be.
type Conflict struct {
	Field string
	Outcome
}

// ExcludesRequiredLocation reports whether the field is excluded although the connector requires its location.
func (c Conflict) ExcludesRequiredLocation() bool {
	return c.Select == ConnectorRequiresLocation && c.Reject == UserExcludes
}

// Error words the conflict as Estuary does.
func (c Conflict) Error() string {
	selected, rejected := c.Select.Phrase(), c.Reject.Phrase()
	if c.Select == ConnectorRequires || c.Select == ConnectorRequiresLocation {
		selected += " (" + c.SelectDetail + ")"
	}
	if c.Reject == ConnectorIncompatible || c.Reject == ConnectorForbids {
		rejected += " (" + c.RejectDetail + ")"
	}
	if c.Reject == DuplicateFold {
		rejected += fmt.Sprintf(" %q, which is ambiguous with selected field %q", c.Fold, c.OtherField)
	}
	return fmt.Sprintf("conflict for field %q: %s but %s", c.Field, selected, rejected)
}
