package cli

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"tidegate.dev/tidegate/internal/manifest"
	"tidegate.dev/tidegate/internal/rehearsal"
	"tidegate.dev/tidegate/internal/resource"
)

// fileFlags say which manifests to read.
type fileFlags struct {
	paths     []string
	namespace string
}

func (f *fileFlags) addTo(command *cobra.Command) {
	command.Flags().StringArrayVarP(&f.paths, "filename", "f", nil, "manifests at this `PATH`: a file, a folder,\nor - for standard input; can be repeated")
}

func (f *fileFlags) addNamespaceTo(command *cobra.Command) {
	command.Flags().StringVarP(&f.namespace, "namespace", "n", "", "`NAME` of the namespace of resources that\ngive none")
}

// load never returns nil without an error.
func (f *fileFlags) load(command *cobra.Command, paths []string) ([]manifest.Document, error) {
	documents, err := interruptible(command.Context(), func() ([]manifest.Document, error) { return manifest.Load(paths, command.InOrStdin()) })
	if err != nil {
		return nil, err
	}
	files := map[string]string{}
	for _, document := range documents {
		if document.Object.GetNamespace() == "" {
			document.Object.SetNamespace(f.namespace)
		}
		name := resource.Name(document.Object) + " in namespace " + document.Object.GetNamespace()
		if earlier, twice := files[name]; twice {
			return nil, fmt.Errorf("%s: %s is also in %s; remove or rename one", document.File, name, earlier)
		}
		files[name] = document.File
	}
	return append([]manifest.Document{}, documents...), nil
}

// required loads the manifests of a command that is pointless without any. An empty set is most likely a failed command in a pipe.
func (f *fileFlags) required(command *cobra.Command, mayBeEmpty bool) ([]manifest.Document, error) {
	if len(f.paths) == 0 {
		return nil, fmt.Errorf("give the manifests with -f; see %s --help", command.CommandPath())
	}
	documents, err := f.load(command, f.paths)
	if err == nil && len(documents) == 0 && !mayBeEmpty {
		err = fmt.Errorf("found none of tidegate's resources in %s; check the path, and that apiVersion is tidegate.dev/v1alpha1", strings.Join(f.paths, ", "))
	}
	return documents, err
}

// rehearse plays out the manifests, but for Backfills: those are things to do once, and no part of a spec.
func (f *fileFlags) rehearse(command *cobra.Command, source rehearsal.Catalog) (*rehearsal.Result, error) {
	documents, err := f.required(command, false)
	if err != nil {
		return nil, err
	}
	documents = slices.DeleteFunc(documents, func(d manifest.Document) bool {
		isBackfill := resource.ToPlan(d.Object).Backfill != nil
		if isBackfill {
			notify(command, resource.Name(d.Object)+" is passed over, since only the operator runs a Backfill.")
		}
		return isBackfill
	})
	return rehearsal.Run(command.Context(), rehearsal.Input{Catalog: source, Manifests: documents})
}
