// Command bench measures the engine and the operator, and prints each figure beside its goal.
// It fails only if it cannot measure: a goal that is missed is a row of the table.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"log"
	"os"
	"os/signal"
	"slices"
	"strings"
	"syscall"
	"text/tabwriter"

	"github.com/go-logr/logr"
	ctrl "sigs.k8s.io/controller-runtime"
)

// row is one figure, with the goal that it is held to.
type row struct {
	goal, figure string
	met          bool
}

type scenario struct {
	name string
	run  func(context.Context) ([]row, error)
}

func main() {
	log.SetFlags(log.Ltime)
	ctrl.SetLogger(logr.Discard())
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	err := run(ctx)
	if stop(); err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context) error {
	fleets := &fleets{}
	scenarios := []scenario{
		{"engine", engine},
		{"fleet", fleets.small},
		{"large", fleets.large},
		{"burst", onRig(burst)},
		{"slow", onRig(slowBuilds)},
		{"rejected", onRig(staysRejected)},
		{"blame", onRig(oneBadAmongMany)},
	}
	var names []string
	for _, s := range scenarios {
		names = append(names, s.name)
	}
	list := flag.String("rows", strings.Join(names, ","), "the scenarios to run")
	flag.IntVar(&fleets.targets, "targets", 100, "the targets of fleet; large has ten times as many")
	flag.Parse()
	chosen := strings.Split(*list, ",")
	if i := slices.IndexFunc(chosen, func(name string) bool { return !slices.Contains(names, name) }); i >= 0 {
		return fmt.Errorf("--rows names %q; choose from %s", chosen[i], strings.Join(names, ", "))
	}
	if fleets.targets < targetsPerPipeline || fleets.targets%targetsPerPipeline != 0 {
		return fmt.Errorf("--targets is %d; give a multiple of %d", fleets.targets, targetsPerPipeline)
	}
	return measure(ctx, os.Stdout, slices.DeleteFunc(scenarios, func(s scenario) bool { return !slices.Contains(chosen, s.name) }))
}

// measure goes on past a scenario that fails, so that the others' figures are not lost.
func measure(ctx context.Context, out io.Writer, scenarios []scenario) (failures error) {
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "SCENARIO\tGOAL\tFIGURE\tMET")
	for _, s := range scenarios {
		if ctx.Err() != nil {
			break
		}
		log.Println("measuring", s.name)
		rows, err := s.run(ctx)
		if err != nil {
			rows = append(rows, row{goal: "the scenario runs to its end", figure: "it failed, as told below"})
			failures = errors.Join(failures, fmt.Errorf("%s: %w", s.name, err))
		}
		for _, r := range rows {
			fmt.Fprintf(table, "%s\t%s\t%s\t%s\n", s.name, r.goal, r.figure, map[bool]string{true: "yes", false: "NO"}[r.met])
		}
	}
	return errors.Join(table.Flush(), failures, ctx.Err())
}
