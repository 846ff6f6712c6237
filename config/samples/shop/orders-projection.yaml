# Gives a nested location a short field name.
apiVersion: tidegate.dev/v1alpha1
kind: FieldProjection
metadata:
  name: orders
spec:
  collection: acmeCo/orders
  projections:
    - {field: city, path: /customer/address/city}
