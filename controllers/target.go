package controllers

import (
	"context"

	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"tidegate.dev/tidegate/api/v1alpha1"
	"tidegate.dev/tidegate/internal/catalog"
	"tidegate.dev/tidegate/internal/resource"
)

// Target is the unit of work: one catalog name under one connection.
type Target struct {
	Connection types.NamespacedName
	Type       catalog.Type
	Name       string
}

// TargetOf returns the target of a resource.
func TargetOf(r v1alpha1.Resource) Target {
	return Target{
		Connection: types.NamespacedName{Namespace: r.GetNamespace(), Name: r.Controls().Connection()},
		Type:       resource.TargetType(r),
		Name:       r.Target(),
	}
}

// listResources returns objects that share memory with the cache. Copy one before changing it.
func listResources(ctx context.Context, reader client.Reader, options ...client.ListOption) ([]v1alpha1.Resource, error) {
	var resources []v1alpha1.Resource
	for _, kind := range v1alpha1.Kinds() {
		if err := reader.List(ctx, kind.List, append(options, client.UnsafeDisableDeepCopy)...); err != nil {
			return nil, err
		}
		if err := meta.EachListItem(kind.List, func(item runtime.Object) error {
			resources = append(resources, item.(v1alpha1.Resource))
			return nil
		}); err != nil {
			return nil, err
		}
	}
	return resources, nil
}

// resourcesOn lists the resources of every namespace that target a catalog name, oldest first.
func resourcesOn(ctx context.Context, reader client.Reader, name string) ([]v1alpha1.Resource, error) {
	resources, err := listResources(ctx, reader, client.MatchingFields{TargetIndex: name})
	resource.SortOldestFirst(resources)
	return resources, err
}
