package schema

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
)

// node is a parsed JSON value. Its strings point into the source, so whatever outlives the analysis clones them.
// A nil node is an absent one.
type node struct {
	name     string // as a member of an object
	raw      string
	children []node // an array's items, or an object's members sorted by name
	isSchema bool   // set by the check, for references to find
}

func (n *node) sortMembers() error {
	slices.SortFunc(n.children, func(a, b node) int { return strings.Compare(a.name, b.name) })
	for i := 1; i < len(n.children); i++ {
		if n.children[i].name == n.children[i-1].name {
			return fmt.Errorf("an object has the member %q twice", n.children[i].name)
		}
	}
	return nil
}

func (n *node) kind() jsontext.Kind {
	if n == nil || n.raw == "" {
		return 0
	}
	if first := n.raw[0]; first > '9' || first == '"' {
		return jsontext.Kind(first)
	}
	return '0'
}

func (n *node) isObject() bool  { return n.kind() == '{' }
func (n *node) isArray() bool   { return n.kind() == '[' }
func (n *node) isString() bool  { return n.kind() == '"' }
func (n *node) isNumber() bool  { return n.kind() == '0' }
func (n *node) isTrue() bool    { return n.kind() == 't' }
func (n *node) isBoolean() bool { return n.kind() == 't' || n.kind() == 'f' }
func (n *node) isInteger() bool { return n.isNumber() && n.types() == Integer }

func (n *node) isStrings() bool { return n.isArray() && n.all((*node).isString) }

// lists reports whether an array has a string.
func (n *node) lists(text string) bool {
	return !n.all(func(item *node) bool { return item.text() != text })
}

func (n *node) all(holds func(*node) bool) bool {
	for _, child := range n.each {
		if !holds(child) {
			return false
		}
	}
	return true
}

// each ranges over the items or members.
func (n *node) each(yield func(int, *node) bool) {
	for i := range n.size() {
		if !yield(i, &n.children[i]) {
			return
		}
	}
}

func (n *node) size() int {
	if n == nil {
		return 0
	}
	return len(n.children)
}

func (n *node) types() Types {
	switch n.kind() {
	case '{':
		return Object
	case '[':
		return Array
	case '"':
		return String
	case 't', 'f':
		return Boolean
	case '0':
		if number := n.number(); number != math.Trunc(number) {
			return Fractional
		}
		return Integer
	default:
		return Null
	}
}

// text is the string that the node holds, or "".
func (n *node) text() string {
	if !n.isString() {
		return ""
	}
	if !strings.Contains(n.raw, `\`) {
		return n.raw[1 : len(n.raw)-1]
	}
	unquoted, _ := jsontext.AppendUnquote(nil, n.raw) // The parser has validated it.
	return string(unquoted)
}

// number is infinite for what a float cannot hold.
func (n *node) number() float64 {
	number, _ := strconv.ParseFloat(n.raw, 64)
	return number
}

// count is the value of a keyword such as maxLength, or 0.
func (n *node) count() int {
	if n == nil {
		return 0
	}
	return int(min(n.number(), math.MaxInt32))
}

// canonical is text that is equal for equal values. Integers keep every digit.
func (n *node) canonical() string {
	value := jsontext.Value(n.raw)
	_ = value.Canonicalize(jsontext.CanonicalizeRawInts(false)) // The parser has validated it.
	return string(value)
}

func (n *node) search(name string) (int, bool) {
	low, high := 0, len(n.children)
	for low < high {
		middle := (low + high) / 2
		switch order := strings.Compare(n.children[middle].name, name); {
		case order == 0:
			return middle, true
		case order < 0:
			low = middle + 1
		default:
			high = middle
		}
	}
	return low, false
}

// get is an object's member, or nil.
func (n *node) get(name string) *node {
	if !n.isObject() {
		return nil
	}
	if i, found := n.search(name); found {
		return &n.children[i]
	}
	return nil
}

// set adds or replaces an object's member.
func (n *node) set(name string, member node) {
	member.name = name
	if i, found := n.search(name); found {
		n.children[i] = member
	} else {
		n.children = slices.Insert(n.children, i, member)
	}
}

func (n *node) clone() node {
	clone := *n
	clone.children = slices.Clone(n.children)
	for i, child := range clone.each {
		clone.children[i] = child.clone()
	}
	return clone
}

func stringNode(text string) *node {
	quoted, _ := jsontext.AppendQuote(nil, text) // It fails only on invalid UTF-8, which the parser has refused.
	return &node{raw: string(quoted)}
}
