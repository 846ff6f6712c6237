$defs:
  flow://inferred-schema:
    $id: flow://inferred-schema
    type: object
    required: [_meta, email, id]
    properties:
      _meta:
        type: object
        required: [op, uuid]
        properties:
          op: {type: string, maxLength: 1}
          uuid: {type: string, format: uuid}
        additionalProperties: false
      address:
        type: object
        properties:
          city: {type: string, maxLength: 64}
          street: {type: string, maxLength: 128}
          zip: {type: string, maxLength: 16}
        additionalProperties: false
      debug_info: {type: string, maxLength: 512}
      email: {type: string, maxLength: 64}
      id: {type: string, maxLength: 16}
      # A few bad documents held an array here.
      last_payment_date: {type: [array, "null", string]}
      name: {type: string, maxLength: 64}
      phone: {type: ["null", string], maxLength: 32}
      sensitive_data: {type: string, maxLength: 256}
      status: {type: string, maxLength: 16}
    additionalProperties: false
allOf:
  - $ref: flow://relaxed-write-schema
  - $ref: flow://inferred-schema
