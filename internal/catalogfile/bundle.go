package catalogfile

import (
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"tidegate.dev/tidegate/internal/catalog"
)

// The keywords that hold one schema, and those that hold a list or a map of schemas. items may be either.
var (
	holdOne = []string{
		"additionalItems", "additionalProperties", "contains", "else", "if", "items", "not", "propertyNames", "then",
		"unevaluatedItems", "unevaluatedProperties",
	}
	holdMany = []string{"$defs", "allOf", "anyOf", "definitions", "dependentSchemas", "oneOf", "patternProperties", "prefixItems", "properties"}
)

// bundle makes one schema self-contained. Each file that it refers to goes into its $defs with the
// file's URL as its $id, so that no $ref has to change. A $ref to anything but a file is left as it is.
type bundle struct {
	files *tree
	// defined has the URLs of the schemas within the bundle so far.
	defined    map[string]bool
	references []reference
}

type reference struct {
	from   place
	target *url.URL
}

func inlineSchema(files *tree, at place, root jsontext.Value) (jsontext.Value, error) {
	// A schema within a catalog file needs a URL of its own, and an $id may have no fragment.
	base := *at.url
	base.RawQuery = "ptr=" + url.QueryEscape("/"+strings.Join(at.path, "/"))
	if root.Kind() == '"' {
		target, err := resolve(at, asText(root))
		if err != nil {
			return nil, err
		}
		if target.Fragment != "" {
			root = catalog.Object{{Name: "$ref", Value: root}}.Value()
		} else {
			d, err := files.document(at, target)
			if err != nil {
				return nil, err
			}
			at, root, base = place{document: d}, d.value, *target
		}
	}

	b := bundle{files: files, defined: map[string]bool{}}
	if err := b.add(at, root, &base); err != nil {
		return nil, err
	}
	embedded, err := b.referencedFiles()
	if err != nil || len(embedded) == 0 {
		return root, err
	}
	return embed(at, identified(root, &base), embedded)
}

func (b *bundle) add(at place, schema jsontext.Value, address *url.URL) error {
	if kind := schema.Kind(); kind != '{' && kind != 't' && kind != 'f' {
		return at.errorf("a schema must be a mapping or a boolean")
	}
	b.defined[address.String()] = true
	return b.scan(at, schema, address)
}

// scan notes the $id and $ref keywords of a schema and of those within it.
func (b *bundle) scan(at place, schema jsontext.Value, base *url.URL) error {
	keywords, _ := catalog.ParseObject(schema)
	if hasNull(keywords.Get("type")) {
		return at.below("type").errorf(`a type is empty or a bare null, which flowctl refuses: name it, and write "null" in quotes`)
	}
	if id := asText(keywords.Get("$id")); id != "" {
		if address, err := base.Parse(id); err == nil {
			base = withoutFragment(address)
			b.defined[base.String()] = true
		}
	}
	if ref := asText(keywords.Get("$ref")); ref != "" {
		if target, err := base.Parse(ref); err == nil && isFile(target) {
			b.references = append(b.references, reference{at.below("$ref"), withoutFragment(target)})
		}
	}
	for _, keyword := range keywords {
		if err := b.scanKeyword(at, keyword, base); err != nil {
			return err
		}
	}
	return nil
}

func (b *bundle) scanKeyword(at place, keyword catalog.Member, base *url.URL) error {
	switch {
	case slices.Contains(holdMany, keyword.Name), keyword.Name == "items" && keyword.Value.Kind() == '[':
		schemas, _ := children(keyword.Value)
		for _, each := range schemas {
			if err := b.scan(at.below(keyword.Name, each.Name), each.Value, base); err != nil {
				return err
			}
		}
	case slices.Contains(holdOne, keyword.Name):
		return b.scan(at.below(keyword.Name), keyword.Value, base)
	}
	return nil
}

func hasNull(types jsontext.Value) bool {
	names, _ := children(types)
	return types.Kind() == 'n' || slices.ContainsFunc(names, func(name catalog.Member) bool { return name.Value.Kind() == 'n' })
}

func withoutFragment(u *url.URL) *url.URL {
	whole := *u
	whole.Fragment, whole.RawFragment = "", ""
	return &whole
}

// referencedFiles reads the files that are referred to and not defined, and those that they refer to.
func (b *bundle) referencedFiles() ([]jsontext.Value, error) {
	var schemas []jsontext.Value
	for len(b.references) > 0 {
		next := b.references[0]
		if b.references = b.references[1:]; b.defined[next.target.String()] {
			continue
		}
		d, err := b.files.document(next.from, next.target)
		if err != nil {
			return nil, err
		}
		if err := b.add(place{document: d}, d.value, next.target); err != nil {
			return nil, err
		}
		schemas = append(schemas, identified(d.value, next.target).Value())
	}
	return schemas, nil
}

// identified gives a schema its address as an $id, unless it has one.
func identified(schema jsontext.Value, address *url.URL) catalog.Object {
	keywords, err := catalog.ParseObject(schema)
	if err != nil { // A boolean has no room for an $id.
		keywords = catalog.Object{{Name: "allOf", Value: jsontext.Value("[" + string(schema) + "]")}}
	}
	if keywords.Get("$id") == nil {
		keywords.Set("$id", catalog.Text(address.String()).JSON())
	}
	return keywords
}

func embed(at place, root catalog.Object, schemas []jsontext.Value) (jsontext.Value, error) {
	definitions, err := catalog.ParseObject(root.Get("$defs"))
	if err != nil {
		return nil, at.below("$defs").errorf("$defs must be a mapping")
	}
	prefix := "__file"
	for slices.ContainsFunc(definitions, func(m catalog.Member) bool { return strings.HasPrefix(m.Name, prefix) }) {
		prefix += "_"
	}
	for i, schema := range schemas {
		definitions = append(definitions, catalog.Member{Name: prefix + strconv.Itoa(i+1), Value: schema})
	}
	root.Set("$defs", definitions.Value())
	return root.Value(), nil
}
