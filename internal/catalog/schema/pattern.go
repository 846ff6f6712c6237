package schema

import (
	"errors"
	"fmt"
	"regexp"
	resyntax "regexp/syntax"
	"strings"
)

const (
	// matchesPerStep is how many pairs of an instruction and a byte of text count as one step.
	matchesPerStep = 16
	// foldSteps pays for a character range under (?i), which the parser may expand rune by rune.
	foldSteps = 16_384
)

var (
	escapes    = regexp.MustCompile(`\\(u[[:xdigit:]]{4}|.)`)
	ignoreCase = regexp.MustCompile(`\(\?[a-zA-Z]*i`)
)

// expression is a regular expression of a schema. Most are never matched, so it is compiled on first use.
type expression struct {
	source       string
	instructions int
	runes        int
	oversized    bool // Estuary takes it, but it repeats more often than Go allows.
	compiled     *regexp.Regexp
}

// parseExpression checks an expression's syntax. It gives nil if that is wrong, or past a limit.
func (a *analysis) parseExpression(source string) (*expression, error) {
	if known := a.expressions[source]; known != nil {
		return known, nil
	}
	if len(a.expressions) >= maxPatterns {
		a.fail("it has more than %d regular expressions; use fewer", maxPatterns)
	}
	if len(source) > maxPatternBytes {
		a.fail("it has a regular expression longer than %d bytes; shorten it", maxPatternBytes)
	}
	if ignoreCase.MatchString(source) {
		a.spend(foldSteps * strings.Count(source, "-"))
	}
	if !a.spend(len(source)) {
		return nil, a.err
	}
	e := &expression{source: strings.Clone(source)}
	switch tree, err := resyntax.Parse(goSyntax(source), resyntax.Perl); {
	case isLongRepeat(err):
		e.oversized = true
	case err != nil:
		return nil, err
	default:
		e.measure(tree, 1, a.budget)
	}
	a.expressions[e.source] = e
	return e, nil
}

// goSyntax respells the escape \uXXXX, which Estuary knows and Go does not.
func goSyntax(source string) string {
	return escapes.ReplaceAllStringFunc(source, func(escape string) string {
		if digits, ok := strings.CutPrefix(escape, `\u`); ok && digits != "" {
			return `\x{` + digits + `}`
		}
		return escape
	})
}

// isLongRepeat tells {1,5000} from {5,1}, for which Go gives the same error.
func isLongRepeat(err error) bool {
	problem, ok := errors.AsType[*resyntax.Error](err)
	if !ok || problem.Code != resyntax.ErrInvalidRepeatSize {
		return false
	}
	var least, most int
	_, err = fmt.Sscanf(problem.Expr, "{%d,%d}", &least, &most)
	return err != nil || least <= most
}

// measure estimates the size of the compiled program, and pays for the parsed one.
func (e *expression) measure(tree *resyntax.Regexp, copies int, b *budget) {
	b.spendBytes(4 * len(tree.Rune))
	e.instructions += copies
	if tree.Op == resyntax.OpLiteral {
		e.instructions += copies * len(tree.Rune)
	}
	e.runes += copies * len(tree.Rune)
	for _, sub := range tree.Sub {
		e.measure(sub, copies*max(1, tree.Min, tree.Max), b)
	}
}

// compile readies an expression for matching. Afterwards it is never written to.
func (b *budget) compile(e *expression) bool {
	if e.compiled != nil {
		return true
	}
	if e.oversized {
		b.fail("the regular expression %q repeats more than 1000 times; use + or * there", e.source)
	}
	if !b.spend(4*e.instructions + e.runes/4) {
		return false
	}
	var err error
	if e.compiled, err = regexp.Compile(goSyntax(e.source)); err != nil {
		b.fail("the regular expression %q cannot be compiled: %v", e.source, err)
	}
	return err == nil
}

func (b *budget) matches(e *expression, text string) bool {
	return b.compile(e) && b.spend(1+e.instructions*len(text)/matchesPerStep) && e.compiled.MatchString(text)
}
