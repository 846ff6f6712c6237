# Puts the prefix in front of every catalog name.
apiVersion: builtin
kind: PrefixTransformer
metadata:
  name: tenant
prefix: "acmeStaging/"
fieldSpecs:
  - {group: tidegate.dev, path: spec/materialization}
  - {group: tidegate.dev, path: spec/collection}
  - {group: tidegate.dev, path: spec/collectionPrefix}
  - {group: tidegate.dev, path: spec/binding/source}
  - {group: tidegate.dev, path: spec/binding/sourcePrefix}
