$defs:
  flow://inferred-schema:
    $id: flow://inferred-schema
    type: object
    required: [_meta, id, occurred_at]
    properties:
      _meta:
        type: object
        required: [op, uuid]
        properties:
          op: {type: string, maxLength: 1}
          uuid: {type: string, format: uuid}
        additionalProperties: false
      CampaignLineItemId: {type: integer}
      id: {type: integer}
      large_integer: {type: integer}
      occurred_at: {type: string, format: date-time}
      revenue: {type: number}
      # The rest are the stand-in names that Estuary's guides use.
      another_field: {type: string}
      debug_info: {type: string}
      deeply:
        type: object
        properties:
          nested:
            type: object
            properties:
              field: {type: string}
            additionalProperties: false
        additionalProperties: false
      myField: {type: number}
      sensitive_data: {type: string}
      your_field: {type: [number, string]}
    additionalProperties: false
allOf:
  - $ref: flow://relaxed-write-schema
  - $ref: flow://inferred-schema
