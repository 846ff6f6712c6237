// Package argotest lets tests hold the shipped Argo CD scripts, alert rules and dashboard against what the operator
// really produces. It is never linked into the tidegate binary.
package argotest

import (
	"encoding/json"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	"tidegate.dev/tidegate/config"
)

// The health statuses that the scripts return.
const (
	Healthy     = "Healthy"
	Progressing = "Progressing"
	Degraded    = "Degraded"
	Suspended   = "Suspended"
)

// Action is an entry of a resource's menu.
type Action struct {
	DisplayName string `json:"displayName"`
	Disabled    bool   `json:"disabled"`
}

type actionScripts struct {
	Discovery   string       `json:"discovery.lua"`
	Definitions []definition `json:"definitions"`
}

type definition struct {
	Name   string `json:"name"`
	Script string `json:"action.lua"`
}

// Health runs the health script of the object's kind. It does so also for an object that is being deleted,
// which Argo CD calls Progressing without asking the script.
func Health(obj *unstructured.Unstructured) (status, message string, err error) {
	script, err := setting("health", obj)
	if err != nil {
		return "", "", err
	}
	var health struct{ Status, Message string }
	err = run(script, obj, &health)
	return health.Status, health.Message, err
}

// Actions returns the object's menu, by action name.
func Actions(obj *unstructured.Unstructured) (map[string]Action, error) {
	scripts, err := actionsOf(obj)
	if err != nil {
		return nil, err
	}
	var actions map[string]Action
	err = run(scripts.Discovery, obj, &actions)
	return actions, err
}

// Patch runs an action and returns the merge patch that Argo CD would send. Like Argo CD, it does not ask whether
// the menu offers the action. Nil params stand for the command line, or for an Argo CD before 3.1.
func (v Version) Patch(obj *unstructured.Unstructured, action string, params map[string]string) ([]byte, error) {
	scripts, err := actionsOf(obj)
	if err != nil {
		return nil, err
	}
	i := slices.IndexFunc(scripts.Definitions, func(d definition) bool { return d.Name == action })
	if i < 0 {
		return nil, fmt.Errorf("%s has no action %q", obj.GetKind(), action)
	}
	edited, err := v.evaluate(scripts.Definitions[i].Script, obj.Object, params)
	if err != nil {
		return nil, err
	}
	members, _ := edited.(map[string]any)
	return client.MergeFrom(obj).Data(&unstructured.Unstructured{Object: members})
}

// run is for the scripts that only read the object, which all versions treat alike.
func run(script string, obj *unstructured.Unstructured, into any) error {
	result, err := Since32.evaluate(script, obj.Object, nil)
	if err != nil {
		return err
	}
	if list, ok := result.([]any); ok && len(list) == 0 {
		return nil
	}
	text, err := json.Marshal(result)
	if err != nil {
		return err
	}
	return json.Unmarshal(text, into)
}

func actionsOf(obj *unstructured.Unstructured) (actionScripts, error) {
	var scripts actionScripts
	text, err := setting("actions", obj)
	if err != nil {
		return scripts, err
	}
	err = yaml.UnmarshalStrict([]byte(text), &scripts)
	return scripts, err
}

// setting looks a kind up in the shipped patch, under the key that Argo CD uses.
func setting(topic string, obj *unstructured.Unstructured) (string, error) {
	var settings corev1.ConfigMap
	if err := read("argocd/argocd-cm.yaml", &settings); err != nil {
		return "", err
	}
	key := fmt.Sprintf("resource.customizations.%s.%s_%s", topic, obj.GroupVersionKind().Group, obj.GetKind())
	value, ok := settings.Data[key]
	if !ok {
		return "", fmt.Errorf("argocd-cm has no key %s", key)
	}
	return value, nil
}

func read(name string, into any) error {
	text, err := config.FS.ReadFile(name)
	if err != nil {
		return err
	}
	return yaml.Unmarshal(text, into)
}
