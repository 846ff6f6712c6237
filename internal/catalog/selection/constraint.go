package selection

// ConstraintType is what a connector demands of a field.
type ConstraintType string

// The values of ConstraintType. LocationRecommended and FieldOptional neither select nor reject.
const (
	FieldRequired       ConstraintType = "FIELD_REQUIRED"
	LocationRequired    ConstraintType = "LOCATION_REQUIRED"
	LocationRecommended ConstraintType = "LOCATION_RECOMMENDED"
	FieldOptional       ConstraintType = "FIELD_OPTIONAL"
	FieldForbidden      ConstraintType = "FIELD_FORBIDDEN"
	Incompatible        ConstraintType = "INCOMPATIBLE"
	// Unsatisfiable is the older name of Incompatible.
	Unsatisfiable ConstraintType = "UNSATISFIABLE"
)

// Constraint is one thing that a connector says of a field.
type Constraint struct {
	Type   ConstraintType `json:"type"`
	Reason string         `json:"reason"`
	// FoldedField is the field's name in the destination, if that differs.
	FoldedField string `json:"foldedField,omitempty"`
}
