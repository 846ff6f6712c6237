package main

import (
	"context"
	"fmt"
	"log"

	"tidegate.dev/tidegate/internal/estuary"
	"tidegate.dev/tidegate/internal/testing/sandbox"
)

// footprint is what a rule and some overrides take on one warehouse.
type footprint struct {
	// refetched counts the answers that were too long, if the operator never got past them.
	refetched int
	peakMiB   float64
	usage
}

// sizes runs a rule, and then overrides beside it, on warehouses whose built specs are at or past what can be read.
func (b binaries) sizes(ctx context.Context) (rows []row, _ error) {
	const mostMiB = 256
	for _, size := range []struct {
		warehouse
		maxAnswer int
	}{
		{warehouse{375, 1000}, 0},
		{warehouse{400, 1000}, 0},
		{warehouse{1000, 1000}, sandbox.HostedMaxAnswer},
		{warehouse{5000, 100}, sandbox.HostedMaxAnswer},
	} {
		// The release has shown by now that it gets no further.
		if size.maxAnswer > 0 {
			b.release = ""
		}
		options := quickBuilds
		options.MaxAnswer = size.maxAnswer
		p, err := both(b, func(binary string) (footprint, error) {
			return onRig(ctx, options, func(r *rig) (footprint, error) { return r.footprint(ctx, binary, size.warehouse) })
		})
		if err != nil {
			return rows, fmt.Errorf("%s: %w", size.warehouse, err)
		}
		rows = append(rows,
			p.row(fmt.Sprintf("a rule on %s is Ready", size.warehouse), footprint.outcome, p.today.refetched == 0),
			p.row(fmt.Sprintf("with %d overrides beside it: peak RSS at most %d MiB", overridesBeside, mostMiB),
				footprint.memory, p.today.refetched == 0 && p.today.peakMiB <= mostMiB))
	}
	return rows, nil
}

const overridesBeside = 24

func (r *rig) footprint(ctx context.Context, binary string, w warehouse) (f footprint, err error) {
	// hopeless is more downloads of an answer that is too long than it takes to tell that from a fault.
	const hopeless = 6
	if err := r.create(w.workload().rule()); err != nil {
		return f, err
	}
	if err := r.start(binary); err != nil {
		return f, err
	}
	if err := r.await(ctx, "the rule to be Ready", func() bool { return r.count("Published") == 1 || r.oversized() >= hopeless }); err != nil {
		return f, err
	}
	if r.count("Published") == 0 {
		return footprint{refetched: r.oversized()}, nil
	}
	if f.usage, err = r.used(); err != nil {
		return f, err
	}
	if err := r.apply(newWorkload().overrides(overridesBeside).yaml()); err != nil {
		return f, err
	}
	if err := r.awaitSettled(ctx, 1+overridesBeside); err != nil {
		return f, err
	}
	f.peakMiB, err = r.peakMiB()
	log.Printf("%s: %s, %s", w, f.outcome(), f.memory())
	return f, err
}

func (r *rig) oversized() (count int) {
	for _, e := range r.exchanges() {
		if e.bytes > estuary.MaxAnswerBytes {
			count++
		}
	}
	return count
}

func (f footprint) outcome() string {
	if f.refetched > 0 {
		return fmt.Sprintf("not Ready after %d answers over 64 MiB", f.refetched)
	}
	return fmt.Sprintf("Ready, %.1f s of CPU, %d requests", f.cpu, f.requests)
}

func (f footprint) memory() string {
	if f.refetched > 0 {
		return ""
	}
	return fmt.Sprintf("%.0f MiB", f.peakMiB)
}
