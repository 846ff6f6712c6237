package connector

import (
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
)

func TestConnector(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "Connector")
}

// named is the connector of that name, or the unknown one for "".
func named(name string) *Connector {
	GinkgoHelper()
	c, known := Lookup("ghcr.io/estuary/materialize-" + name + ":v1")
	Expect(known).To(Equal(name != ""))
	return c
}
