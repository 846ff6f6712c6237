package finding

import "slices"

// Reason is the reason of a condition. Its text is part of the API.
type Reason string

// The reasons of Ready.
const (
	Published Reason = "Published"
	Completed Reason = "Completed"
	Connected Reason = "Connected"
	Audited   Reason = "Audited"

	Pending              Reason = "Pending"
	Publishing           Reason = "Publishing"
	Retrying             Reason = "Retrying"
	ConnectionNotReady   Reason = "ConnectionNotReady"
	WaitingForDependency Reason = "WaitingForDependency"

	AwaitingApproval Reason = "AwaitingApproval"
	DryRun           Reason = "DryRun"
	Suspended        Reason = "Suspended"

	FieldRequired          Reason = "FIELD_REQUIRED"
	LocationRequired       Reason = "LOCATION_REQUIRED"
	FieldForbidden         Reason = "FIELD_FORBIDDEN"
	FieldNotFound          Reason = "FieldNotFound"
	TargetNotFound         Reason = "TargetNotFound"
	BindingNotFound        Reason = "BindingNotFound"
	AmbiguousBinding       Reason = "AmbiguousBinding"
	Conflict               Reason = "Conflict"
	InvalidSpec            Reason = "InvalidSpec"
	InvalidSchema          Reason = "InvalidSchema"
	NoTypes                Reason = "NoTypes"
	InvalidDDL             Reason = "InvalidDDL"
	UnsupportedByConnector Reason = "UnsupportedByConnector"
	PermissionDenied       Reason = "PermissionDenied"
	PublicationRejected    Reason = "PublicationRejected"
	BackfillFailed         Reason = "BackfillFailed"
)

// The other reasons of an EstuaryConnection's Ready.
const (
	SecretNotFound    Reason = "SecretNotFound"
	InvalidToken      Reason = "InvalidToken"
	AccessTokenPasted Reason = "AccessTokenPasted"
	SingleUseToken    Reason = "SingleUseToken"
	TokenRevoked      Reason = "TokenRevoked"
	APIUnavailable    Reason = "APIUnavailable"
)

// Incompatible is the violation of a resource that awaits an approval. It is never the reason of a condition.
const Incompatible Reason = "INCOMPATIBLE"

// The reasons of Effective.
const (
	InEffect Reason = "InEffect"

	RecreateRequired Reason = "RecreateRequired"
	StillSelected    Reason = "StillSelected"
	BindingDisabled  Reason = "BindingDisabled"
	TaskFailing      Reason = "TaskFailing"

	Activating   Reason = "Activating"
	Unverifiable Reason = "Unverifiable"
)

// The other reasons of a RedactionPolicy's Protected.
const (
	Redacted         Reason = "Redacted"
	StoredInTheClear Reason = "StoredInTheClear"
)

// The reasons of warnings.
const (
	WarnDormant             = "Dormant"
	WarnPassedOver          = "PassedOver"
	WarnNoBindings          = "NoBindings"
	WarnUnknownConnector    = "UnknownConnector"
	WarnUnreadableSchema    = "UnreadableSchema"
	WarnUnverified          = "Unverified"
	WarnColumnLeftInPlace   = "ColumnLeftInPlace"
	WarnStillReachable      = "StillReachable"
	WarnOverridesExclusion  = "OverridesExclusion"
	WarnOnlyInferred        = "OnlyInferred"
	WarnHardToUndo          = "HardToUndo"
	WarnNotBeforeInFuture   = "NotBeforeInFuture"
	WarnNameCollision       = "NameCollision"
	WarnOldDocuments        = "OldDocuments"
	WarnAnnotationLoses     = "AnnotationLoses"
	WarnOptionalParent      = "OptionalParent"
	WarnNoTypes             = "NoTypes"
	WarnUnsaltedHash        = "UnsaltedHash"
	WarnSelectionUnknown    = "SelectionUnknown"
	WarnOldNameStillWritten = "OldNameStillWritten"
	WarnNoMatch             = "NoMatch"
	WarnNearLimit           = "NearLimit"
	WarnNoEffect            = "NoEffect"
	WarnBreaksReaders       = "BreaksReaders"
	WarnPausesReaders       = "PausesReaders"
	WarnNeededByConnector   = "NeededByConnector"
)

// True reports whether the reason is that of a true condition.
func (r Reason) True() bool {
	return slices.Contains([]Reason{Published, Completed, Connected, Audited, InEffect, Redacted}, r)
}

// Unknown reports whether the reason is that of an unknown condition.
func (r Reason) Unknown() bool { return r == Activating || r == Unverifiable }

// Reconciling reports whether tidegate expects to get past the reason by itself.
func (r Reason) Reconciling() bool {
	return slices.Contains([]Reason{Pending, Publishing, Retrying, ConnectionNotReady, WaitingForDependency}, r)
}

// Stalled reports whether a reason of Ready is a fault that a person has to fix.
func (r Reason) Stalled() bool {
	return !r.True() && !r.Reconciling() && !slices.Contains([]Reason{AwaitingApproval, DryRun, Suspended, Incompatible}, r)
}
