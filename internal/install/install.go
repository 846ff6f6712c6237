// Package install prints the manifests that install tidegate, from the binary alone.
package install

// The CRDs and the operator's role are generated first: go generate visits packages in order of their paths.
//go:generate go run ../../hack/genconfig -config ../../config

import (
	"bytes"
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode"

	appsv1 "k8s.io/api/apps/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/validation"
	"sigs.k8s.io/yaml"
)

// operator is the name of the Deployment, its role and that role's binding.
const operator = "tidegate"

// Options say how the manifests differ from config/default.
type Options struct {
	// Image replaces the default image, which is a local name.
	Image string
	// CRDs includes the CustomResourceDefinitions, which the operator needs unless something else applies them.
	CRDs bool
	// Namespaces confines the operator. Each gets a Role in place of the ClusterRole.
	Namespaces []string
}

// Manifests writes a YAML stream for kubectl apply. On bad options it writes nothing.
func Manifests(w io.Writer, o Options) error {
	if err := o.validate(); err != nil {
		return err
	}
	o.Namespaces = slices.Compact(slices.Sorted(slices.Values(o.Namespaces)))
	sources, err := load("default")
	if err != nil {
		return err
	}
	var objects []*unstructured.Unstructured
	for _, source := range sources {
		customized, err := o.customize(source)
		if err != nil {
			return err
		}
		objects = append(objects, customized...)
	}
	return writeStream(w, objects)
}

func writeStream(w io.Writer, objects []*unstructured.Unstructured) error {
	var stream bytes.Buffer
	for _, object := range objects {
		text, err := yaml.Marshal(object)
		if err != nil {
			return err
		}
		fmt.Fprintf(&stream, "---\n%s", text)
	}
	_, err := stream.WriteTo(w)
	return err
}

func (o Options) validate() error {
	// The API server takes any image, and the mistake would show only when the pod fails to start.
	if strings.ContainsFunc(o.Image, func(r rune) bool { return r == ' ' || r > unicode.MaxASCII || !unicode.IsPrint(r) }) {
		return fmt.Errorf("image %+q has a space or a character that no reference has: give one such as registry.example.com/tidegate:v1", o.Image)
	}
	for _, namespace := range o.Namespaces {
		if problems := validation.IsDNS1123Label(namespace); len(problems) > 0 {
			return fmt.Errorf("%q is not a namespace's name: %s", namespace, problems[0])
		}
	}
	return nil
}

// customize returns the objects that stand for one of config/default.
func (o Options) customize(object *unstructured.Unstructured) ([]*unstructured.Unstructured, error) {
	switch object.GetKind() {
	case "CustomResourceDefinition":
		if !o.CRDs {
			return nil, nil
		}
	case "ClusterRole", "ClusterRoleBinding":
		if object.GetName() == operator && len(o.Namespaces) > 0 {
			return confine(object, o.Namespaces)
		}
	case "Deployment":
		if err := o.configure(object); err != nil {
			return nil, err
		}
	}
	return []*unstructured.Unstructured{object}, nil
}

// confine turns a ClusterRole, or its binding, into a Role or its binding in each namespace.
func confine(object *unstructured.Unstructured, namespaces []string) ([]*unstructured.Unstructured, error) {
	object.SetKind(strings.TrimPrefix(object.GetKind(), "Cluster"))
	if object.GetKind() == "RoleBinding" {
		if err := unstructured.SetNestedField(object.Object, "Role", "roleRef", "kind"); err != nil {
			return nil, err
		}
	}
	confined := make([]*unstructured.Unstructured, len(namespaces))
	for i, namespace := range namespaces {
		confined[i] = object.DeepCopy()
		confined[i].SetNamespace(namespace)
	}
	return confined, nil
}

// configure edits the operator's container. The Deployment itself stays untyped, or it would gain an empty status.
func (o Options) configure(deployment *unstructured.Unstructured) error {
	var typed appsv1.Deployment
	if err := runtime.DefaultUnstructuredConverter.FromUnstructured(deployment.Object, &typed); err != nil {
		return err
	}
	container := &typed.Spec.Template.Spec.Containers[0]
	container.Image = cmp.Or(o.Image, container.Image)
	if len(o.Namespaces) > 0 {
		container.Args = append(container.Args, "--namespaces="+strings.Join(o.Namespaces, ","))
	}
	pod, err := runtime.DefaultUnstructuredConverter.ToUnstructured(&typed.Spec.Template.Spec)
	if err != nil {
		return err
	}
	return unstructured.SetNestedMap(deployment.Object, pod, "spec", "template", "spec")
}
