# Chooses the columns of the table public.orders.
apiVersion: tidegate.dev/v1alpha1
kind: FieldSelection
metadata:
  name: orders
spec:
  materialization: acmeCo/warehouse
  binding:
    source: acmeCo/orders
    resourcePath: [public, orders]
  recommended: 1
  require: [customer/address/city]
  exclude: [debug_info]
  groupBy: [id]
  # Skips the documents from before a data fix.
  notBefore: "2026-01-01T00:00:00Z"
