package cli

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"tidegate.dev/tidegate/api/v1alpha1"
	"tidegate.dev/tidegate/internal/catalog"
	"tidegate.dev/tidegate/internal/cli/statusview"
	"tidegate.dev/tidegate/internal/cli/term"
)

type statusFlags struct {
	cluster  clusterFlags
	format   *format
	exitCode bool
}

func newStatusCommand() *cobra.Command {
	var f statusFlags
	command := &cobra.Command{
		Use:   "status [TARGET]",
		Short: "List resources by target, with what needs attention first",
		Long: `List resources by target, with what needs attention first. TARGET is the name of
a collection or a materialization, or a prefix that ends in a slash.

With --exit-code, the exit code is 2 if anything needs a person: a resource,
connection or task is failing, an approval is missing, or a published change
is not in effect.`,
		Example: `  tidegate status -n analytics

  # For a script or a scheduled job
  tidegate status acmeCo/warehouse -A -o json --exit-code`,
		Args: cobra.MaximumNArgs(1),
		RunE: func(command *cobra.Command, args []string) error { return f.run(command, strings.Join(args, "")) },
	}
	f.cluster.addTo(command, true)
	f.format = addFormat(command, "text", "json")
	command.Flags().BoolVar(&f.exitCode, "exit-code", false, "exit with 2 if anything needs a person")
	return command
}

func (f *statusFlags) run(command *cobra.Command, target string) error {
	cluster, err := f.cluster.connect()
	if err != nil {
		return err
	}
	view, err := gatherStatus(command.Context(), cluster, target)
	if err != nil {
		return err
	}
	if len(view.Resources) == 0 {
		notify(command, "There are no tidegate resources in "+cluster.scope()+".")
	}
	if f.format.value == "json" {
		err = writeJSON(command.OutOrStdout(), view)
	} else {
		out := term.New(command.OutOrStdout())
		view.Text(out, cluster.namespace == "", func(r statusview.Resource) string {
			return fmt.Sprintf("%s approve %s/%s -n %s%s",
				command.Root().DisplayName(), r.Kind, r.Name, r.Namespace, f.cluster.selection())
		})
		err = out.Flush()
	}
	if err == nil && f.exitCode && view.NeedsAttention {
		return exitNeedsAttention
	}
	return err
}

func gatherStatus(ctx context.Context, cluster *cluster, target string) (*statusview.Status, error) {
	var connections v1alpha1.EstuaryConnectionList
	if err := cluster.list(ctx, &connections); err != nil {
		return nil, err
	}
	objects, err := cluster.resources(ctx)
	if err != nil {
		return nil, err
	}
	if target == "" {
		return statusview.New(connections.Items, objects), nil
	}

	var targets []string
	var matching []v1alpha1.Resource
	used := map[[2]string]bool{}
	for _, object := range objects {
		targets = append(targets, object.Target())
		if object.Target() == target || strings.HasSuffix(target, "/") && strings.HasPrefix(object.Target(), target) {
			matching = append(matching, object)
			used[[2]string{object.GetNamespace(), object.Controls().Connection()}] = true
		}
	}
	// A misspelt target must not look healthy.
	if len(matching) == 0 {
		advice := "check the name and the namespace, and end a prefix with a slash"
		if meant := catalog.Suggest(target, targets); meant != "" {
			advice = "did you mean " + meant + "?"
		}
		return nil, fmt.Errorf("no resource in %s has the target %s; %s", cluster.scope(), target, advice)
	}
	return statusview.New(slices.DeleteFunc(connections.Items, func(c v1alpha1.EstuaryConnection) bool {
		return !used[[2]string{c.Namespace, c.Name}]
	}), matching), nil
}

func (c *cluster) scope() string { return cmp.Or(c.namespace, "any namespace") }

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
