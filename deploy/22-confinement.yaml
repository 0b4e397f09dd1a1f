# RBAC can't narrow "patch pods" to our annotations, or "delete events" to our own. This does.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: crashlens
  labels:
    app.kubernetes.io/name: crashlens
spec:
  failurePolicy: Fail
  matchConstraints:
    resourceRules:
      - apiGroups: [""]
        apiVersions: [v1]
        resources: [pods]
        operations: [UPDATE]
  matchConditions:
    - name: is-crashlens
      expression: request.userInfo.username == 'system:serviceaccount:crashlens:crashlens'
  variables:
    - name: old
      expression: oldObject.metadata.?annotations.orValue({})
    - name: new
      expression: object.metadata.?annotations.orValue({})
  validations:
    # All of metadata can't be compared: the server changes managedFields.
    - expression: >-
        object.spec == oldObject.spec &&
        object.metadata.?labels == oldObject.metadata.?labels &&
        object.metadata.?ownerReferences == oldObject.metadata.?ownerReferences &&
        object.metadata.?finalizers == oldObject.metadata.?finalizers &&
        object.metadata.?generateName == oldObject.metadata.?generateName &&
        variables.new.all(key, key.startsWith('crashlens.dev/') || variables.old[?key] == variables.new[?key]) &&
        variables.old.all(key, key.startsWith('crashlens.dev/') || key in variables.new)
      message: crashlens may change only crashlens.dev/ annotations
      reason: Forbidden
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: crashlens
  labels:
    app.kubernetes.io/name: crashlens
spec:
  policyName: crashlens
  validationActions: [Deny]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: crashlens-events
  labels:
    app.kubernetes.io/name: crashlens
spec:
  failurePolicy: Fail
  matchConstraints:
    resourceRules:
      - apiGroups: [events.k8s.io]
        apiVersions: [v1]
        resources: [events]
        operations: [UPDATE, DELETE]
  matchConditions:
    - name: is-crashlens
      expression: request.userInfo.username == 'system:serviceaccount:crashlens:crashlens'
  validations:
    - expression: oldObject.?reportingController.orValue('') == 'crashlens.dev/operator'
      message: crashlens may change only its own Events
      reason: Forbidden
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: crashlens-events
  labels:
    app.kubernetes.io/name: crashlens
spec:
  policyName: crashlens-events
  validationActions: [Deny]
