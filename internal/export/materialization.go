package export

import (
	"cmp"
	"maps"
	"slices"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"tidegate.dev/tidegate/api/v1alpha1"
	"tidegate.dev/tidegate/internal/catalog"
)

// Spec adds the customizations of a live materialization or collection.
func (m *Manifests) Spec(spec *catalog.Spec) error {
	if spec.Type == catalog.TypeCollection {
		return m.collection(spec)
	}
	task, err := catalog.ParseMaterialization(spec)
	if err != nil {
		return err
	}
	model, _ := catalog.ParseObject(spec.Model)
	usualDepth := catalog.Canonical(model.Get("source", "fieldsRecommended"))
	for _, b := range task.Bindings {
		if selector, found := Selector(task, b); found {
			m.binding(task, b, selector, cmp.Or(usualDepth, "true"))
		} else {
			m.note("binding %s of %s is left out, since another has the same source and table; remove one of them in Estuary", b.Key, task.Name)
		}
	}
	return nil
}

// Selector is the shortest one that picks the binding alone, if there is any.
func Selector(task *catalog.Materialization, b *catalog.Binding) (selector v1alpha1.BindingSelector, found bool) {
	selector.Source = v1alpha1.CatalogName(b.Source)
	if len(task.Select(catalog.Selector{Source: b.Source})) > 1 {
		selector.ResourcePath = b.Path
	}
	return selector, len(task.Select(catalog.Selector{Source: b.Source, ResourcePath: selector.ResourcePath})) == 1
}

// binding passes over a binding that is still as Estuary would add it.
func (m *Manifests) binding(task *catalog.Materialization, b *catalog.Binding, selector v1alpha1.BindingSelector, usualDepth catalog.Value) {
	required, columns := requirements(b)
	selection := func() *v1alpha1.FieldSelection {
		return &v1alpha1.FieldSelection{Spec: v1alpha1.FieldSelectionSpec{Materialization: v1alpha1.CatalogName(task.Name), Binding: selector, Controls: m.controls()}}
	}
	depthAddress := catalog.Address{Slot: catalog.SlotDepth}
	depth, notBefore := b.Read(depthAddress), b.Read(catalog.Address{Slot: catalog.SlotNotBefore})

	// The first entry, which names no field, stands for the settings of the binding as a whole.
	named := slices.Concat([]string{""}, required, slices.Compact(slices.Sorted(slices.Values(b.Fields.Exclude))))
	if len(named) > 1 || len(b.Fields.GroupBy) > 0 || notBefore != "" || !depthAddress.Same(depth, usualDepth) {
		addChunks(m, named, func(fields []string) v1alpha1.Resource {
			r := selection()
			for _, field := range fields {
				switch {
				case field == "":
					r.Spec.Recommended, r.Spec.NotBefore = rawJSON(depth), notBefore.AsText()
					for _, key := range b.Fields.GroupBy {
						r.Spec.GroupBy = append(r.Spec.GroupBy, v1alpha1.FieldName(key))
					}
				case isExcluded(b, field):
					r.Spec.Exclude = append(r.Spec.Exclude, v1alpha1.FieldName(field))
				default:
					r.Spec.Require = append(r.Spec.Require, v1alpha1.FieldName(field))
				}
			}
			return r
		}, task.Name, b.Key)
	}
	addChunks(m, columns, func(columns []v1alpha1.Column) v1alpha1.Resource {
		return &v1alpha1.ColumnTypeOverride{Spec: v1alpha1.ColumnTypeOverrideSpec{
			Materialization: v1alpha1.CatalogName(task.Name), Binding: selector, Columns: columns, Controls: m.controls(),
		}}
	}, task.Name, b.Key)
}

func isExcluded(b *catalog.Binding, field string) bool {
	return b.Read(catalog.Address{Slot: catalog.SlotField, Name: field}) == catalog.Excluded
}

// requirements sorts the required fields into those without options, and those with.
func requirements(b *catalog.Binding) (plain []string, columns []v1alpha1.Column) {
	for _, field := range slices.Sorted(maps.Keys(b.Fields.Require)) {
		switch column, hasOptions := columnOf(b, field); {
		case isExcluded(b, field):
		case hasOptions:
			columns = append(columns, column)
		default:
			plain = append(plain, field)
		}
	}
	return plain, columns
}

func columnOf(b *catalog.Binding, field string) (column v1alpha1.Column, hasOptions bool) {
	column = v1alpha1.Column{Field: v1alpha1.FieldName(field), Config: map[string]apiextensionsv1.JSON{}}
	options, _ := catalog.ParseObject(b.Fields.Require[field])
	for _, option := range options {
		address := catalog.ConfigAddress(field, option.Name)
		switch value := b.Read(address); {
		case address.Meaning(value) == "":
			continue
		case address.IsDDL() && value.AsText() != "":
			column.DDL = value.AsText()
		case address.Key == catalog.OptionCastToString && value == "true":
			column.CastToString = new(true)
		case address.Key == catalog.OptionIgnoreStringFormat && value == "true":
			column.IgnoreStringFormat = new(true)
		default:
			column.Config[address.Key] = *rawJSON(value)
		}
		hasOptions = true
	}
	return column, hasOptions
}

func rawJSON(value catalog.Value) *apiextensionsv1.JSON {
	return &apiextensionsv1.JSON{Raw: value.JSON()}
}
