package main

import (
	"context"
	"errors"
	"fmt"
	"log"
	"time"
)

// fleets are the scenarios in which the resources are there before the operator starts.
type fleets struct {
	targets int
	// base is the run that the large one is compared with.
	base *convergence
}

// convergence is one run, from the operator's start until it is at rest.
type convergence struct {
	targets, specs        int
	created, ready        time.Duration
	dryRuns, publications int
	peakMiB               float64
}

func converge(ctx context.Context, r *rig, targets int) (_ *convergence, err error) {
	w := newWorkload()
	for i := range targets / targetsPerPipeline {
		w.pipeline(fmt.Sprintf("pipeline-%d", i))
	}
	c := &convergence{targets: targets, specs: len(w.specs)}
	if c.created, err = r.create(w); err != nil {
		return nil, err
	}
	writesBefore, err := r.writes()
	start := time.Now()
	if err := errors.Join(err, r.startOperator()); err != nil {
		return nil, err
	}
	if err := r.awaitReady(ctx, len(w.manifests)); err != nil {
		return nil, err
	}
	c.ready = time.Since(start)
	if err := r.awaitRest(ctx); err != nil {
		return nil, err
	}
	counts := r.sandbox.Count()
	c.dryRuns, c.publications = counts.DryRuns, counts.Publications
	writes, writesErr := r.writes()
	metrics, metricsErr := r.operator.Metrics()
	log.Printf("%d resources: created in %.1f s, Ready in %.1f s, with %d writes to them, %d requests to the sandbox and %.1f s of the operator's CPU",
		len(w.manifests), c.created.Seconds(), c.ready.Seconds(), writes-writesBefore, counts.Requests, total(cpuSeconds, metrics))
	c.peakMiB, err = r.peakMiB()
	return c, errors.Join(err, writesErr, metricsErr)
}

func (c *convergence) size() string {
	return fmt.Sprintf("%d resources on %d targets", c.targets*resourcesPerTarget, c.targets)
}

func (c *convergence) memory(mostMiB float64) row {
	return row{fmt.Sprintf("%s: peak RSS at most %g MiB", c.size(), mostMiB), fmt.Sprintf("%.0f MiB", c.peakMiB), c.peakMiB <= mostMiB}
}

func (c *convergence) within(most float64, what string, reference time.Duration) row {
	ratio := c.ready.Seconds() / reference.Seconds()
	return row{
		fmt.Sprintf("all Ready within %gx %s", most, what),
		fmt.Sprintf("%.1fx (%.1f s against %.1f s)", ratio, c.ready.Seconds(), reference.Seconds()),
		ratio <= most,
	}
}

func (f *fleets) small(ctx context.Context) ([]row, error) {
	return onRig(func(ctx context.Context, r *rig) (_ []row, err error) {
		if f.base, err = converge(ctx, r, f.targets); err != nil {
			return nil, err
		}
		c := f.base
		rest, err := atRest(ctx, r, c.specs)
		return append([]row{
			c.memory(80),
			{
				"1 dry run and 1 publication per target",
				fmt.Sprintf("%d dry runs, %d publications", c.dryRuns, c.publications),
				c.dryRuns <= c.targets && c.publications <= c.targets,
			},
			c.within(3, "their creation", c.created),
		}, rest...), err
	})(ctx)
}

func (f *fleets) large(ctx context.Context) (_ []row, err error) {
	if f.base == nil {
		if f.base, err = convergeAfresh(ctx, f.targets); err != nil {
			return nil, err
		}
	}
	c, err := convergeAfresh(ctx, 10*f.targets)
	if err != nil {
		return nil, err
	}
	return []row{c.memory(250), c.within(12, "the time of fleet", f.base.ready)}, nil
}

func convergeAfresh(ctx context.Context, targets int) (*convergence, error) {
	return onRig(func(ctx context.Context, r *rig) (*convergence, error) { return converge(ctx, r, targets) })(ctx)
}
