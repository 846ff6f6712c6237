package plan

import (
	"tidegate.dev/tidegate/internal/plan/finding"
	"tidegate.dev/tidegate/internal/plan/ledger"
)

// These serve the code that has yet to move into a stage.
type (
	Reason    = finding.Reason
	Condition = finding.Condition
	Violation = finding.Violation
	Warning   = finding.Warning
	Mode      = ledger.Mode
	Backfill  = ledger.Backfill
	Record    = ledger.Record
	Holding   = ledger.Holding
	Held      = ledger.Held
	InFlight  = ledger.InFlight
	Phase     = ledger.Phase
	Progress  = ledger.Progress
)

// These serve the code that has yet to move into a stage.
const (
	Published               = finding.Published
	Completed               = finding.Completed
	Connected               = finding.Connected
	Publishing              = finding.Publishing
	Retrying                = finding.Retrying
	ConnectionNotReady      = finding.ConnectionNotReady
	WaitingForDependency    = finding.WaitingForDependency
	AwaitingApproval        = finding.AwaitingApproval
	DryRun                  = finding.DryRun
	Suspended               = finding.Suspended
	FieldRequired           = finding.FieldRequired
	LocationRequired        = finding.LocationRequired
	FieldForbidden          = finding.FieldForbidden
	FieldNotFound           = finding.FieldNotFound
	TargetNotFound          = finding.TargetNotFound
	BindingNotFound         = finding.BindingNotFound
	AmbiguousBinding        = finding.AmbiguousBinding
	Conflict                = finding.Conflict
	InvalidSpec             = finding.InvalidSpec
	InvalidSchema           = finding.InvalidSchema
	NoTypes                 = finding.NoTypes
	InvalidDDL              = finding.InvalidDDL
	UnsupportedByConnector  = finding.UnsupportedByConnector
	PermissionDenied        = finding.PermissionDenied
	PublicationRejected     = finding.PublicationRejected
	BackfillFailed          = finding.BackfillFailed
	SecretNotFound          = finding.SecretNotFound
	InvalidToken            = finding.InvalidToken
	AccessTokenPasted       = finding.AccessTokenPasted
	SingleUseToken          = finding.SingleUseToken
	TokenRevoked            = finding.TokenRevoked
	APIUnavailable          = finding.APIUnavailable
	Incompatible            = finding.Incompatible
	InEffect                = finding.InEffect
	RecreateRequired        = finding.RecreateRequired
	StillSelected           = finding.StillSelected
	BindingDisabled         = finding.BindingDisabled
	TaskFailing             = finding.TaskFailing
	Activating              = finding.Activating
	Unverifiable            = finding.Unverifiable
	WarnDormant             = finding.WarnDormant
	WarnPassedOver          = finding.WarnPassedOver
	WarnNoBindings          = finding.WarnNoBindings
	WarnUnknownConnector    = finding.WarnUnknownConnector
	WarnUnreadableSchema    = finding.WarnUnreadableSchema
	WarnUnverified          = finding.WarnUnverified
	WarnColumnLeftInPlace   = finding.WarnColumnLeftInPlace
	WarnStillReachable      = finding.WarnStillReachable
	WarnOverridesExclusion  = finding.WarnOverridesExclusion
	WarnOnlyInferred        = finding.WarnOnlyInferred
	WarnNameCollision       = finding.WarnNameCollision
	WarnOldDocuments        = finding.WarnOldDocuments
	WarnAnnotationLoses     = finding.WarnAnnotationLoses
	WarnOptionalParent      = finding.WarnOptionalParent
	WarnNoTypes             = finding.WarnNoTypes
	WarnOldNameStillWritten = finding.WarnOldNameStillWritten
	Apply                   = ledger.Apply
	Suspend                 = ledger.Suspend
	Preview                 = ledger.Preview
	Revert                  = ledger.Revert
	Raising                 = ledger.Raising
	Applying                = ledger.Applying
	Withdrawing             = ledger.Withdrawing
	Done                    = ledger.Done
)
