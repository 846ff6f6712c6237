$defs:
  flow://connector-schema:
    $id: flow://connector-schema
    type: object
    required: [id]
    properties:
      id: {type: string}
      _meta:
        type: object
        properties:
          op: {type: string, enum: [c, u, d]}
    x-infer-schema: true
$ref: flow://connector-schema
