files:
  exitCode: 2
  output:
    basis: Files
    formatVersion: 1
    notes:
    - Files do not say which fields Estuary has selected, nor which columns a table
      has. Both are taken to be what a new binding would get. Tasks outside the catalog
      are not seen.
    resources:
    - approvals:
      - effects:
        - destructive: true
          field: /email
          message: /email of collection acmeCo/customers is redacted with sha256 from
            now on, and redacted values cannot be had back. Documents that are already
            stored stay as they are.
          to: sha256
          type: RedactionAdded
          unverified: false
        given: false
        id: eb189f3fb2df
      file: manifests.yaml
      kind: FieldRedaction
      message: Live in acmeCo/customers
      name: email
      publishes: true
      reason: Published
      target: acmeCo/customers
      violations: []
      warnings: []
    - approvals:
      - effects:
        - destructive: true
          field: /ssn
          message: /ssn of collection acmeCo/orders is redacted with block from now
            on, and redacted values cannot be had back. Documents that are already
            stored stay as they are.
          to: block
          type: RedactionAdded
          unverified: false
        given: false
        id: e2c588d849ed
      file: manifests.yaml
      kind: FieldRedaction
      message: Live in acmeCo/orders
      name: ssn
      publishes: true
      reason: Published
      target: acmeCo/orders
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
        - '+       redact:'
        - '+         strategy: sha256'
      effects:
      - destructive: true
        field: /email
        message: /email of collection acmeCo/customers is redacted with sha256 from
          now on, and redacted values cannot be had back. Documents that are already
          stored stay as they are.
        to: sha256
        type: RedactionAdded
        unverified: false
      name: acmeCo/customers
      type: collection
    - diffs:
      - bindings: []
        lines:
        - '  writeSchema:'
        - '    properties:'
        - '+     ssn:'
        - '+       $comment: tidegate:redaction'
        - '+       redact:'
        - '+         strategy: block'
      effects:
      - destructive: true
        field: /ssn
        message: /ssn of collection acmeCo/orders is redacted with block from now
          on, and redacted values cannot be had back. Documents that are already stored
          stay as they are.
        to: block
        type: RedactionAdded
        unverified: false
      name: acmeCo/orders
      type: collection
validated:
  exitCode: 2
  output:
    basis: DryRuns
    formatVersion: 1
    notes: []
    resources:
    - approvals:
      - effects:
        - destructive: true
          field: /email
          message: /email of collection acmeCo/customers is redacted with sha256 from
            now on, and redacted values cannot be had back. Documents that are already
            stored stay as they are.
          to: sha256
          type: RedactionAdded
          unverified: false
        given: false
        id: eb189f3fb2df
      file: manifests.yaml
      kind: FieldRedaction
      message: Live in acmeCo/customers
      name: email
      publishes: true
      reason: Published
      target: acmeCo/customers
      violations: []
      warnings: []
    - approvals:
      - effects:
        - destructive: true
          field: /ssn
          message: /ssn of collection acmeCo/orders is redacted with block from now
            on, and redacted values cannot be had back. Documents that are already
            stored stay as they are.
          to: block
          type: RedactionAdded
          unverified: false
        given: false
        id: e2c588d849ed
      file: manifests.yaml
      kind: FieldRedaction
      message: Live in acmeCo/orders
      name: ssn
      publishes: true
      reason: Published
      target: acmeCo/orders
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
        - '+       redact:'
        - '+         strategy: sha256'
      effects:
      - destructive: true
        field: /email
        message: /email of collection acmeCo/customers is redacted with sha256 from
          now on, and redacted values cannot be had back. Documents that are already
          stored stay as they are.
        to: sha256
        type: RedactionAdded
        unverified: false
      name: acmeCo/customers
      type: collection
    - diffs:
      - bindings: []
        lines:
        - '  writeSchema:'
        - '    properties:'
        - '+     ssn:'
        - '+       $comment: tidegate:redaction'
        - '+       redact:'
        - '+         strategy: block'
      effects:
      - destructive: true
        field: /ssn
        message: /ssn of collection acmeCo/orders is redacted with block from now
          on, and redacted values cannot be had back. Documents that are already stored
          stay as they are.
        to: block
        type: RedactionAdded
        unverified: false
      name: acmeCo/orders
      type: collection
