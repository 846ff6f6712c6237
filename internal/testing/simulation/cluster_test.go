package simulation

import (
	"context"
	"maps"
	"reflect"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"tidegate.dev/tidegate/api/v1alpha1"
)

// nameOf is unique within a run, whose objects never share a name across namespaces.
func nameOf(object client.Object) string {
	return reflect.TypeOf(object).Elem().Name() + "/" + object.GetName()
}

func clone[T client.Object](object T) T { return object.DeepCopyObject().(T) }

// objects are keyed by nameOf. They are replaced, never changed.
type objects map[string]client.Object

func (o objects) sorted() []client.Object {
	var sorted []client.Object
	for _, name := range slices.Sorted(maps.Keys(o)) {
		sorted = append(sorted, o[name])
	}
	return sorted
}

func (o objects) resources() []v1alpha1.Resource {
	var resources []v1alpha1.Resource
	for _, object := range o.sorted() {
		if resource, ok := object.(v1alpha1.Resource); ok {
			resources = append(resources, resource)
		}
	}
	return resources
}

// cluster is a run's part of the real API server. Every write goes there, and reads come from what writes returned.
type cluster struct {
	client  client.Client
	objects objects
	changed func(object client.Object, gone bool)

	// Sockets and their timers must stay out of the bubble, so calls go through a goroutine that was started outside.
	calls   chan func() error
	results chan error
}

func openCluster(c client.Client) *cluster {
	opened := &cluster{client: c, objects: objects{}, calls: make(chan func() error), results: make(chan error)}
	go func() {
		for call := range opened.calls {
			opened.results <- call()
		}
	}()
	return opened
}

func (c *cluster) close() { close(c.calls) }

// write makes a call that leaves the stored state in object.
func (c *cluster) write(object client.Object, call func(context.Context) error) error {
	c.calls <- func() error { return call(context.Background()) }
	if err := <-c.results; err != nil {
		return err
	}
	// The older resource wins a conflict, so age has to follow the simulated clock.
	object.SetCreationTimestamp(metav1.Now().Rfc3339Copy())
	if before := c.objects[nameOf(object)]; before != nil {
		object.SetCreationTimestamp(before.GetCreationTimestamp())
	}
	object.SetManagedFields(nil)
	stored, gone := clone(object), object.GetDeletionTimestamp() != nil && len(object.GetFinalizers()) == 0
	if c.objects[nameOf(stored)] = stored; gone {
		delete(c.objects, nameOf(stored))
	}
	c.changed(stored, gone)
	return nil
}

func (c *cluster) create(object client.Object) error {
	return c.write(object, func(ctx context.Context) error { return c.client.Create(ctx, object) })
}

func (c *cluster) update(object client.Object) error {
	return c.write(object, func(ctx context.Context) error { return c.client.Update(ctx, object) })
}

func (c *cluster) delete(object client.Object) error {
	object = clone(object)
	object.SetDeletionTimestamp(new(metav1.Now()))
	return c.write(object, c.deletion(object))
}

func (c *cluster) deletion(object client.Object) func(context.Context) error {
	return func(ctx context.Context) error {
		if err := c.client.Delete(ctx, object); err != nil || len(object.GetFinalizers()) == 0 {
			return err
		}
		return c.client.Get(ctx, client.ObjectKeyFromObject(object), object)
	}
}
