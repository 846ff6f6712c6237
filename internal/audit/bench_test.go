package audit_test

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"tidegate.dev/tidegate/internal/audit"
	"tidegate.dev/tidegate/internal/catalog"
	"tidegate.dev/tidegate/internal/catalog/exposure"
	"tidegate.dev/tidegate/internal/catalog/schema"
	"tidegate.dev/tidegate/internal/catalogfile"
	"tidegate.dev/tidegate/internal/source"
	"tidegate.dev/tidegate/internal/testing/sandbox"
)

const fieldsEach = 1000

// BenchmarkAudit compares an audit of a catalog file with only reading and projecting it.
func BenchmarkAudit(b *testing.B) {
	for _, collections := range []int{100, 1000} {
		b.Run(fmt.Sprint(collections), func(b *testing.B) {
			file := writeCatalog(b, collections)
			b.Run("project", func(b *testing.B) {
				for b.Loop() {
					project(b, file)
				}
			})
			b.Run("audit", func(b *testing.B) {
				for b.Loop() {
					if found := run(b, file).Count(exposure.Clear); found != 2*collections {
						b.Fatalf("found %d values in the clear", found)
					}
				}
			})
		})
	}
}

func writeCatalog(b *testing.B, collections int) string {
	fields := []string{"owner_ssn: string", "contact/Email: string"}
	for len(fields) < fieldsEach {
		fields = append(fields, fmt.Sprintf("field_%04d: string", len(fields)))
	}
	specs := map[string]*catalog.Spec{}
	for i := range collections {
		specs[fmt.Sprintf("acmeCo/table_%04d", i)] = sandbox.Collection("id: integer", fields...)
	}
	specs["acmeCo/warehouse"] = sandbox.Materialization(slices.Sorted(maps.Keys(specs))...)
	for name, spec := range specs {
		spec.Name = name
	}
	file, err := os.Create(filepath.Join(b.TempDir(), "flow.yaml"))
	check(b, err)
	defer file.Close()
	check(b, catalogfile.Write(file, slices.Collect(maps.Values(specs))))
	return file.Name()
}

func project(b *testing.B, file string) {
	specs, err := catalogfile.Load(file)
	check(b, err)
	for _, spec := range specs {
		if spec.Type == catalog.TypeCollection {
			_, err := schema.Project(spec.Model)
			check(b, err)
		}
	}
}

func run(b *testing.B, file string) *audit.Report {
	specs, err := catalogfile.Load(file)
	check(b, err)
	files, err := source.NewFiles(specs)
	check(b, err)
	report, err := audit.Run(b.Context(), files, audit.Request{Prefix: "acmeCo/", Rules: []audit.Rule{
		{Pattern: catalog.NewPathPattern("**/*ssn*", true, nil)},
		{Pattern: catalog.NewPathPattern("**/*email*", true, nil)},
	}})
	check(b, err)
	return report
}

func check(b *testing.B, err error) {
	b.Helper()
	if err != nil {
		b.Fatal(err)
	}
}
