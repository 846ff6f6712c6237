package impact

import (
	"slices"
	"strings"

	"tidegate.dev/tidegate/internal/catalog"
	"tidegate.dev/tidegate/internal/plan/effect"
)

// Qualified returns effects that admit to what could not be read of their task: its settings, or its built spec.
func Qualified(task *catalog.Materialization, effects []effect.Effect) []effect.Effect {
	if len(task.Encrypted) == 0 && !task.BuiltUnknown {
		return effects
	}
	effects = slices.Clone(effects)
	for n := range effects {
		e := &effects[n]
		e.Unverified = true
		if e.Type == effect.TableTruncated && !e.MayDrop && slices.Contains(task.Encrypted, catalog.FlagsSetting) {
			e.MayDrop = true
			e.Message = strings.TrimSuffix(e.Message, ".") +
				". The task's feature flags are encrypted, and under one of them the table is dropped instead"
		}
	}
	return effects
}

// retypedUnseen is for a table whose live selection is not known. It may still write any field that is not excluded,
// so this assumes the worst of each whose type changes, except for those that the prediction has judged.
func (i Impact) retypedUnseen() []effect.Trigger {
	if i.keepsSchema() || i.before.Fields() == nil {
		return nil
	}
	judged := map[string]bool{}
	if i.Prediction.Known {
		for _, name := range slices.Concat(i.Prediction.Before.Keys, i.Prediction.Before.Values) {
			judged[name] = true
		}
	}
	var unseen []string
	for _, p := range i.before.Fields().Projections {
		if !judged[p.Field] && i.Binding.Read(catalog.FieldAddress(p.Field)) != catalog.Excluded {
			unseen = append(unseen, p.Field)
		}
	}
	return i.retypedAmong(unseen)
}
