# List this file under configurations in a kustomization. Then namePrefix, nameSuffix and secretGenerator also rename
# the references to a connection and to its Secret. kustomize cannot add a connectionRef, so write it in every resource.
nameReference:
  - group: tidegate.dev
    kind: EstuaryConnection
    fieldSpecs:
      - {group: tidegate.dev, path: spec/connectionRef/name}
  - version: v1
    kind: Secret
    fieldSpecs:
      - {group: tidegate.dev, kind: EstuaryConnection, path: spec/secretRef/name}
