apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: tidegate-approval
spec:
  policyName: tidegate-approval
  validationActions: [Deny]
