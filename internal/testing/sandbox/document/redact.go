package document

import (
	"crypto/sha256"
	"fmt"
	"maps"
	"slices"

	"github.com/santhosh-tekuri/jsonschema/v6"
)

// strategy is a compiled redact annotation.
type strategy string

const block strategy = "block"

func (strategy) Validate(*jsonschema.ValidatorContext, any) {}

var redactVocabulary = &jsonschema.Vocabulary{
	URL: "flow://vocabulary/redact",
	Schema: func() *jsonschema.Schema {
		compiler := jsonschema.NewCompiler()
		_ = compiler.AddResource(rootURL, true)
		return compiler.MustCompile(rootURL)
	}(),
	Compile: func(_ *jsonschema.CompilerContext, schema map[string]any) (jsonschema.SchemaExt, error) {
		if name, annotated := Document(schema).At("/redact/strategy"); annotated {
			return strategy(fmt.Sprint(name)), nil
		}
		return nil, nil
	},
}

// Redact returns a copy of a valid document, in which every value that meets a redact annotation is hashed or gone.
func (s *Schema) Redact(d Document, salt string) (Document, error) {
	r := redactor{salt: salt}
	value, _ := r.redact(map[string]any(d), []*jsonschema.Schema{s.root}, "")
	if r.err != nil {
		return nil, r.err
	}
	redacted, _ := value.(map[string]any)
	return redacted, nil
}

type redactor struct {
	salt string
	err  error
}

func (r *redactor) redact(value any, schemas []*jsonschema.Schema, pointer string) (redacted any, kept bool) {
	var applying []*jsonschema.Schema
	for _, schema := range schemas {
		applying = appendApplying(applying, schema, value)
	}
	switch strategies := strategiesOf(applying); {
	case len(strategies) > 1:
		r.err = fmt.Errorf("conflicting redaction strategies %q at %s", strategies, pointer)
		return nil, false
	case slices.Contains(strategies, block):
		return nil, false
	case len(strategies) == 1:
		return fmt.Sprintf("sha256:%x", sha256.Sum256([]byte(r.salt+Encode(value)))), true
	}
	switch parent := value.(type) {
	case map[string]any:
		object := make(map[string]any, len(parent))
		for name, child := range parent {
			if child, kept := r.redact(child, propertySchemas(applying, name), pointer+"/"+name); kept {
				object[name] = child
			}
		}
		return object, true
	case []any:
		items := []any{}
		for i, item := range parent {
			if item, kept := r.redact(item, itemSchemas(applying, i, item), fmt.Sprintf("%s/%d", pointer, i)); kept {
				items = append(items, item)
			}
		}
		return items, true
	}
	return value, true
}

func strategiesOf(schemas []*jsonschema.Schema) []strategy {
	found := map[strategy]bool{}
	for _, schema := range schemas {
		for _, extension := range schema.Extensions {
			found[extension.(strategy)] = true
		}
	}
	return slices.Sorted(maps.Keys(found))
}

// appendApplying adds a schema, and those that it applies to the same value. A branch that fails annotates nothing.
func appendApplying(applying []*jsonschema.Schema, schema *jsonschema.Schema, value any) []*jsonschema.Schema {
	if schema == nil || slices.Contains(applying, schema) {
		return applying
	}
	next := append([]*jsonschema.Schema{schema.Ref}, schema.AllOf...)
	for _, branch := range slices.Concat(schema.AnyOf, schema.OneOf) {
		if branch.Validate(value) == nil {
			next = append(next, branch)
		}
	}
	if schema.If != nil && schema.If.Validate(value) == nil {
		next = append(next, schema.If, schema.Then)
	} else {
		next = append(next, schema.Else)
	}
	object, _ := value.(map[string]any)
	for name, dependent := range schema.DependentSchemas {
		if _, present := object[name]; present {
			next = append(next, dependent)
		}
	}
	applying = append(applying, schema)
	for _, inner := range next {
		applying = appendApplying(applying, inner, value)
	}
	return applying
}

func propertySchemas(parents []*jsonschema.Schema, name string) (schemas []*jsonschema.Schema) {
	for _, parent := range parents {
		before := len(schemas)
		if named := parent.Properties[name]; named != nil {
			schemas = append(schemas, named)
		}
		for pattern, matched := range parent.PatternProperties {
			if pattern.MatchString(name) {
				schemas = append(schemas, matched)
			}
		}
		// additionalProperties covers only the names that the keywords beside it do not.
		if additional, isSchema := parent.AdditionalProperties.(*jsonschema.Schema); isSchema && len(schemas) == before {
			schemas = append(schemas, additional)
		}
	}
	return schemas
}

func itemSchemas(parents []*jsonschema.Schema, index int, item any) (schemas []*jsonschema.Schema) {
	for _, parent := range parents {
		switch items := parent.Items.(type) {
		case *jsonschema.Schema:
			schemas = append(schemas, items)
		case []*jsonschema.Schema:
			additional, _ := parent.AdditionalItems.(*jsonschema.Schema)
			if index < len(items) {
				additional = items[index]
			}
			schemas = append(schemas, additional)
		}
		if parent.Contains != nil && parent.Contains.Validate(item) == nil {
			schemas = append(schemas, parent.Contains)
		}
	}
	return schemas
}
