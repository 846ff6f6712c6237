package schema

import (
	"iter"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

var (
	tokenEscaper      = strings.NewReplacer("~", "~0", "/", "~1")
	tokenUnescaper    = strings.NewReplacer("~1", "/", "~0", "~")
	wellFormedPointer = regexp.MustCompile(`^(/([^/~]|~[01])+)*$`)
)

// Tokens splits a JSON pointer into its unescaped tokens. The root has none.
func Tokens(pointer string) []string {
	return slices.Collect(tokensOf(pointer))
}

// EscapeToken makes a property name safe to use as one token of a JSON pointer.
func EscapeToken(token string) string {
	return tokenEscaper.Replace(token)
}

func tokensOf(pointer string) iter.Seq[string] {
	return func(yield func(string) bool) {
		if pointer == "" {
			return
		}
		for token := range strings.SplitSeq(strings.TrimPrefix(pointer, "/"), "/") {
			if !yield(UnescapeToken(token)) {
				return
			}
		}
	}
}

// arrayIndex reads a token that is digits with no leading zero.
func arrayIndex(token string) (int, bool) {
	if token == "" || token[0] < '0' || token[0] > '9' || (token[0] == '0' && len(token) > 1) {
		return 0, false
	}
	index, err := strconv.Atoi(token)
	return index, err == nil
}

// path is a JSON pointer under construction. Children reuse their parent's bytes, so a walk allocates nothing.
type path []byte

func (p path) child(token string) path {
	return append(append(p, '/'), EscapeToken(token)...)
}

func (p path) index(i int) path {
	return strconv.AppendInt(append(p, '/'), int64(i), 10)
}

func rootPath() path { return make(path, 0, 256) }
