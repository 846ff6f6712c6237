package argotest

import (
	"fmt"

	lua "github.com/yuin/gopher-lua"
)

// Version is a range of Argo CD's releases. They differ in what an empty table means where the object had an object.
type Version string

const (
	// Before32 puts back the object that it read.
	Before32 Version = "before 3.0.13, 3.1.1 and 3.2"
	// Since32 writes an empty object.
	Since32 Version = "from 3.0.13, 3.1.1 and 3.2 on"
)

// evaluate runs a script on an object and returns its table as JSON values.
func (v Version) evaluate(script string, obj map[string]any, params map[string]string) (any, error) {
	state := newState()
	defer state.Close()
	state.SetGlobal("obj", toLua(state, obj))
	if params != nil {
		table := state.NewTable()
		for name, value := range params {
			table.RawSetString(name, lua.LString(value))
		}
		state.SetGlobal("actionParams", table)
	}
	if err := state.DoString(script); err != nil {
		return nil, err
	}
	result, ok := state.Get(-1).(*lua.LTable)
	if !ok {
		return nil, fmt.Errorf("the script returned %s, not a table", state.Get(-1).Type())
	}
	return v.fromLua(result, obj), nil
}

// newState has only what Argo CD gives a script from argocd-cm: the base, package and table libraries,
// and the clock through require("os").
func newState() *lua.LState {
	state := lua.NewState(lua.Options{SkipOpenLibs: true})
	for _, open := range []lua.LGFunction{lua.OpenPackage, lua.OpenBase, lua.OpenTable, lua.OpenOs} {
		state.Pop(open(state))
	}
	clock := state.NewTable()
	for _, name := range []string{"time", "date"} {
		clock.RawSetString(name, state.GetField(state.GetGlobal("os"), name))
	}
	state.SetGlobal("os", lua.LNil)
	state.SetField(state.GetField(state.GetGlobal("package"), "loaded"), "os", clock)
	return state
}

// toLua loses what Argo CD loses: nulls, and the precision of large integers.
func toLua(state *lua.LState, value any) lua.LValue {
	switch value := value.(type) {
	case bool:
		return lua.LBool(value)
	case int64:
		return lua.LNumber(value)
	case float64:
		return lua.LNumber(value)
	case string:
		return lua.LString(value)
	case []any:
		table := state.NewTable()
		for _, item := range value {
			table.Append(toLua(state, item))
		}
		return table
	case map[string]any:
		table := state.NewTable()
		for name, member := range value {
			table.RawSetString(name, toLua(state, member))
		}
		return table
	}
	return lua.LNil
}

// fromLua takes the value that stood at the same place before the script ran. In Argo CD an empty table becomes
// an empty list, except as a member that was an object, where the version decides.
func (v Version) fromLua(value lua.LValue, before any) any {
	switch value := value.(type) {
	case lua.LBool:
		return bool(value)
	case lua.LNumber:
		return float64(value)
	case lua.LString:
		return string(value)
	case *lua.LTable:
		if value.Len() > 0 || isEmpty(value) {
			items, _ := before.([]any)
			return v.listFromLua(value, items)
		}
		members, _ := before.(map[string]any)
		return v.objectFromLua(value, members)
	}
	return nil
}

func (v Version) listFromLua(table *lua.LTable, before []any) []any {
	earlier := make([]any, table.Len())
	copy(earlier, before)
	list := make([]any, table.Len())
	for i := range list {
		list[i] = v.fromLua(table.RawGetInt(i+1), earlier[i])
	}
	return list
}

func (v Version) objectFromLua(table *lua.LTable, before map[string]any) map[string]any {
	object := map[string]any{}
	table.ForEach(func(key, value lua.LValue) {
		name := key.String()
		earlier, wasObject := before[name].(map[string]any)
		switch {
		case !wasObject || !isEmpty(value):
			object[name] = v.fromLua(value, before[name])
		case v == Before32:
			object[name] = earlier
		default:
			object[name] = map[string]any{}
		}
	})
	return object
}

func isEmpty(value lua.LValue) bool {
	table, ok := value.(*lua.LTable)
	if !ok {
		return false
	}
	first, _ := table.Next(lua.LNil)
	return first == lua.LNil
}
