// Package finding holds what the planner's stages have to say about a resource: reasons, violations and warnings.
package finding

import "fmt"

// Condition is a reason, which implies its status, and a message.
type Condition struct {
	Reason  Reason
	Message string
}

// Violation is a constraint that a resource breaks, or something that it waits for.
type Violation struct {
	Field   string
	Reason  Reason
	Message string
}

// Warning is a trap that does not stop a publication.
type Warning struct {
	Field   string
	Reason  string
	Message string
}

// Findings are violations and warnings.
type Findings struct {
	Violations []Violation
	Warnings   []Warning
}

// Violationf formats a violation.
func Violationf(reason Reason, field, format string, args ...any) Violation {
	return Violation{field, reason, fmt.Sprintf(format, args...)}
}

// Violate adds a violation.
func (f *Findings) Violate(reason Reason, field, format string, args ...any) {
	f.Violations = append(f.Violations, Violationf(reason, field, format, args...))
}

// Warn adds a warning.
func (f *Findings) Warn(reason, field, format string, args ...any) {
	f.Warnings = append(f.Warnings, Warning{field, reason, fmt.Sprintf(format, args...)})
}

// Add adds other findings.
func (f *Findings) Add(other Findings) {
	f.Violations = append(f.Violations, other.Violations...)
	f.Warnings = append(f.Warnings, other.Warnings...)
}
