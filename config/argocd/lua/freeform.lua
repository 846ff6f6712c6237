-- Argo CD patches in every difference between the object and what an action returns. Lua drops the nulls of free-form
-- JSON and rounds its large numbers before a script can see them, so no action is safe on a spec that holds any.
local function hasFreeFormJSON()
  local function anyHas(items, member)
    for _, item in ipairs(items or {}) do
      if item[member] ~= nil then
        return true
      end
    end
    return false
  end
  return obj.spec.schema ~= nil or anyHas(obj.spec.fields, "schema") or anyHas(obj.spec.columns, "config")
end
