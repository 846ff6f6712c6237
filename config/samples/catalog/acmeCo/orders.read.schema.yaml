$defs:
  flow://inferred-schema:
    $id: flow://inferred-schema
    type: object
    required: [_meta, created_at, customer, id, revenue]
    properties:
      _meta:
        type: object
        required: [op, uuid]
        properties:
          op: {type: string, maxLength: 1}
          uuid: {type: string, format: uuid}
        additionalProperties: false
      barcode: {type: integer}
      created_at: {type: string, format: date-time}
      currency: {type: ["null", string], maxLength: 4}
      customer:
        type: object
        required: [id]
        properties:
          address:
            type: ["null", object]
            properties:
              city: {type: string, maxLength: 64}
              country: {type: string, maxLength: 2}
              zip: {type: string, maxLength: 16}
            additionalProperties: false
          email: {type: string, maxLength: 64}
          id: {type: string, maxLength: 16}
          name: {type: string, maxLength: 64}
        additionalProperties: false
      debug_info:
        type: object
        properties:
          host: {type: string, maxLength: 32}
          trace_id: {type: string, maxLength: 32}
        additionalProperties: false
      fields:
        type: object
        properties:
          summary: {type: string, maxLength: 256}
        # fields/project/id is among those that were pruned here.
        additionalProperties:
          type: object
          additionalProperties: {type: string}
      gift: {type: boolean}
      id: {type: integer}
      items:
        type: array
        items:
          type: object
          properties:
            quantity: {type: integer}
            sku: {type: string, maxLength: 16}
          additionalProperties: false
      legacy_ref: {type: "null"}
      revenue: {type: number}
      shipped_on: {type: ["null", string], format: date}
      ssn: {type: string, maxLength: 16}
      status: {type: ["null", string], maxLength: 16}
    # Inference reached its limit, and pruned custom_field and others into this.
    additionalProperties: {type: string}
allOf:
  - $ref: flow://relaxed-write-schema
  - $ref: flow://inferred-schema
