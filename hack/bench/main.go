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
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"text/tabwriter"

	"github.com/go-logr/logr"
	ctrl "sigs.k8s.io/controller-runtime"

	"tidegate.dev/tidegate/internal/testing/testenv"
)

// row is one figure, with the goal that it is held to, and the release's figure where that is measured.
type row struct {
	goal, release, figure string
	verdict               verdict
}

type verdict string

// unjudged is the verdict on a figure that has no goal, or whose goal needs the release's.
const unjudged verdict = "-"

func verdictOf(met bool) verdict { return map[bool]verdict{true: "yes", false: "NO"}[met] }

func judged(goal, figure string, met bool) row {
	return row{goal: goal, figure: figure, verdict: verdictOf(met)}
}

func (r row) unjudged() row {
	r.verdict = unjudged
	return r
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

func (b binaries) scenarios() []scenario {
	return []scenario{
		{"size", b.sizes},
		{"batch", b.batch},
		{"source", b.sourceMoves},
		{"edit", b.oneEdit},
		{"requests", b.requests},
		{"plan", b.plan},
		{"fields", b.fields},
		{"busy", b.busyCollection},
		{"audit", audit},
		{"documents", b.documents},
		{"engine", engine},
		{"fleet", onQuickRig(b.fleet)},
		{"burst", onQuickRig(b.burst)},
		{"slow", onQuickRig(b.slowBuilds)},
		{"rejected", onQuickRig(staysRejected)},
		{"blame", onQuickRig(b.oneBadAmongMany)},
	}
}

func run(ctx context.Context) (err error) {
	var (
		b     binaries
		names []string
	)
	for _, s := range b.scenarios() {
		names = append(names, s.name)
	}
	list := flag.String("rows", strings.Join(names, ","), "the scenarios to run")
	flag.StringVar(&b.release, "release", "", "the first release's `binary`, or none to skip it (default: built from commit "+releaseCommit+")")
	flag.Parse()
	chosen := strings.Split(*list, ",")
	if i := slices.IndexFunc(chosen, func(name string) bool { return !slices.Contains(names, name) }); i >= 0 {
		return fmt.Errorf("--rows names %q; choose from %s", chosen[i], strings.Join(names, ", "))
	}
	dir, err := os.MkdirTemp("", "tidegate-release-")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(dir) }()
	switch b.release {
	case "":
		b.release, err = buildRelease(ctx, dir)
	case "none":
		b.release = ""
	default:
		b.release, err = filepath.Abs(b.release)
	}
	if err != nil {
		return err
	}
	if b.today, err = testenv.Binary(); err != nil {
		return err
	}
	return measure(ctx, os.Stdout, slices.DeleteFunc(b.scenarios(), func(s scenario) bool { return !slices.Contains(chosen, s.name) }))
}

// measure goes on past a scenario that fails, so that the others' figures are not lost.
func measure(ctx context.Context, out io.Writer, scenarios []scenario) (failures error) {
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "SCENARIO\tGOAL\tRELEASE\tTODAY\tMET")
	for _, s := range scenarios {
		if ctx.Err() != nil {
			break
		}
		log.Println("measuring", s.name)
		rows, err := s.run(ctx)
		if err != nil {
			rows = append(rows, judged("the scenario runs to its end", "it failed, as told below", false))
			failures = errors.Join(failures, fmt.Errorf("%s: %w", s.name, err))
		}
		for _, r := range rows {
			fmt.Fprintf(table, "%s\t%s\t%s\t%s\t%s\n", s.name, r.goal, r.release, r.figure, r.verdict)
		}
	}
	return errors.Join(table.Flush(), failures, ctx.Err())
}
