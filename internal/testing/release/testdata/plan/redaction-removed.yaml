files:
  exitCode: 2
  output:
    basis: Files
    formatVersion: 1
    notes:
    - Files do not say which fields Estuary has selected, nor which columns a table
      has. Both are taken to be what a new binding would get. Tasks outside the catalog
      are not seen.
    - Where a removed line had replaced another value, the operator puts that back.
      Only the cluster knows it, so the diff shows a removal.
    resources:
    - approvals:
      - effects:
        - destructive: true
          field: /email
          from: sha256
          message: '/email of collection acmeCo/customers is no longer redacted: from
            now on its value is stored and reaches every destination. Values that
            were redacted cannot be had back.'
          type: RedactionRemoved
          unverified: false
        given: false
        id: d2303438ab52
      change: Reverted
      file: base.yaml
      kind: FieldRedaction
      message: Live in acmeCo/customers
      name: email
      publishes: true
      reason: Published
      target: acmeCo/customers
      violations: []
      warnings: []
    - approvals: []
      change: Added
      file: manifests.yaml
      kind: FieldSelection
      message: Live in acmeCo/warehouse
      name: customers
      publishes: false
      reason: Published
      target: acmeCo/warehouse
      violations: []
      warnings: []
    result: NeedsApproval
    specs:
    - diffs:
      - bindings: []
        lines:
        - '  schema:'
        - '    properties:'
        - '      email:'
        - '-       redact:'
        - '-         strategy: sha256'
      effects:
      - destructive: true
        field: /email
        from: sha256
        message: '/email of collection acmeCo/customers is no longer redacted: from
          now on its value is stored and reaches every destination. Values that were
          redacted cannot be had back.'
        type: RedactionRemoved
        unverified: false
      name: acmeCo/customers
      type: collection
validated:
  exitCode: 2
  output:
    basis: DryRuns
    formatVersion: 1
    notes:
    - Where a removed line had replaced another value, the operator puts that back.
      Only the cluster knows it, so the diff shows a removal.
    resources:
    - approvals:
      - effects:
        - destructive: true
          field: /email
          from: sha256
          message: '/email of collection acmeCo/customers is no longer redacted: from
            now on its value is stored and reaches every destination. Values that
            were redacted cannot be had back.'
          type: RedactionRemoved
          unverified: false
        given: false
        id: d2303438ab52
      change: Reverted
      file: base.yaml
      kind: FieldRedaction
      message: Live in acmeCo/customers
      name: email
      publishes: true
      reason: Published
      target: acmeCo/customers
      violations: []
      warnings: []
    - approvals: []
      change: Added
      file: manifests.yaml
      kind: FieldSelection
      message: Live in acmeCo/warehouse
      name: customers
      publishes: false
      reason: Published
      target: acmeCo/warehouse
      violations: []
      warnings: []
    result: NeedsApproval
    specs:
    - diffs:
      - bindings: []
        lines:
        - '  schema:'
        - '    properties:'
        - '      email:'
        - '-       redact:'
        - '-         strategy: sha256'
      effects:
      - destructive: true
        field: /email
        from: sha256
        message: '/email of collection acmeCo/customers is no longer redacted: from
          now on its value is stored and reaches every destination. Values that were
          redacted cannot be had back.'
        type: RedactionRemoved
        unverified: false
      name: acmeCo/customers
      type: collection
