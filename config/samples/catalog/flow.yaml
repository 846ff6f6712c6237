# A made-up shop, in the layout that `flowctl catalog pull-specs` writes.
import:
  - acmeCo/flow.yaml
