package cli

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/api/meta"

	"tidegate.dev/tidegate/api/v1alpha1"
	"tidegate.dev/tidegate/internal/cli/term"
	"tidegate.dev/tidegate/internal/plan"
	"tidegate.dev/tidegate/internal/resource"
)

// urgency orders what status shows.
type urgency int

const (
	broken urgency = iota
	awaiting
	ineffective
	working
	paused
	ready
)

var urgencies = [...]struct {
	style term.Style
	words string
}{
	broken: {term.Red, "failing"}, awaiting: {term.Yellow, "awaiting approval"}, ineffective: {term.Yellow, "not in effect"},
	working: {term.Cyan, "in progress"}, paused: {term.Faint, "paused"}, ready: {term.Green, "ready"},
}

// standing is one object in the output of status.
type standing struct {
	group, name string
	urgency     urgency
	plan.Condition
	// command is what to run next, if that is known.
	command  string
	warnings int
}

func newStatusCommand() *cobra.Command {
	var flags clusterFlags
	command := &cobra.Command{
		Use:     "status",
		Short:   "List resources by target, with what needs attention first",
		Example: "  tidegate status -n analytics\n  tidegate status -A --context production",
		Args:    cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			cluster, err := flags.connect()
			if err != nil {
				return err
			}
			standings, err := flags.standings(command, cluster)
			if err != nil {
				return err
			}
			if len(standings) == 0 {
				notify(command, "There are no tidegate resources in "+cmp.Or(cluster.namespace, "any namespace")+".")
				return nil
			}
			out := term.New(command.OutOrStdout())
			printStandings(out, standings)
			return out.Flush()
		},
	}
	flags.addTo(command, true)
	return command
}

func (f *clusterFlags) standings(command *cobra.Command, cluster *cluster) ([]standing, error) {
	var standings []standing
	var connections v1alpha1.EstuaryConnectionList
	if err := cluster.list(command.Context(), &connections); err != nil {
		return nil, err
	}
	for _, connection := range connections.Items {
		var condition plan.Condition
		if c := meta.FindStatusCondition(connection.Status.Conditions, v1alpha1.ConditionReady); c != nil && c.ObservedGeneration == connection.Generation {
			condition = plan.Condition{Reason: plan.Reason(c.Reason), Message: c.Message}
		}
		standings = append(standings, judge("connections", cluster.nameOf("EstuaryConnection", &connection), condition, plan.Condition{}))
	}
	objects, err := cluster.resources(command.Context())
	for _, object := range objects {
		s := judge(string(resource.TargetType(object))+" "+object.Target(), cluster.nameOf(resource.Kind(object), object),
			resource.Condition(object, v1alpha1.ConditionReady), resource.Condition(object, v1alpha1.ConditionEffective))
		s.warnings = len(object.State().Warnings)
		// A rule can fail on one binding while it waits on another.
		if shown := object.State().Plan; s.urgency <= awaiting && shown != nil && shown.ID != "" && !object.Controls().DryRun {
			s.command = fmt.Sprintf("%s approve %s -n %s%s", command.Root().DisplayName(), resource.Name(object), object.GetNamespace(), f.selection())
		}
		standings = append(standings, s)
	}
	return standings, err
}

// selection repeats the flags that chose the cluster.
func (f *clusterFlags) selection() (flags string) {
	if f.kubeconfig != "" {
		flags += " --kubeconfig " + f.kubeconfig
	}
	if f.context != "" {
		flags += " --context " + f.context
	}
	return flags
}

func judge(group, name string, readiness, effective plan.Condition) standing {
	s := standing{group: group, name: name, Condition: readiness, urgency: paused}
	switch reason := readiness.Reason; {
	case reason == "":
		s.urgency, s.Condition = working, plan.Condition{Reason: "Pending", Message: "The operator has not reported on this generation yet"}
	case reason.Stalled():
		s.urgency = broken
	case reason == plan.AwaitingApproval:
		s.urgency = awaiting
	case effective.Reason == plan.TaskFailing:
		s.urgency, s.Condition = broken, effective
	case reason.Reconciling():
		s.urgency = working
	case reason.True() && effective.Reason != "" && !effective.Reason.True() && !effective.Reason.Unknown():
		s.urgency, s.Condition = ineffective, effective
	case reason.True():
		s.urgency, s.Message = ready, ""
	}
	return s
}

func printStandings(out *term.Printer, standings []standing) {
	slices.SortFunc(standings, func(a, b standing) int { return cmp.Or(cmp.Compare(a.urgency, b.urgency), cmp.Compare(a.name, b.name)) })
	const widestAligned = 50
	groups, counts, width := map[string][]standing{}, map[urgency]int{}, 0
	for _, s := range standings {
		groups[s.group], width = append(groups[s.group], s), min(max(width, len(s.name)), widestAligned)
		counts[s.urgency]++
	}
	for _, group := range slices.SortedFunc(maps.Values(groups), func(a, b []standing) int {
		return cmp.Or(cmp.Compare(a[0].urgency, b[0].urgency), cmp.Compare(a[0].group, b[0].group))
	}) {
		out.Gap()
		out.Line(term.Bold.Of(group[0].group))
		for _, s := range group {
			s.print(out, width)
		}
	}
	var summary []term.Span
	for _, u := range slices.Sorted(maps.Keys(counts)) {
		summary = append(summary, urgencies[u].style.Of(term.Number(counts[u])+" "+urgencies[u].words), term.Plain.Of(", "))
	}
	summary[len(summary)-1].Text = "."
	out.Gap()
	out.Prose(summary...)
}

func (s standing) print(out *term.Printer, width int) {
	line := []term.Span{term.Plain.Of(fmt.Sprintf("  %-*s  ", width, s.name)), urgencies[s.urgency].style.Of(string(s.Reason))}
	if s.warnings > 0 {
		line = append(line, term.Faint.Of(", "+term.Count(s.warnings, "warning")))
	}
	out.Line(line...)
	if s.Message != "" {
		out.Paragraph(term.Plain.Of("    "), term.Plain.Of(s.Message))
	}
	if s.command != "" {
		out.Line(term.Plain.Of("      "), term.Cyan.Of(s.command))
	}
}
