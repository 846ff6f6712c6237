package catalog

import (
	"regexp"
	"strings"
	"unicode/utf8"
)

// Pattern matches field names. A * stays within one level, ** crosses levels, ? is one character, and a
// backslash makes the next character literal. "debug/**" takes debug itself too, since that column would hold all the rest.
type Pattern struct {
	expression *regexp.Regexp
	// Cost is about the work of matching one byte.
	Cost int
}

// ParsePattern compiles a pattern. Every text is a valid one.
func ParsePattern(text string) *Pattern {
	var out strings.Builder
	for rest, atLevelStart := strings.ToValidUTF8(text, "\uFFFD"), true; rest != ""; {
		token, translation := nextPatternToken(rest, atLevelStart)
		out.WriteString(translation)
		rest, atLevelStart = rest[len(token):], strings.HasSuffix(token, "/")
	}
	return &Pattern{regexp.MustCompile(`(?s)^` + out.String() + `$`), 1 + strings.Count(out.String(), "*")}
}

func nextPatternToken(rest string, atLevelStart bool) (token, translation string) {
	switch {
	case rest == "/**":
		return rest, `(?:/.*)?`
	case atLevelStart && strings.HasPrefix(rest, "**/"):
		return "**/", `(?:.*/)?`
	case strings.HasPrefix(rest, "**"):
		return "**", `.*`
	case rest[0] == '*':
		return "*", `[^/]*`
	case rest[0] == '?':
		return "?", `[^/]`
	}
	escape := 0
	if rest[0] == '\\' && len(rest) > 1 {
		escape = 1
	}
	_, size := utf8.DecodeRuneInString(rest[escape:])
	return rest[:escape+size], regexp.QuoteMeta(rest[escape : escape+size])
}

// Match reports whether the pattern takes the field.
func (p *Pattern) Match(field string) bool { return p.expression.MatchString(field) }
