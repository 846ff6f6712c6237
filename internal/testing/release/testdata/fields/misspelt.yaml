files:
  exitCode: 0
  output:
    cause: Misspelt
    explanation: acmeCo/orders has no such field. Did you mean "total"? Names are
      case-sensitive, and nested ones are joined by slashes.
    formatVersion: 1
    manifests: []
    name: totl
    notes:
    - Files do not say which fields Estuary has selected, nor which columns a table
      has. Both are taken to be what a new binding would get. Tasks outside the catalog
      are not seen.
    suggestion: total
live:
  exitCode: 0
  output:
    cause: Misspelt
    explanation: acmeCo/orders has no such field. Did you mean "total"? Names are
      case-sensitive, and nested ones are joined by slashes.
    formatVersion: 1
    manifests: []
    name: totl
    notes: []
    suggestion: total
