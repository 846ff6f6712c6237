// Package v1alpha1 is the tidegate.dev/v1alpha1 API.
//
// Specs hold only strings, booleans, lists and raw JSON, so that whatever the API server stores can be decoded:
// one undecodable object would stop the watch for all the others.
//
// +kubebuilder:object:generate=true
// +groupName=tidegate.dev
package v1alpha1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

// GroupVersion is the group and version of all of tidegate's kinds.
var GroupVersion = schema.GroupVersion{Group: "tidegate.dev", Version: "v1alpha1"}

// AddToScheme registers all kinds.
func AddToScheme(scheme *runtime.Scheme) error {
	scheme.AddKnownTypes(GroupVersion, &EstuaryConnection{}, &EstuaryConnectionList{})
	for _, kind := range KindsWithPolicy() {
		scheme.AddKnownTypes(GroupVersion, kind.Object, kind.List)
	}
	metav1.AddToGroupVersion(scheme, GroupVersion)
	return nil
}

// List is a list of one kind of Resource.
// +kubebuilder:object:generate=false
type List interface {
	metav1.ListInterface
	runtime.Object
}

// Kind pairs an empty Resource with its empty list.
// +kubebuilder:object:generate=false
type Kind struct {
	Object Resource
	List   List
}

// Kinds returns new values of every kind that makes claims on one spec: all but EstuaryConnection and RedactionPolicy.
func Kinds() []Kind {
	return []Kind{
		{&FieldSelection{}, &FieldSelectionList{}},
		{&ColumnTypeOverride{}, &ColumnTypeOverrideList{}},
		{&ReadSchemaOverride{}, &ReadSchemaOverrideList{}},
		{&FieldProjection{}, &FieldProjectionList{}},
		{&FieldRedaction{}, &FieldRedactionList{}},
		{&Backfill{}, &BackfillList{}},
	}
}

// KindsWithPolicy returns new values of every kind of Resource: Kinds, and RedactionPolicy.
func KindsWithPolicy() []Kind {
	return append(Kinds(), Kind{&RedactionPolicy{}, &RedactionPolicyList{}})
}
