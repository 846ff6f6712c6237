package main

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
)

// writeInput writes a catalog and manifests into a directory, and returns the flags that name them.
func writeInput(dir string, w warehouse, manifests *workload) ([]string, error) {
	catalog, err := w.writeFiles(dir)
	if err != nil {
		return nil, err
	}
	path := filepath.Join(dir, "resources.yaml")
	return []string{"--catalog", catalog, "-f", path}, os.WriteFile(path, []byte(manifests.yaml()), 0o600)
}

// commandCPU is the least CPU time, in seconds, of some runs of a command on a warehouse's files and some manifests.
func commandCPU(ctx context.Context, w warehouse, manifests *workload, runs int, binary string, args ...string) (float64, error) {
	dir, err := os.MkdirTemp("", "tidegate-bench-")
	if err != nil {
		return 0, err
	}
	defer func() { _ = os.RemoveAll(dir) }()
	files, err := writeInput(dir, w, manifests)
	if err != nil {
		return 0, err
	}
	var seconds []float64
	for range runs {
		var problems bytes.Buffer
		command := exec.CommandContext(ctx, binary, slices.Concat(args, files)...)
		command.Stderr = &problems
		if err := command.Run(); err != nil {
			return 0, fmt.Errorf("tidegate %s: %w: %s", args[0], err, &problems)
		}
		seconds = append(seconds, (command.ProcessState.UserTime() + command.ProcessState.SystemTime()).Seconds())
	}
	return slices.Min(seconds), nil
}

// runsOf is how often a binary's command is run. The release's take too long to repeat.
func (b binaries) runsOf(binary string) int {
	if binary == b.release {
		return 1
	}
	return 3
}

// growth is the CPU time of a small job and of a large one.
type growth struct{ small, large float64 }

func (g growth) String() string {
	return fmt.Sprintf("%.1fx (%.2f s against %.2f s)", g.large/g.small, g.large, g.small)
}

func (b binaries) plan(ctx context.Context) ([]row, error) {
	const few, many, fields, most = 100, 1000, 100, 12
	p, err := both(b, func(binary string) (g growth, err error) {
		if g.small, err = commandCPU(ctx, warehouse{few, fields}, newWorkload().overrides(few), 3, binary, "plan"); err == nil {
			g.large, err = commandCPU(ctx, warehouse{many, fields}, newWorkload().overrides(many), b.runsOf(binary), binary, "plan")
		}
		return g, err
	})
	if err != nil {
		return nil, err
	}
	goal := fmt.Sprintf("plan of %d overrides: at most %dx the CPU of %d", many, most, few)
	return []row{p.row(goal, growth.String, p.today.large <= most*p.today.small)}, nil
}

// fields lists the fields of one binding, as they would be under a rule.
func (b binaries) fields(ctx context.Context) ([]row, error) {
	w := warehouse{1000, 1000}
	p, err := both(b, func(binary string) (float64, error) {
		return commandCPU(ctx, w, newWorkload().rule(), b.runsOf(binary), binary, "fields", warehouseTask, "--source", sourceOf(0))
	})
	if err != nil {
		return nil, err
	}
	show := func(seconds float64) string { return fmt.Sprintf("%.2f s of CPU", seconds) }
	return []row{p.row(fmt.Sprintf("fields for one binding of %s, under a rule", w), show, true).unjudged()}, nil
}
