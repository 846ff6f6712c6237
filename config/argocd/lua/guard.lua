-- Argo CD also runs an action that the menu does not offer.
if hasFreeFormJSON() then
  error("an action could alter the schema or config in this spec: use tidegate approve, kubectl or Git instead", 0)
end
