package main

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"

	"tidegate.dev/tidegate/internal/testing/testenv"
)

// releaseCommit is that of the first release.
const releaseCommit = "ab6b346"

// binaries are the programs that are compared. release is empty if it is skipped.
type binaries struct{ today, release string }

// buildRelease builds the first release from the checkout's history, within a directory.
func buildRelease(ctx context.Context, dir string) (string, error) {
	source, archive, binary := filepath.Join(dir, "source"), filepath.Join(dir, "source.tar"), filepath.Join(dir, "tidegate")
	if err := os.Mkdir(source, 0o700); err != nil {
		return "", err
	}
	for _, args := range [][]string{
		{"git", "-C", testenv.Root(), "archive", "--output", archive, releaseCommit},
		{"tar", "-x", "-f", archive, "-C", source},
		{"go", "build", "-C", source, "-trimpath", "-buildvcs=false", "-o", binary, "."},
	} {
		if output, err := exec.CommandContext(ctx, args[0], args[1:]...).CombinedOutput(); err != nil {
			return "", fmt.Errorf("building commit %s: %w\n%sFetch that commit, or give --release a binary or none", releaseCommit, err, output)
		}
	}
	return binary, nil
}

// pair is one measurement of both binaries. release is nil if that is skipped.
type pair[T any] struct {
	today   T
	release *T
}

// both measures today's binary, and then the release's.
func both[T any](b binaries, measure func(binary string) (T, error)) (p pair[T], err error) {
	if p.today, err = measure(b.today); err != nil || b.release == "" {
		return p, err
	}
	release, err := measure(b.release)
	if err != nil {
		return p, fmt.Errorf("with the release: %w", err)
	}
	p.release = &release
	return p, nil
}

// row shows both figures, and holds today's to a goal.
func (p pair[T]) row(goal string, show func(T) string, met bool) row {
	r := row{goal: goal, figure: show(p.today), verdict: verdictOf(met)}
	if p.release != nil {
		r.release = show(*p.release)
	}
	return r
}

// cpuRow holds today's CPU time to a share of the release's.
func (p pair[T]) cpuRow(what string, share float64, seconds func(T) float64) row {
	show := func(t T) string { return fmt.Sprintf("%.2f s", seconds(t)) }
	r := p.row(fmt.Sprintf("%s: at most 1/%g of the release's CPU", what, share), show, p.release != nil && seconds(p.today)*share <= seconds(*p.release))
	if p.release == nil {
		r.verdict = unjudged
	}
	return r
}
