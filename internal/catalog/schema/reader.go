package schema

import (
	"cmp"
	"errors"
	"strings"
)

// stepsPerDocument bounds the work of validating one document.
const stepsPerDocument = 16 * maxSteps

// Reader validates documents as a task that reads their collection does. It is not safe for concurrent use.
type Reader struct {
	validator validator
	root      *node
}

// Refusal says why a document is invalid. It holds no text of the document's own.
type Refusal struct {
	// Pointer has a * for an array's item, and for a property that the schema does not name.
	Pointer string
	Keyword string
}

// NewReader prepares the read schema of a collection's model. It leaves out the inferred part, since
// Estuary widens that by itself to admit every stored document.
func NewReader(source []byte) (*Reader, error) {
	m, err := parseModel(source)
	if err != nil {
		return nil, err
	}
	a, root := newAnalysis(), cmp.Or(m.readSchema, m.schema)
	if root == nil {
		return nil, errors.New("the collection has no schema")
	}
	if m.readSchema != nil && m.writeSchema != nil {
		if mentions(root, InferredURL) {
			define(root, InferredURL, node{raw: "{}"})
		}
		// The placeholder is gone, so assemble must not find it in the schema's text.
		root.raw = "{}"
		a.assemble(root, m.writeSchema)
	}
	b := a.newBundle("the read schema")
	b.check(root)
	switch {
	case a.err != nil:
		return nil, a.err
	case len(a.problems) > 0:
		return nil, errors.New(a.problems[0].Message)
	}
	return &Reader{validator{bundle: b, following: map[[2]*node]bool{}}, root}, nil
}

// Check returns nil for a valid document. An error (ErrLimit) means that validating it takes too much work.
func (r *Reader) Check(document Value) (*Refusal, error) {
	v := &r.validator
	*v.budget = budget{steps: stepsPerDocument}
	var refusal *Refusal
	if !v.valid(r.root, document.node) {
		refusal = v.refusal(r.root, document.node, "")
	}
	if v.err != nil {
		return nil, ErrLimit
	}
	return refusal, nil
}

// refusal descends into a value that is invalid, down to the first keyword that it breaks.
func (v *validator) refusal(schema, value *node, pointer string) *Refusal {
	switch {
	case !schema.isObject() || v.err != nil:
		return &Refusal{pointer, "false"}
	case declaredTypes(schema)&value.types() == 0:
		return &Refusal{pointer, "type"}
	}
	t := trial{v, schema, value, make([]bool, value.size())}
	for _, keyword := range schema.each {
		if !t.satisfies(keyword) {
			return t.refusalBy(keyword, pointer)
		}
	}
	for i, child := range value.each {
		token := "*"
		if value.isObject() && schema.get("properties").get(child.name) != nil {
			token = EscapeToken(child.name)
		}
		schemas, _ := t.schemasOfChild(i, child.name)
		for _, applied := range schemas {
			if !v.valid(applied, child) {
				return v.refusal(applied, child, pointer+"/"+token)
			}
		}
	}
	if value.isArray() {
		return &Refusal{pointer, "unevaluatedItems"}
	}
	return &Refusal{pointer, "unevaluatedProperties"}
}

func (t *trial) refusalBy(keyword *node, pointer string) *Refusal {
	switch keyword.name {
	case "$ref", "$dynamicRef":
		pair := [2]*node{t.targets[keyword].schema, t.value}
		t.following[pair] = true
		defer delete(t.following, pair)
		return t.refusal(pair[0], t.value, pointer)
	case "allOf":
		for _, branch := range keyword.each {
			if !t.valid(branch, t.value) {
				return t.refusal(branch, t.value, pointer)
			}
		}
	case "required":
		for _, name := range keyword.each {
			if t.value.get(name.text()) == nil {
				return &Refusal{pointer + "/" + EscapeToken(name.text()), "required"}
			}
		}
	}
	return &Refusal{pointer, strings.Clone(keyword.name)}
}
