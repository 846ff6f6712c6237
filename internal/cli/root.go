// Package cli is tidegate's commands and their output.
package cli

import (
	"context"
	"fmt"
	"os"

	"github.com/spf13/cobra"
)

// Version is set when a release is built.
var Version = "dev"

// Main runs a command line, and returns the exit code.
func Main(ctx context.Context, args []string) int {
	root := &cobra.Command{
		Use:           "tidegate",
		Short:         "Keep an Estuary catalog's field selections, column types and read schemas in Git",
		Version:       Version,
		SilenceUsage:  true,
		SilenceErrors: true,
	}
	root.AddCommand(newRunCommand())
	root.SetArgs(args[1:])
	if err := root.ExecuteContext(ctx); err != nil {
		fmt.Fprintln(os.Stderr, "Error:", err)
		return 1
	}
	return 0
}
