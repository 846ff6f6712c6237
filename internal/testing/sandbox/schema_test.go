package sandbox_test

import (
	"os"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/vektah/gqlparser/v2"
	"github.com/vektah/gqlparser/v2/ast"

	"tidegate.dev/tidegate/internal/testing/shared"
)

// signatures lists every field, argument and enum value of a GraphQL schema, with its type.
func signatures(path string) (all []string) {
	GinkgoHelper()
	text, err := os.ReadFile(path)
	Expect(err).NotTo(HaveOccurred())
	for name, definition := range gqlparser.MustLoadSchema(&ast.Source{Input: string(text)}).Types {
		for _, value := range definition.EnumValues {
			all = append(all, name+"."+value.Name)
		}
		for _, field := range definition.Fields {
			all = append(all, name+"."+field.Name+": "+field.Type.String())
			for _, argument := range field.Arguments {
				all = append(all, name+"."+field.Name+"("+argument.Name+": "+argument.Type.String()+")")
			}
		}
	}
	return all
}

var _ = It("serves nothing that Estuary's schema lacks, or types otherwise", func() {
	estuary := signatures(shared.Path("reference/control-plane.graphql"))
	Expect(signatures("schema.graphql")).To(And(ContainElement("LiveSpec.model: JSON"), HaveEach(BeElementOf(estuary))))
})
