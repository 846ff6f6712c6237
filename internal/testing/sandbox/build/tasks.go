package build

import (
	"crypto/sha256"
	"strings"

	"tidegate.dev/tidegate/internal/catalog"
	"tidegate.dev/tidegate/internal/testing/sandbox/model"
)

// IsTask reports whether the spec is a capture, a materialization or a derivation.
func (o *Outline) IsTask() bool { return o.Type == catalog.TypeMaterialization || o.writesDocuments() }

func (o *Outline) writesDocuments() bool { return o.Type == catalog.TypeCapture || o.Derived }

// HasShards reports whether the spec is a task that runs. Dekaf is a service of its own, and has none.
func (s *Spec) HasShards() bool {
	if s.materialization != nil && s.materialization.model.IsDekaf() {
		return false
	}
	return s.IsTask() && !s.Disabled
}

// ReportsStatus reports whether the task's connector logs a status. Kafka's does not, nor does a derivation.
func (s *Spec) ReportsStatus() bool {
	if s.materialization != nil {
		return !strings.Contains(s.materialization.model.Image(), "/materialize-kafka")
	}
	return !s.Derived
}

// buildCapture calls the connector, which reaches for its source also when only a collection has changed.
func (b *builder) buildCapture(spec *Spec) *Spec {
	for _, check := range b.live.Checks {
		if err := check(b.Model); err != nil && !b.Disabled {
			b.failf("", "%v", err)
			return nil
		}
	}
	spec.targets = map[string]*Spec{}
	for _, name := range spec.Writes {
		spec.targets[name] = b.Live[name].Spec
	}
	return spec
}

// redactSalt is the model's salt, or else the live task's even if that is empty, or else a new one.
func (b *builder) redactSalt() []byte {
	if !b.writesDocuments() {
		return nil
	}
	pointer := "/redactSalt"
	if b.Derived {
		pointer = "/derive/redactSalt"
	}
	if given := model.Decode[[]byte](model.At(b.Model, pointer)); len(given) > 0 {
		return given
	}
	if live := b.live.Spec; live != nil && live.writesDocuments() {
		return live.RedactSalt
	}
	salt := sha256.Sum256([]byte(b.Name))
	return salt[:16]
}
