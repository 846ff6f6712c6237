// Package operator wires the controllers into a manager.
package operator

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"
	"runtime/debug"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/rest"
	"k8s.io/utils/clock"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/healthz"
	"sigs.k8s.io/controller-runtime/pkg/metrics"
	metricsserver "sigs.k8s.io/controller-runtime/pkg/metrics/server"

	"tidegate.dev/tidegate/api/v1alpha1"
	"tidegate.dev/tidegate/controllers"
	"tidegate.dev/tidegate/internal/estuary"
)

const name = "tidegate"

// gcPercent is low because the operator mostly waits, and its memory is reserved for as long as it runs.
const gcPercent = 40

// Settings are the flags of tidegate run.
type Settings struct {
	Estuary estuary.Config
	// Namespaces confines the operator. Empty means all.
	Namespaces              []string
	LeaderElect             bool
	LeaderElectionNamespace string
	MetricsAddress          string
	ProbeAddress            string
	Concurrency             int
	BatchWindow             time.Duration
}

// Run runs the operator until ctx ends.
func Run(ctx context.Context, cluster *rest.Config, s Settings) error {
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(gcPercent)
	}
	scheme := runtime.NewScheme()
	if err := (&runtime.SchemeBuilder{corev1.AddToScheme, v1alpha1.AddToScheme}).AddToScheme(scheme); err != nil {
		return err
	}
	// The API server's own priority and fairness limits us better than a client can.
	cluster = rest.CopyConfig(cluster)
	cluster.QPS = -1
	cluster.Wrap(func(next http.RoundTripper) http.RoundTripper { return shallowTransport{next} })
	mgr, err := ctrl.NewManager(cluster, ctrl.Options{
		Scheme:                        scheme,
		Cache:                         cacheOptions(s.Namespaces),
		Metrics:                       metricsserver.Options{BindAddress: s.MetricsAddress},
		HealthProbeBindAddress:        s.ProbeAddress,
		LeaderElection:                s.LeaderElect,
		LeaderElectionID:              name,
		LeaderElectionNamespace:       s.LeaderElectionNamespace,
		LeaderElectionReleaseOnCancel: true,
	})
	if err != nil {
		return fmt.Errorf("starting the operator: %w", err)
	}
	operator := controllers.New(controllers.Options{
		Client:      mgr.GetClient(),
		Secrets:     mgr.GetAPIReader(),
		Recorder:    mgr.GetEventRecorder(name),
		Clock:       clock.RealClock{},
		Estuary:     s.Estuary,
		BatchWindow: s.BatchWindow,
	})
	operator.RegisterMetrics(metrics.Registry)
	if err := operator.SetupWithManager(ctx, mgr, s.Concurrency); err != nil {
		return err
	}
	if err := mgr.AddHealthzCheck("ping", healthz.Ping); err != nil {
		return err
	}
	if err := mgr.AddReadyzCheck("cache", synced(mgr.GetCache())); err != nil {
		return err
	}
	return mgr.Start(ctx)
}

// synced fails while resources cannot be listed, so that a rollout with a wrong role does not replace a pod that works.
func synced(informers cache.Cache) healthz.Checker {
	return func(request *http.Request) error {
		ctx, cancel := context.WithTimeout(request.Context(), 500*time.Millisecond)
		defer cancel()
		if !informers.WaitForCacheSync(ctx) {
			return errors.New("the resources have not been listed yet")
		}
		return nil
	}
}

func cacheOptions(namespaces []string) cache.Options {
	options := cache.Options{DefaultTransform: slim}
	for _, namespace := range namespaces {
		if options.DefaultNamespaces == nil {
			options.DefaultNamespaces = map[string]cache.Config{}
		}
		options.DefaultNamespaces[namespace] = cache.Config{}
	}
	return options
}

// slim keeps out of the cache what is never read. A Secret's annotations can hold a copy of its contents, as kubectl's does.
func slim(cached any) (any, error) {
	object, ok := cached.(metav1.Object)
	if !ok {
		return cached, nil
	}
	var ours map[string]string
	for _, key := range []string{v1alpha1.ApproveAnnotation, v1alpha1.ReconcileAtAnnotation} {
		if value, found := object.GetAnnotations()[key]; found {
			if ours == nil {
				ours = map[string]string{}
			}
			ours[key] = value
		}
	}
	object.SetAnnotations(ours)
	object.SetLabels(nil)
	object.SetManagedFields(nil)
	return cached, nil
}
