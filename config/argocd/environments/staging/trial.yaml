# A change that only staging has so far. To promote it, move it to the base.
apiVersion: tidegate.dev/v1alpha1
kind: FieldSelection
metadata:
  name: warehouse-orders-city
spec:
  materialization: warehouse
  connectionRef: {name: default}
  binding:
    source: orders
  require: [customer/address/city]
