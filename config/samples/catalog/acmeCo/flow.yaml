captures:
  acmeCo/shop:
    autoDiscover:
      addNewBindings: true
      evolveIncompatibleCollections: true
    endpoint:
      connector:
        image: ghcr.io/estuary/source-mongodb:v4
        config: shop.config.yaml
    bindings:
      - resource: {database: shop, collection: orders}
        target: acmeCo/orders
      - resource: {database: shop, collection: customers}
        target: acmeCo/customers
      - resource: {database: shop, collection: ad_events}
        target: acmeCo/ad_events
      - resource: {database: shop, collection: products}
        target: acmeCo/products
collections:
  acmeCo/ad_events:
    writeSchema: ad_events.write.schema.yaml
    readSchema: ad_events.read.schema.yaml
    key:
      - /id
  acmeCo/customers:
    writeSchema: customers.write.schema.yaml
    readSchema: customers.read.schema.yaml
    key:
      - /id
  acmeCo/orders:
    writeSchema: orders.write.schema.yaml
    readSchema: orders.read.schema.yaml
    key:
      - /id
  acmeCo/products:
    schema: products.schema.yaml
    key:
      - /sku
materializations:
  acmeCo/warehouse:
    source:
      capture: acmeCo/shop
      fieldsRecommended: 1
    endpoint:
      connector:
        image: ghcr.io/estuary/materialize-postgres:v5
        config: warehouse.config.yaml
    bindings:
      - resource:
          _meta:
            path: [public, orders]
          schema: public
          table: orders
        source: acmeCo/orders
        fields:
          recommended: 1
      - resource:
          _meta:
            path: [public, customers]
          schema: public
          table: customers
        source: acmeCo/customers
        fields:
          recommended: true
      - resource:
          _meta:
            path: [public, ad_events]
          schema: public
          table: ad_events
        source: acmeCo/ad_events
        fields:
          recommended: 1
      - resource:
          _meta:
            path: [public, products]
          schema: public
          table: products
        source: acmeCo/products
        fields:
          recommended: 1
