package schema

import "slices"

// rule holds the schemas that the validator applies at one location. A shape sums them up as Estuary does for
// projections, and so forgets a second strategy, or a property that only one branch names. A rule forgets nothing.
// A nil rule means that no schema applies.
type rule struct {
	// schema is nil if the rule only combines its parts.
	schema *node
	parts  []*rule
	// either is set if one of the parts holds. Otherwise all of them do.
	either bool
	// condition marks the schema of an if, which no value has to satisfy.
	condition bool
	// resource is the address of the last of Estuary's own schemas that was entered on the way here.
	resource string
	types    Types
}

// never is the rule of a location that cannot exist.
var never = &rule{}

func (r *rule) allowed() Types {
	if r == nil {
		return Any
	}
	return r.types
}

// allOf and oneOf copy what they keep, so that the parts of the many that keep nothing can stay on the stack.
func allOf(parts []*rule) *rule {
	parts = slices.DeleteFunc(parts, func(part *rule) bool { return part == nil })
	switch len(parts) {
	case 0:
		return nil
	case 1:
		return parts[0]
	}
	r := &rule{parts: append([]*rule(nil), parts...), types: Any}
	for _, part := range parts {
		r.types &= part.types
	}
	return r
}

func oneOf(branches []*rule) *rule {
	branches = slices.DeleteFunc(branches, func(branch *rule) bool { return branch.allowed() == 0 })
	switch {
	case len(branches) == 0:
		return never
	case len(branches) == 1 || !slices.ContainsFunc(branches, func(branch *rule) bool { return branch != nil }):
		return branches[0]
	}
	r := &rule{parts: append([]*rule(nil), branches...), either: true}
	for _, branch := range branches {
		r.types |= branch.allowed()
	}
	return r
}

// ruleOf gives the rule of a schema, with all that it applies to the same value.
func (b *bundle) ruleOf(schema *node, resource string) *rule {
	switch {
	case schema.kind() == 'f':
		return never
	case schema == nil || !b.descend(1+schema.size()):
		return nil
	}
	defer b.ascend()
	r := &rule{schema: schema, resource: resource, types: declaredTypes(schema)}
	for _, keyword := range schema.each {
		switch keyword.name {
		case "const":
			r.types &= keyword.types()
		case "enum":
			r.types &= b.typesAmong(keyword)
		case "$ref", "$dynamicRef":
			r.add(b.ruleOfTarget(b.targets[keyword], resource))
		case "allOf":
			r.add(allOf(b.rulesOf(keyword, resource)))
		case "anyOf", "oneOf":
			r.add(oneOf(b.rulesOf(keyword, resource)))
		case "if":
			met := allOf([]*rule{asCondition(b.ruleOf(keyword, resource)), b.ruleOf(schema.get("then"), resource)})
			r.add(oneOf([]*rule{met, b.ruleOf(schema.get("else"), resource)}))
		case "dependentSchemas":
			for _, dependent := range b.rulesOf(keyword, resource) {
				r.add(oneOf([]*rule{dependent, nil}))
			}
		}
	}
	return r
}

func (r *rule) add(part *rule) {
	if part != nil {
		r.parts, r.types = append(r.parts, part), r.types&part.types
	}
}

func asCondition(r *rule) *rule {
	if r == nil {
		return nil
	}
	return &rule{parts: []*rule{r}, condition: true, types: r.types}
}

func (b *bundle) typesAmong(values *node) (types Types) {
	b.spend(values.size())
	for _, value := range values.each {
		types |= value.types()
	}
	return types
}

func (b *bundle) rulesOf(schemas *node, resource string) []*rule {
	rules := make([]*rule, schemas.size())
	for i, schema := range schemas.each {
		rules[i] = b.ruleOf(schema, resource)
	}
	return rules
}

// ruleOfTarget follows a reference. A cycle that comes back to the same value adds nothing.
func (b *bundle) ruleOfTarget(ref target, resource string) *rule {
	if b.expanding[ref.address] {
		return nil
	}
	b.expanding[ref.address] = true
	defer delete(b.expanding, ref.address)
	if entered := ref.address.resource; entered == InferredURL || entered == RelaxedWriteURL {
		resource = entered
	}
	return b.ruleOf(ref.schema, resource)
}

