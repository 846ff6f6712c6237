package schema

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/go-json-experiment/json/jsontext"
)

// parse reads a JSON document in one pass.
func parse(source []byte) (*node, error) {
	if len(source) > maxModelBytes {
		return nil, limitError("it is larger than %d MiB; declare fewer fields", maxModelBytes>>20)
	}
	// Duplicates are found once the members are sorted, which is cheaper.
	decoder := jsontext.NewDecoder(bytes.NewBuffer(source), jsontext.AllowDuplicateNames(true))
	p := parser{decoder: decoder, source: string(source)}
	root, err := p.value()
	if errors.Is(err, ErrLimit) {
		return nil, err
	}
	if err != nil {
		return nil, fmt.Errorf("malformed JSON: %w", err)
	}
	if _, err := decoder.ReadToken(); !errors.Is(err, io.EOF) {
		return nil, errors.New("malformed JSON: there is more after the first value")
	}
	return &root, nil
}

type parser struct {
	decoder *jsontext.Decoder
	source  string
	pending []node // the children of every open container
	values  int
	// store, if it is set, holds the children of every closed container, so that many small documents allocate little.
	store []node
}

func (p *parser) value() (node, error) {
	if p.values++; p.values > maxValues {
		return node{}, limitError("it holds more than %d JSON values; declare fewer fields", maxValues)
	}
	if kind := p.decoder.PeekKind(); kind == '{' || kind == '[' {
		return p.container(kind == '{')
	}
	return p.scalar()
}

func (p *parser) scalar() (node, error) {
	value, err := p.decoder.ReadValue()
	end := int(p.decoder.InputOffset())
	return node{raw: p.source[end-len(value) : end]}, err
}

func (p *parser) container(isObject bool) (node, error) {
	if p.decoder.StackDepth() >= maxNesting {
		return node{}, limitError("its JSON nests more than %d levels deep; flatten it", maxNesting)
	}
	if _, err := p.decoder.ReadToken(); err != nil {
		return node{}, err
	}
	start, first := p.decoder.InputOffset()-1, len(p.pending)
	for kind := p.decoder.PeekKind(); kind != '}' && kind != ']'; kind = p.decoder.PeekKind() {
		if err := p.child(isObject); err != nil {
			return node{}, err
		}
	}
	if _, err := p.decoder.ReadToken(); err != nil {
		return node{}, err
	}
	n := node{raw: p.source[start:p.decoder.InputOffset()], children: p.keep(p.pending[first:])}
	p.pending = p.pending[:first]
	if isObject {
		return n, n.sortMembers()
	}
	return n, nil
}

func (p *parser) keep(children []node) []node {
	start := len(p.store)
	if start+len(children) > cap(p.store) {
		return slices.Clone(children)
	}
	p.store = append(p.store, children...)
	return slices.Clip(p.store[start:])
}

func (p *parser) child(named bool) error {
	var name node
	var err error
	if named {
		if name, err = p.scalar(); err != nil {
			return err
		}
	}
	child, err := p.value()
	child.name = name.text()
	p.pending = push(p.pending, child)
	return err
}

// push is append for lists that get long. It doubles them, where append would copy them many more times.
func push[T any](list []T, item T) []T {
	if len(list) == cap(list) {
		list = slices.Grow(list, len(list))
	}
	return append(list, item)
}
