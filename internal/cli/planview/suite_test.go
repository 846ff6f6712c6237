package planview_test

import (
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
)

func TestPlanView(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "PlanView")
}
