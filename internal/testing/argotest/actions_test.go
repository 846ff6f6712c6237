package argotest

import (
	"io/fs"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"tidegate.dev/tidegate/api/v1alpha1"
	"tidegate.dev/tidegate/config"
)

func enabled(obj *unstructured.Unstructured) (names []string) {
	GinkgoHelper()
	actions, err := Actions(obj)
	Expect(err).NotTo(HaveOccurred())
	for name, action := range actions {
		if !action.Disabled {
			names = append(names, name)
		}
	}
	return names
}

var _ = Describe("Actions", func() {
	approved := set("metadata.annotations", "{"+v1alpha1.ApproveAnnotation+": abc123}")

	It("are those that each CRD has the members for, and each kind has a health", func() {
		files, err := fs.Glob(config.FS, "crd/tidegate.dev_*.yaml")
		Expect(err).NotTo(HaveOccurred())
		Expect(files).To(HaveLen(7))
		for _, file := range files {
			var crd apiextensionsv1.CustomResourceDefinition
			Expect(read(file, &crd)).To(Succeed())
			members := crd.Spec.Versions[0].Schema.OpenAPIV3Schema.Properties
			want := []string{"reconcile"}
			if _, ok := members["spec"].Properties["suspend"]; ok {
				want = append(want, "suspend")
			}
			if _, ok := members["status"].Properties["plan"]; ok {
				want = append(want, "approve")
			}
			obj := resource(set("kind", crd.Spec.Names.Kind), awaiting, planned)
			Expect(enabled(obj)).To(ConsistOf(want), file)
			health, _, err := Health(obj)
			Expect(health, err).To(Equal(Suspended), file)
		}
	})

	It("approve the plan that the menu names", func() {
		obj := resource(awaiting, planned)
		Expect(Actions(obj)).To(HaveKeyWithValue("approve", Action{DisplayName: "Approve plan abc123"}))
		for _, params := range []map[string]string{nil, {}, {"plan": ""}, {"plan": "abc123"}} {
			Expect(RunAction(obj, "approve", params)).To(Equal(resource(awaiting, planned, approved)))
		}
	})

	It("approve a deletion", func() {
		Expect(RunAction(resource(awaiting, planned, deleted), "approve", nil)).To(Equal(resource(awaiting, planned, deleted, approved)))
	})

	It("do not approve another plan than the one named", func() {
		_, err := RunAction(resource(awaiting, planned), "approve", map[string]string{"plan": "def456"})
		Expect(err).To(MatchError(ContainSubstring("the plan that waits is abc123, not def456")))
	})

	DescribeTable("neither offer nor give an approval", func(edits ...edit) {
		Expect(enabled(resource(edits...))).NotTo(ContainElement("approve"))
		_, err := RunAction(resource(edits...), "approve", nil)
		Expect(err).To(MatchError(ContainSubstring("no plan waits for approval")))
	},
		Entry("with no plan", published),
		Entry("for a dry run", conditions("Ready False DryRun"), planned),
		Entry("for the plan of an older generation", awaiting, planned, edited),
	)

	It("ask for a pass, and keep other annotations", func() {
		obj, err := RunAction(resource(approved), "reconcile", nil)
		Expect(err).NotTo(HaveOccurred())
		Expect(obj.GetAnnotations()).To(HaveKeyWithValue(v1alpha1.ApproveAnnotation, "abc123"))
		Expect(time.Parse(time.RFC3339, obj.GetAnnotations()[v1alpha1.ReconcileAtAnnotation])).To(BeTemporally("~", time.Now(), 10*time.Minute))
	})

	It("suspend, and resume to the manifest as it was", func() {
		Expect(RunAction(resource(), "suspend", nil)).To(Equal(resource(suspended)))
		Expect(enabled(resource(suspended))).To(ConsistOf("reconcile", "resume"))
		Expect(RunAction(resource(suspended), "resume", nil)).To(Equal(resource()))
	})

	DescribeTable("leave the nulls and large numbers of a schema alone", func(action string) {
		const schema = "{enum: [null, 9007199254740993], default: null, properties: {}, required: []}"
		obj := resource(awaiting, planned, set("kind", "ReadSchemaOverride"),
			set("spec", "{collection: acmeCo/orders, schema: "+schema+", fields: [{path: /id, schema: "+schema+"}]}"))
		Expect(evaluate("return obj", obj.Object, nil)).NotTo(HaveKeyWithValue("spec", HaveKeyWithValue("schema", HaveKey("default"))),
			"a script that takes no care loses them")

		after, err := RunAction(obj, action, nil)
		Expect(err).NotTo(HaveOccurred())
		unstructured.RemoveNestedField(after.Object, "spec", "suspend")
		Expect(after.Object["spec"]).To(Equal(obj.Object["spec"]))
	}, Entry(nil, "approve"), Entry(nil, "reconcile"), Entry(nil, "suspend"), Entry(nil, "resume"))
})
