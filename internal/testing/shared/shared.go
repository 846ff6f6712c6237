// Package shared finds the reference files that are Estuary's work, and so are kept beside a checkout and not in it.
package shared

import (
	"os"
	"path/filepath"

	"github.com/onsi/ginkgo/v2"

	"tidegate.dev/tidegate/internal/testing/testenv"
)

// Path returns the path of a file in ../shared. It skips the spec only if the whole folder is absent.
func Path(name string) string {
	folder := filepath.Join(testenv.Root(), "..", "shared")
	if _, err := os.Stat(folder); os.IsNotExist(err) {
		ginkgo.Skip("there is no folder ../shared beside the checkout to read " + name + " from")
	}
	return filepath.Join(folder, name)
}
