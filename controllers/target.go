package controllers

import (
	"context"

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
	return resource.List(ctx, reader, append(options, client.UnsafeDisableDeepCopy)...)
}

// resourcesOn lists the resources of every namespace that target a catalog name, oldest first.
func resourcesOn(ctx context.Context, reader client.Reader, name string) ([]v1alpha1.Resource, error) {
	resources, err := listResources(ctx, reader, client.MatchingFields{TargetIndex: name})
	resource.SortOldestFirst(resources)
	return resources, err
}
