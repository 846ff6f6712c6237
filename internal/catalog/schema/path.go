package schema

import "strings"

// Path is a JSON pointer in which a segment can also be Items or Values.
type Path string

// The segments that stand for many. No JSON pointer has them, so a property that is named * stays apart.
// They are stored in status, so their text must not change.
const (
	// Items is every item of an array.
	Items = "~#"
	// Values is the values of a map.
	Values = "~*"
)

var wildcardsAsStars = strings.NewReplacer(Items, "*", Values, "*")

// String is the path as people read and type it, with * for Items and Values.
func (p Path) String() string { return wildcardsAsStars.Replace(string(p)) }

// Segments splits the path. Property names stay escaped.
func (p Path) Segments() []string { return strings.Split(string(p), "/")[1:] }

// Child is the path one segment further down.
func (p Path) Child(segment string) Path { return p + "/" + Path(segment) }

// Parent is the path without its last segment. The root is its own parent.
func (p Path) Parent() Path { return p[:max(strings.LastIndexByte(string(p), '/'), 0)] }

// Last is the last segment.
func (p Path) Last() string { return string(p[strings.LastIndexByte(string(p), '/')+1:]) }

// IsPointer reports whether the path is a plain JSON pointer.
func (p Path) IsPointer() bool {
	return !strings.Contains(string(p), Items) && !strings.Contains(string(p), Values)
}

// Covers reports whether a redaction at p acts on the value at other, or on a parent of it.
func (p Path) Covers(other Path) bool {
	own, others := p.Segments(), other.Segments()
	if len(own) > len(others) {
		return false
	}
	for i, segment := range own {
		if segment != others[i] && (segment != Values || others[i] == Items) {
			return false
		}
	}
	return true
}

// IsWildcard reports whether a segment is Items or Values.
func IsWildcard(segment string) bool { return segment == Items || segment == Values }

// UnescapeToken is the property name that a token of a JSON pointer stands for.
func UnescapeToken(token string) string {
	if !strings.Contains(token, "~") {
		return token
	}
	return tokenUnescaper.Replace(token)
}
