package main

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"tidegate.dev/tidegate/internal/testing/sandbox"
)

// rounds is what it took to publish many overrides, and an exclusion that came just after them.
type rounds struct {
	builds, dryRuns, publications int
	// waitedFor counts the overrides' publications that committed before the exclusion.
	waitedFor int
}

func (b binaries) batch(ctx context.Context) ([]row, error) {
	const overrides, buildTime, mostJobs = 50, 2 * time.Second, 2
	p, err := both(b, func(binary string) (rounds, error) {
		return onRig(ctx, buildsOf(buildTime), func(r *rig) (rounds, error) { return r.rounds(ctx, binary, overrides) })
	})
	if err != nil {
		return nil, err
	}
	jobs := func(r rounds) string {
		return fmt.Sprintf("%d dry runs, %d publications; %d builds with the exclusion's", r.dryRuns, r.publications, r.builds)
	}
	waited := func(r rounds) string { return fmt.Sprint(r.waitedFor, " publications") }
	return []row{
		p.row(fmt.Sprintf("%d overrides under one task, builds of %s: %d dry runs, %[3]d publications", overrides, buildTime, mostJobs),
			jobs, max(p.today.dryRuns, p.today.publications) <= mostJobs),
		p.row("an exclusion behind them waits for one round", waited, p.today.waitedFor <= 1),
	}, nil
}

func (r *rig) rounds(ctx context.Context, binary string, overrides int) (counted rounds, _ error) {
	if err := r.startIdle(binary); err != nil {
		return counted, err
	}
	// A publication that loses a race at its commit is built again, so there can be more builds than jobs.
	var builds atomic.Int64
	r.sandbox.BeforeEvery(sandbox.Scope{}, sandbox.Build, func() { builds.Add(1) })
	if err := r.create(warehouse{overrides, 100}.workload().overrides(overrides)); err != nil {
		return counted, err
	}
	if err := r.await(ctx, "a first publication", func() bool { return r.sandbox.Count().Publications > 0 }); err != nil {
		return counted, err
	}
	if err := r.apply(newWorkload().exclusions(1).yaml()); err != nil {
		return counted, err
	}
	if err := r.awaitReady(ctx, overrides+1); err != nil {
		return counted, err
	}
	excludedIn := r.sandbox.Spec(warehouseTask).PubID
	for _, job := range r.sandbox.Jobs() {
		switch {
		case !slices.ContainsFunc(job.Names, func(name string) bool { return strings.Contains(name, "/table_") }):
		case job.Kind == sandbox.DryRun:
			counted.dryRuns++
		case job.Status == sandbox.Success && job.PubID < excludedIn:
			counted.waitedFor++
			fallthrough
		default:
			counted.publications++
		}
	}
	counted.builds = int(builds.Load())
	return counted, nil
}

// landing is how an override fared on a collection that keeps moving.
type landing struct {
	landed      bool
	moves, jobs int
}

func (l landing) String() string {
	if l.landed {
		return fmt.Sprintf("lands after %d moves, with %d jobs", l.moves, l.jobs)
	}
	return fmt.Sprintf("has not landed after %d moves and %d jobs", l.moves, l.jobs)
}

// busy is how inference keeps publishing a collection.
type busy struct {
	period time.Duration
	// isQuiet holds back the rebuild of the reader that follows each move, and that a publication loses to as well.
	isQuiet bool
}

func (b binaries) busyCollection(ctx context.Context) (rows []row, _ error) {
	const buildTime, gap = 5 * time.Second, 7500 * time.Millisecond
	for _, moves := range []busy{{14 * time.Second, false}, {gap, true}, {gap, false}} {
		p, err := both(b, func(binary string) (landing, error) {
			return onRig(ctx, buildsOf(buildTime), func(r *rig) (landing, error) { return r.landing(ctx, binary, moves) })
		})
		if err != nil {
			return nil, err
		}
		goal := fmt.Sprintf("an override lands on a collection that moves every %s, builds of %s", moves.period, buildTime)
		if moves.isQuiet {
			goal += ", no rebuilds of its reader"
		}
		rows = append(rows, p.row(goal, landing.String, p.today.landed))
	}
	return rows, nil
}

func (r *rig) landing(ctx context.Context, binary string, moves busy) (l landing, _ error) {
	const mostMoves = 6
	w := warehouse{1, 100}
	if err := r.startIdle(binary); err != nil {
		return l, err
	}
	if moves.isQuiet {
		defer r.sandbox.Hold(sandbox.Scope{}, sandbox.Rebuild)()
	}
	if err := r.create(w.workload().overrides(1)); err != nil {
		return l, err
	}
	// The first move comes during the first publication, so that it cannot land by luck.
	if err := r.await(ctx, "a first publication", func() bool { return r.sandbox.Count().Publications > 0 }); err != nil {
		return l, err
	}
	if err := pause(ctx, time.Second); err != nil {
		return l, err
	}
	var added []string
	for ; l.moves < mostMoves && !l.landed; l.moves++ {
		added = append(added, fmt.Sprint("added_", l.moves))
		if err := r.sandbox.Infer(sourceOf(0), w.inferred(0, added...)); err != nil {
			return l, err
		}
		if err := pause(ctx, moves.period); err != nil {
			return l, err
		}
		l.landed, l.jobs = r.sandbox.Count().Commits > 0, len(r.sandbox.Jobs())
	}
	return l, nil
}
