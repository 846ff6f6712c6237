local os = require("os")
obj.metadata.annotations = obj.metadata.annotations or {}
obj.metadata.annotations["tidegate.dev/reconcile-at"] = os.date("!%Y-%m-%dT%XZ")
return obj