// childRule gives the rule one segment further down. Values stands for the members that no schema names.
func (b *bundle) childRule(r *rule, segment string) *rule {
	if r == nil || r == never || !b.spend(1) {
		return r
	}
	parts := make([]*rule, 0, 4)
	for _, part := range r.parts {
		if child := b.childRule(part, segment); child != nil || r.either {
			parts = append(parts, child)
		}
	}
	switch {
	case r.either:
		return oneOf(parts)
	case r.condition:
		return asCondition(allOf(parts))
	case r.schema == nil:
		return allOf(parts)
	}
	own, unevaluated := b.ownChildRule(r, segment)
	switch {
	case len(parts) > 0:
		return allOf(append(parts, own))
	case own == nil:
		return b.ruleOf(unevaluated, r.resource)
	}
	return own
}

func (b *bundle) ownChildRule(r *rule, segment string) (own *rule, unevaluated *node) {
	container := Object
	if segment == Items {
		container = Array
	}
	switch {
	case declaredTypes(r.schema)&container == 0:
		return never, nil
	case segment == Items:
		return b.itemRule(r), r.schema.get("unevaluatedItems")
	}
	return b.memberRule(r, segment), r.schema.get("unevaluatedProperties")
}

func (b *bundle) itemRule(r *rule) *rule {
	tuple, rest := itemSchemas(r.schema)
	positions := b.rulesOf(tuple, r.resource)
	if most := r.schema.get("maxItems"); most == nil || most.count() > tuple.size() {
		positions = append(positions, b.ruleOf(rest, r.resource))
	}
	contained := oneOf([]*rule{b.ruleOf(r.schema.get("contains"), r.resource), nil})
	return allOf([]*rule{oneOf(positions), contained})
}

func (b *bundle) memberRule(r *rule, segment string) *rule {
	patterns, additional := r.schema.get("patternProperties"), r.schema.get("additionalProperties")
	if segment == Values {
		return oneOf(append(b.rulesOf(patterns, r.resource), b.ruleOf(additional, r.resource)))
	}
	name := UnescapeToken(segment)
	own := b.ruleOf(r.schema.get("properties").get(name), r.resource)
	for _, pattern := range patterns.each {
		if b.matches(b.expressions[pattern.name], name) {
			own = allOf([]*rule{own, b.ruleOf(pattern, r.resource)})
		}
	}
	if own == nil {
		return b.ruleOf(additional, r.resource)
	}
	return own
}

// schemas ranges over every rule within r that has a schema, whether it always applies or not.
func (r *rule) schemas(yield func(*rule) bool) { r.visit(yield, anyRule) }

func anyRule(*rule) bool { return true }

// demands is like schemas, without the conditions.
func (r *rule) demands(yield func(*rule) bool) {
	r.visit(yield, func(r *rule) bool { return !r.condition })
}

// certainties is like schemas, without those that only some values meet.
func (r *rule) certainties(yield func(*rule) bool) {
	r.visit(yield, func(r *rule) bool { return !r.either && !r.condition })
}

func (r *rule) visit(yield, enters func(*rule) bool) bool {
	if r == nil || !enters(r) {
		return true
	}
	if r.schema != nil && !yield(r) {
		return false
	}
	for _, part := range r.parts {
		if !part.visit(yield, enters) {
			return false
		}
	}
	return true
}

// saysAnything reports whether a schema other than true or {} applies.
func (r *rule) saysAnything() bool {
	for part := range r.schemas {
		if part.schema.size() > 0 {
			return true
		}
	}
	return false
}

// strategies says how the writer redacts at one location.
type strategies struct {
	// block and hash are set if some value meets that strategy, and clash if one value can meet both.
	block, hash, clash bool
	// always is set if every value meets one.
	always bool
}

func (r *rule) strategies() strategies {
	if r == nil {
		return strategies{}
	}
	own := redactionOf(r.schema.get("redact"))
	s := strategies{block: own == RedactBlock, hash: own == RedactSHA256, always: own != "" || r.either}
	for _, part := range r.parts {
		p := part.strategies()
		if r.either {
			s.always = s.always && p.always
		} else {
			s.always = s.always || p.always
			s.clash = s.clash || (s.block && p.hash) || (s.hash && p.block)
		}
		s.block, s.hash, s.clash = s.block || p.block, s.hash || p.hash, s.clash || p.clash
	}
	return s
}

// certain is the strategy that every value meets, or "". Where branches differ, it is the one that keeps more.
func (s strategies) certain() string {
	switch {
	case !s.always:
		return ""
	case s.hash:
		return RedactSHA256
	}
	return RedactBlock
}
