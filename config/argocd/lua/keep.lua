-- Lua drops the nulls of a JSON Schema and rounds its large numbers, and Argo CD would patch that into the spec.
-- In place of an empty table, Argo CD puts back the object that it read. So empty every object in the spec.
local function keep(members)
  for name, value in pairs(members) do
    if type(value) == "table" and #value == 0 then
      members[name] = {}
    elseif type(value) == "table" then
      for _, item in ipairs(value) do
        if type(item) == "table" then
          keep(item)
        end
      end
    end
  end
end
keep(obj.spec)
