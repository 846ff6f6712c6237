package catalog_test

import (
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"tidegate.dev/tidegate/internal/catalog"
)

func TestCatalog(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "Catalog")
}

func materialization(model string) *catalog.Materialization {
	GinkgoHelper()
	m, err := catalog.ParseMaterialization(&catalog.Spec{Name: "acmeCo/warehouse", Model: []byte(model)})
	Expect(err).NotTo(HaveOccurred())
	return m
}

func collection(model string) *catalog.Collection {
	GinkgoHelper()
	c, err := catalog.ParseCollection("acmeCo/orders", []byte(model))
	Expect(err).NotTo(HaveOccurred())
	return c
}

func edit(slot catalog.Slot, name string, value catalog.Value) catalog.Edit {
	return catalog.Edit{Address: catalog.Address{Slot: slot, Name: name}, Value: value}
}
