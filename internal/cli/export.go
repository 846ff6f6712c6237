package cli

import (
	"context"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/util/validation"

	"tidegate.dev/tidegate/api/v1alpha1"
	"tidegate.dev/tidegate/internal/catalog"
	"tidegate.dev/tidegate/internal/cli/planview"
	"tidegate.dev/tidegate/internal/export"
	"tidegate.dev/tidegate/internal/source"
)

func newExportCommand() *cobra.Command {
	var source sourceFlags
	var manifests export.Manifests
	command := &cobra.Command{
		Use:   "export NAME_OR_PREFIX",
		Short: "Print manifests for the customizations that are live",
		Long: `Print manifests for the field selections, column types, read-schema entries,
projections and redactions of a spec, or of all specs under a prefix.

Applying them loses nothing. The only publication that they cause puts a marker
on each read-schema entry that was made by hand.`,
		Example: "  tidegate export acmeCo/ -n analytics > estuary.yaml\n  tidegate export acmeCo/warehouse --catalog flow.yaml",
		Args:    oneArg("a catalog name, or a prefix such as acmeCo/"),
		RunE: func(command *cobra.Command, args []string) error {
			from, err := source.open()
			if err != nil {
				return err
			}
			specs, err := specsAt(command.Context(), from, args[0])
			if err != nil {
				return err
			}
			for _, spec := range specs {
				if err := manifests.Spec(spec); err != nil {
					return err
				}
			}
			return printManifests(command, &manifests, args[0]+" has no customizations to export.")
		},
	}
	source.addTo(command, false)
	addPlacement(command, &manifests)
	return command
}

// specsAt reads the materialization or collection of that name or, if there is none, all those under that prefix.
func specsAt(ctx context.Context, from source.Catalog, name string) ([]*catalog.Spec, error) {
	folder := name[:strings.LastIndex(name, "/")+1]
	if folder == "" {
		name, folder = name+"/", name+"/"
	}
	types, err := from.Names(ctx, folder)
	if err != nil {
		return nil, fmt.Errorf("listing %s: %w", folder, err)
	}
	maps.DeleteFunc(types, func(_ string, t catalog.Type) bool {
		return t != catalog.TypeCollection && t != catalog.TypeMaterialization
	})
	all, names := slices.Sorted(maps.Keys(types)), []string{name}
	if types[name] == "" {
		names = slices.DeleteFunc(slices.Clone(all), func(other string) bool { return !strings.HasPrefix(other, name) })
	}
	if len(names) == 0 {
		hint := ""
		if meant := catalog.Suggest(name, all); meant != "" {
			hint = " (did you mean " + meant + "?)"
		}
		return nil, fmt.Errorf("no materialization or collection has a name that starts with %s%s; check the name", name, hint)
	}
	specs, err := from.Specs(ctx, names)
	return slices.SortedFunc(maps.Values(specs), planview.ByTypeAndName), err
}

func newPinCommand() *cobra.Command {
	var source sourceFlags
	var files fileFlags
	var manifests export.Manifests
	command := &cobra.Command{
		Use:   "pin MATERIALIZATION",
		Short: "Print the overrides that let a dataflow reset publish",
		Long: `A dataflow reset clears a collection's inferred schema, and fails to publish if
a materialization requires a field that only inference knew. Print the
ReadSchemaOverrides that define each such field with the type that it has now.

Pins that are live are printed too, so the output can replace an earlier one.
With -f, fields that other resources define are left to them.`,
		Example: "  tidegate pin acmeCo/warehouse > estuary/pins.yaml\n  tidegate pin acmeCo/warehouse -f estuary/ --catalog flow.yaml",
		Args:    oneArg("the name of a materialization"),
		RunE: func(command *cobra.Command, args []string) error {
			files.namespace = manifests.Namespace
			state, err := observe(command, &source, &files)
			if err != nil {
				return err
			}
			task, err := state.materialization(command.Context(), args[0])
			if err != nil {
				return err
			}
			sources, err := state.sources(command.Context(), task.Bindings)
			if err != nil {
				return err
			}
			var declared []v1alpha1.Resource
			for _, res := range state.after.Resources {
				declared = append(declared, res.Object)
			}
			manifests.Pins(task, sources, declared)
			notify(command, source.caveats()...)
			return printManifests(command, &manifests, "No field that "+args[0]+" requires needs a pin.")
		},
	}
	source.addTo(command, false)
	files.addTo(command)
	addPlacement(command, &manifests)
	return command
}

func addPlacement(command *cobra.Command, manifests *export.Manifests) {
	command.Flags().StringVarP(&manifests.Namespace, "namespace", "n", "", "`NAME` of the namespace to put in them")
	command.Flags().StringVar(&manifests.Connection, "connection", "", "`NAME` of their EstuaryConnection")
	command.PreRunE = func(*cobra.Command, []string) error {
		if name := manifests.Connection; name != "" && validation.IsDNS1123Subdomain(name) != nil {
			return fmt.Errorf("--connection is %q; use lower-case letters, digits, '-' and '.'", name)
		}
		return checkNamespace(manifests.Namespace)
	}
}

func checkNamespace(name string) error {
	if name != "" && validation.IsDNS1123Label(name) != nil {
		return fmt.Errorf("--namespace is %q; use lower-case letters, digits and '-'", name)
	}
	return nil
}

func printManifests(command *cobra.Command, manifests *export.Manifests, ifNone string) error {
	documents := manifests.Documents()
	_, err := io.WriteString(command.OutOrStdout(), strings.Join(documents, "---\n"))
	if notify(command, manifests.Notes...); len(documents)+len(manifests.Notes) == 0 {
		notify(command, ifNone)
	}
	return err
}
