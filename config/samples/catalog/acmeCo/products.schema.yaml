$defs:
  flow://connector-schema:
    $id: flow://connector-schema
    type: object
    required: [sku, name]
    properties:
      sku: {type: string}
      name: {type: string}
      price: {type: number}
      in_stock: {type: boolean}
      dimensions:
        type: object
        properties:
          height_mm: {type: integer}
          width_mm: {type: integer}
$ref: flow://connector-schema
