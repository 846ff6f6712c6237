package main

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"tidegate.dev/tidegate/api/v1alpha1"
)

// usage is what the operator has done.
type usage struct {
	cpu                     float64
	passes, requests, bytes int
	// bodies has the name of a spec for each time that it was read.
	bodies []string
}

// used is the usage of the running operator, with all the requests that the sandbox has answered.
func (r *rig) used() (usage, error) {
	metrics, err := r.operator.Metrics()
	u := usage{cpu: total(cpuSeconds, metrics), passes: int(total(passesEnded, metrics))}
	for _, e := range r.exchanges() {
		u.requests, u.bytes, u.bodies = u.requests+1, u.bytes+e.bytes, append(u.bodies, e.bodies...)
	}
	return u, err
}

// cost is the usage from an event until the operator is at rest again.
func (r *rig) cost(ctx context.Context, event func() error) (usage, error) {
	before, err := r.used()
	if err != nil {
		return usage{}, err
	}
	if err := event(); err != nil {
		return usage{}, err
	}
	if err := r.awaitRest(ctx); err != nil {
		return usage{}, err
	}
	after, err := r.used()
	return usage{
		after.cpu - before.cpu, after.passes - before.passes, after.requests - before.requests, after.bytes - before.bytes,
		after.bodies[len(before.bodies):],
	}, err
}

// costs brings a workload to rest, and has each binary in turn take it over and meet an event. Events count from 0.
func (b binaries) costs(ctx context.Context, w *workload, event func(r *rig, n int) error) (pair[usage], error) {
	return onRig(ctx, quickBuilds, func(r *rig) (pair[usage], error) {
		if err := r.create(w); err != nil {
			return pair[usage]{}, err
		}
		// Only the polls that a scenario asks for are to be counted.
		if err := r.setInterval(time.Hour); err != nil {
			return pair[usage]{}, err
		}
		events := 0
		return both(b, func(binary string) (usage, error) {
			defer func() { events++ }()
			if err := r.start(binary); err != nil {
				return usage{}, err
			}
			if err := r.awaitSettled(ctx, len(w.manifests)); err != nil {
				return usage{}, err
			}
			// The first poll takes in what has moved since each target's last pass.
			if err := errors.Join(r.poll(), r.awaitRest(ctx)); err != nil {
				return usage{}, err
			}
			return r.cost(ctx, func() error { return event(r, events) })
		})
	})
}

// poll has the connection poll now, and waits until it has.
func (r *rig) poll() error {
	now := time.Now().Format(time.RFC3339Nano)
	if _, err := r.Kubectl("", "annotate", "--overwrite", "estuaryconnection/default", v1alpha1.ReconcileAtAnnotation+"="+now); err != nil {
		return err
	}
	_, err := r.Kubectl("", "wait", "estuaryconnection/default", "--for=jsonpath={.status.lastHandledReconcileAt}="+now, "--timeout=2m")
	return err
}

// sourceMoves has inference add a field that no resource cares for, and polls once Estuary has rebuilt the task.
func (b binaries) sourceMoves(ctx context.Context) ([]row, error) {
	w := warehouse{1000, 100}
	last := w.bindings - 1
	p, err := b.costs(ctx, w.workload().rule().overrides(overridesBeside), func(r *rig, n int) error {
		if err := r.sandbox.Infer(sourceOf(last-n), w.inferred(last-n, "nickname")); err != nil {
			return err
		}
		r.sandbox.Settle()
		return r.poll()
	})
	if err != nil {
		return nil, err
	}
	read := func(u usage) string { return fmt.Sprintf("%d specs, %.1f MB", len(u.bodies), float64(u.bytes)/1e6) }
	passes := func(u usage) string { return fmt.Sprint(u.passes, " passes") }
	return []row{
		p.row(fmt.Sprintf("one source of %s changes: only it is read", w), read, slices.Equal(p.today.bodies, []string{sourceOf(last)})),
		p.row(fmt.Sprintf("none of %d overrides on other sources wakes", overridesBeside), passes, p.today.passes == 1),
		p.cpuRow("that change", 10, usage.seconds),
	}, nil
}

func (u usage) seconds() float64 { return u.cpu }

// edit has the first FieldSelection of a workload exclude another field, and waits until that is in effect.
func edit(r *rig, n int) error {
	const name = "fieldselection/table-000"
	patch := fmt.Sprintf(`--patch={"spec":{"exclude":["debug_info","attribute_%04d"]}}`, n)
	if _, err := r.Kubectl("", "patch", name, "--type=merge", patch); err != nil {
		return err
	}
	_, err := r.Kubectl("", "wait", name, "--for=condition=Ready", "--for=condition=Effective", "--timeout=10m")
	return err
}

func (b binaries) oneEdit(ctx context.Context) ([]row, error) {
	w := warehouse{1000, 100}
	p, err := b.costs(ctx, w.workload().exclusions(w.bindings), edit)
	if err != nil {
		return nil, err
	}
	return []row{p.cpuRow(fmt.Sprintf("one edit among a resource for each of %s", w), 3, usage.seconds)}, nil
}

// requests compares one edit beside a rule on two warehouses.
func (b binaries) requests(ctx context.Context) ([]row, error) {
	small, large := warehouse{1000, 100}, warehouse{3000, 100}
	few, err := b.costs(ctx, small.workload().exclusions(1).rule(), edit)
	if err != nil {
		return nil, err
	}
	many, err := b.costs(ctx, large.workload().exclusions(1).rule(), edit)
	if err != nil {
		return nil, err
	}
	show := func(u usage) string { return fmt.Sprintf("%d requests, %.2f s of CPU", u.requests, u.cpu) }
	growth := large.bindings / small.bindings
	return []row{
		few.cpuRow(fmt.Sprintf("one edit beside a rule on %s", small), 3, usage.seconds),
		few.row("the requests of that edit", show, true).unjudged(),
		many.row(fmt.Sprintf("on %s: at most %dx as many", large, growth), show, many.today.requests <= growth*few.today.requests),
	}, nil
}
