if hasFreeFormJSON() then
  return {}
end

local actions = {
  reconcile = { displayName = "Reconcile now", iconClass = "fa fa-fw fa-redo" },
}
if obj.kind == "EstuaryConnection" then
  return actions
end

local plan = waitingPlan()
actions.approve = {
  displayName = plan and ("Approve plan " .. plan) or "Approve plan",
  iconClass = "fa fa-fw fa-check",
  disabled = plan == nil,
  params = { { name = "plan" } },
}

if obj.kind ~= "Backfill" then
  local suspended = obj.spec.suspend == true
  actions.suspend = { displayName = "Suspend", iconClass = "fa fa-fw fa-pause", disabled = suspended }
  actions.resume = { displayName = "Resume", iconClass = "fa fa-fw fa-play", disabled = not suspended }
end
return actions
