package build

import (
	"maps"
	"slices"

	"github.com/go-json-experiment/json/jsontext"

	"tidegate.dev/tidegate/internal/catalog/connector"
	"tidegate.dev/tidegate/internal/catalog/schema"
	"tidegate.dev/tidegate/internal/testing/sandbox/dataplane"
	"tidegate.dev/tidegate/internal/testing/sandbox/model"
	"tidegate.dev/tidegate/internal/testing/sandbox/warehouse"
)

// AsCollection is what the data plane is told about a collection.
func (s *Spec) AsCollection() dataplane.Collection {
	return dataplane.Collection{Name: s.Name, Generation: string(s.generation), Model: string(s.Model)}
}

// Target is a collection that a capture writes, as it was when the capture was built, or nil.
func (s *Spec) Target(collection string) *Spec { return s.targets[collection] }

// WritesPostgres reports whether the spec is a materialization to PostgreSQL.
func (s *Spec) WritesPostgres() bool {
	if s == nil || s.materialization == nil {
		return false
	}
	known := s.materialization.endpoint.Connector
	return known != nil && known.Name == "postgres"
}

// TableBindings is what the data plane is told about a materialization to PostgreSQL.
func (s *Spec) TableBindings() []*dataplane.Binding {
	m := s.materialization
	var bindings []*dataplane.Binding
	for _, b := range m.active {
		i := slices.IndexFunc(m.model.Bindings, func(stored model.Binding) bool {
			return !stored.Disable && slices.Equal(stored.Path(), b.Path)
		})
		source := m.model.Bindings[i].Source
		bindings = append(bindings, &dataplane.Binding{
			Binding: warehouse.Binding{
				Table: tableAt(b.Path), Backfill: b.Backfill, Fields: m.selectedFields(b),
				DeltaUpdates: m.endpoint.Connector.DeltaUpdates(b.Resource), Flags: string(m.endpoint.Flags),
			},
			Source: b.source.AsCollection(), NotBefore: source.NotBefore, NotAfter: source.NotAfter,
			Include: b.byPointer(source.Partitions("include")), Exclude: b.byPointer(source.Partitions("exclude")),
		})
	}
	return bindings
}

func tableAt(path []string) warehouse.Table { return warehouse.Table{Schema: path[0], Name: path[1]} }

func (m *materialization) selectedFields(b *binding) (fields []warehouse.Field) {
	for i, name := range b.Selected() {
		p, config := b.Collection.Field(name), m.endpoint.Connector.FieldConfig(b.Fields.Require[name])
		field := warehouse.Field{
			Name: name, Pointer: p.Pointer, IsKey: i < len(b.Selection.Keys), Types: (p.Types &^ schema.Null).Names(),
			NotNull: p.Exists == schema.Must && p.Types&schema.Null == 0, Default: p.Default,
			IsWide: p.MinimumBits+p.MaximumBits > 0,
			Format: p.Format, ContentEncoding: p.ContentEncoding, ContentMediaType: p.ContentMediaType,
			CastToString: config.CastToString || config.IgnoreStringFormat, DDL: config.DDL,
		}
		for _, value := range p.Enum {
			if value.Kind() == '"' {
				field.Enum = append(field.Enum, model.Decode[string](value))
			}
		}
		fields = append(fields, field)
	}
	return fields
}

func (b *binding) byPointer(byField map[string][]jsontext.Value) map[string][]string {
	selector := map[string][]string{}
	for field, values := range byField {
		if p := b.Collection.Field(field); p != nil {
			for _, value := range values {
				selector[p.Pointer] = append(selector[p.Pointer], string(value))
			}
		}
	}
	return selector
}

// ReadFrom replaces the modelled columns with the real ones, which a failed statement or a person may have changed.
func (tables Tables) ReadFrom(database *warehouse.Database) (Tables, error) {
	next := maps.Clone(tables)
	for key, table := range tables {
		if table.Path == nil {
			continue
		}
		found, err := database.Columns(tableAt(table.Path))
		if err != nil {
			return tables, err
		}
		var state *connector.Table
		if len(found) > 0 {
			state = &connector.Table{PrimaryKey: table.PrimaryKey}
		}
		for _, column := range found {
			state.Columns = append(state.Columns, table.asFound(column))
		}
		next[key] = table.with(state, Event{})
	}
	return next, nil
}

func (t Table) asFound(found warehouse.Column) connector.Column {
	column := connector.Column{Name: found.Name, Field: found.Name, Type: found.Type}
	if modelled := t.Column(found.Name); modelled != nil && modelled.Type == found.Type {
		column = *modelled
	}
	column.Nullable, column.HasDefault, column.FullType = found.Nullable, found.HasDefault, ""
	if found.FullType != found.Type {
		column.FullType = found.FullType
	}
	return column
}
