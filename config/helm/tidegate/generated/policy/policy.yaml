apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: tidegate-approval
spec:
  failurePolicy: Fail
  matchConstraints:
    resourceRules:
      - apiGroups: [tidegate.dev]
        apiVersions: ["*"]
        resources: ["*"]
        operations: [CREATE, UPDATE]
  variables:
    # The groups that may approve. Overlays and the chart replace it by position, so it stays first.
    - name: groups
      expression: '["tidegate-approvers"]'
    - name: approval
      expression: object.metadata.?annotations[?"tidegate.dev/approve"].orValue("")
    - name: earlierApproval
      expression: 'oldObject == null ? "" : oldObject.metadata.?annotations[?"tidegate.dev/approve"].orValue("")'
  validations:
    # Anyone may keep or withdraw an approval, or an editor could not touch an approved resource.
    - expression: >-
        variables.approval in ["", variables.earlierApproval] ||
        request.userInfo.groups.exists(group, group in variables.groups)
      reason: Forbidden
      messageExpression: >-
        "only members of " + variables.groups.join(" or ") +
        " may set or change the annotation tidegate.dev/approve: leave it as it is, and ask one of them to approve"
