package controllers

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"tidegate.dev/tidegate/api/v1alpha1"
	"tidegate.dev/tidegate/internal/estuary"
	"tidegate.dev/tidegate/internal/plan/finding"
	"tidegate.dev/tidegate/internal/publisher"
	"tidegate.dev/tidegate/internal/resource"
	"tidegate.dev/tidegate/internal/source"
)

const (
	defaultInterval = time.Minute
	leastInterval   = time.Second
	defaultTokenKey = "token"
)

var errNoSecret = errors.New("create it, with a refresh token or an API key from Estuary")

// ConnectionReconciler checks a credential, and polls the ids of all that its targets watch.
type ConnectionReconciler struct {
	Options
	connections *connections
	watches     *Watches
	specs       *source.Cache
}

// Reconcile runs once an interval, and whenever the connection or its Secret changes.
func (r *ConnectionReconciler) Reconcile(ctx context.Context, request ctrl.Request) (ctrl.Result, error) {
	key := request.NamespacedName
	var object v1alpha1.EstuaryConnection
	if err := r.Client.Get(ctx, key, &object); apierrors.IsNotFound(err) {
		r.connections.delete(key)
		r.watches.wakeAll(key)
		return ctrl.Result{}, nil
	} else if err != nil {
		return ctrl.Result{}, err
	}

	before := r.connections.load(key)
	after, api := r.check(ctx, &object, *cmp.Or(before, &connection{}))
	if ctx.Err() != nil {
		return ctrl.Result{}, ctx.Err()
	}
	r.connections.store(key, &after)
	if !after.sameForTargets(before) {
		r.watches.wakeAll(key)
	}
	if err := r.report(ctx, &object, after.ready, api); err != nil {
		return ctrl.Result{}, client.IgnoreNotFound(err)
	}
	if after.ready.Reason.Reconciling() {
		return ctrl.Result{RequeueAfter: doubling(after.failures, time.Second, after.interval)}, nil
	}
	return ctrl.Result{RequeueAfter: after.interval}, nil
}

func (r *ConnectionReconciler) check(ctx context.Context, object *v1alpha1.EstuaryConnection, c connection) (connection, estuary.API) {
	interval, err := time.ParseDuration(object.Spec.Interval)
	if err != nil {
		interval = defaultInterval
	}
	c.prefixes, c.interval = object.Spec.Prefixes, max(interval, leastInterval)

	api := estuary.API(object.Status.API)
	if err = r.open(ctx, object, &c); err == nil {
		api, err = r.poll(ctx, object, c.session)
	}
	if err == nil {
		c.ready, c.opened, c.gone, c.failures = finding.Condition{Reason: finding.Connected, Message: "The token works"}, true, false, 0
		return c, api
	}
	reason := connectionReason(err)
	c.gone, c.failures = reason.Stalled() && reason != finding.APIUnavailable, c.failures+1
	// A passing fault leaves an open session open, and its message as it first was.
	c.opened = c.opened && reason == finding.Retrying
	if reason != finding.Retrying || c.ready.Reason != finding.Retrying {
		c.ready = finding.Condition{Reason: reason, Message: err.Error()}
	}
	return c, estuary.API(object.Status.API)
}

// open gives the connection a session for the token that its Secret holds now.
func (r *ConnectionReconciler) open(ctx context.Context, object *v1alpha1.EstuaryConnection, c *connection) error {
	ref := object.Spec.SecretRef
	var secret corev1.Secret
	if err := r.Secrets.Get(ctx, client.ObjectKey{Namespace: object.Namespace, Name: ref.Name}, &secret); apierrors.IsNotFound(err) {
		return fmt.Errorf("namespace %s has no Secret %s: %w", object.Namespace, ref.Name, errNoSecret)
	} else if err != nil {
		return fmt.Errorf("reading Secret %s: %w", ref.Name, err)
	}
	token, found := secret.Data[cmp.Or(ref.Key, defaultTokenKey)]
	if !found {
		return fmt.Errorf("there is no key %q in Secret %s: set secretRef.key, or %w", cmp.Or(ref.Key, defaultTokenKey), ref.Name, errNoSecret)
	}
	identity := sha256.Sum256(append([]byte(object.UID), token...))
	if c.session != nil && c.session.identity == identity {
		return nil
	}
	c.session, c.opened = nil, false
	estuaryClient, err := estuary.New(r.Estuary, string(token))
	if err != nil {
		return fmt.Errorf("in Secret %s, %w", ref.Name, err)
	}
	c.session = &session{Live: source.NewLive(estuaryClient, r.specs), publisher: publisher.New(estuaryClient, string(object.UID)), identity: identity}
	c.session.mayHaveDrafts.Store(true)
	return nil
}

// poll is one request at rest: for the ids of all watched specs or, if there are none, for the grants.
func (r *ConnectionReconciler) poll(ctx context.Context, object *v1alpha1.EstuaryConnection, s *session) (estuary.API, error) {
	api, err := s.Client.Probe(ctx)
	if err != nil {
		return "", err
	}
	key := client.ObjectKeyFromObject(object)
	names := r.watches.namesUnder(key)
	if len(names) == 0 || object.Annotations[v1alpha1.ReconcileAtAnnotation] != object.Status.LastHandledReconcileAt {
		s.ForgetGrants()
	}
	stamps, err := s.Stamps(ctx, names)
	if err != nil {
		return "", err
	}
	r.watches.wakeMoved(key, stamps)

	// Only the leader makes drafts under this connection's UID, so their age does not matter, however wrong the clocks are.
	if s.mayHaveDrafts.Swap(false) {
		if left, err := s.publisher.Sweep(ctx, r.Clock.Now().AddDate(1, 0, 0)); err != nil || left > 0 {
			s.mayHaveDrafts.Store(true)
		}
	}
	return api, nil
}

func connectionReason(err error) finding.Reason {
	for cause, reason := range map[error]finding.Reason{
		errNoSecret:                 finding.SecretNotFound,
		estuary.ErrInvalidToken:     finding.InvalidToken,
		estuary.ErrAccessToken:      finding.AccessTokenPasted,
		estuary.ErrSingleUseToken:   finding.SingleUseToken,
		estuary.ErrTokenRevoked:     finding.TokenRevoked,
		estuary.ErrNoPublicationAPI: finding.APIUnavailable,
	} {
		if errors.Is(err, cause) {
			return reason
		}
	}
	return finding.Retrying
}

func (r *ConnectionReconciler) report(ctx context.Context, object *v1alpha1.EstuaryConnection, ready finding.Condition, api estuary.API) error {
	before := object.Status.DeepCopy()
	resource.SetReady(&object.Status.ObservedStatus, object.Generation, ready, r.Clock.Now())
	object.Status.API, object.Status.LastHandledReconcileAt = string(api), object.Annotations[v1alpha1.ReconcileAtAnnotation]
	if equality.Semantic.DeepEqual(before, &object.Status) {
		return nil
	}
	if err := r.Client.Status().Update(ctx, object); err != nil {
		return err
	}
	if was := meta.FindStatusCondition(before.Conditions, v1alpha1.ConditionReady); was == nil || was.Reason != string(ready.Reason) {
		r.announce(object, ready)
	}
	return nil
}
