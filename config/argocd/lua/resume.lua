-- Removed, not false, to match a manifest that does not mention it.
obj.spec.suspend = nil
return obj
