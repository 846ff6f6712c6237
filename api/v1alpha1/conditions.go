package v1alpha1

// The condition types. Their reasons are in the plan package.
const (
	// ConditionReady is true when the live spec, read back from Estuary, holds what the resource declares.
	ConditionReady = "Ready"
	// ConditionReconciling is present while tidegate expects to make progress by itself.
	ConditionReconciling = "Reconciling"
	// ConditionStalled is present while a person has to act.
	ConditionStalled = "Stalled"
	// ConditionEffective says whether the destination reflects what was published.
	ConditionEffective = "Effective"
	// ConditionProtected says whether every location that a RedactionPolicy matches is redacted.
	ConditionProtected = "Protected"
)
