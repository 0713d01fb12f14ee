# Adds what a pod needs on the class wave-amd64 to each workload whose own labels match.
apiVersion: kyverno.io/v1
kind: ClusterPolicy
metadata:
  name: "wave-build"
  annotations:
    pod-policies.kyverno.io/autogen-controllers: none
spec:
  background: false
  rules:
  - name: job-toleration-1
    match:
      any:
      - resources:
          kinds: [batch/v1/Job]
          operations: [CREATE]
          namespaces: ["wave"]
          selector:
            matchExpressions:
            - {"key": "app", "operator": "In", "values": ["wave-build"]}
    preconditions:
      all:
      - key: |-
          {{ length((request.object.spec.template.spec.tolerations || `[]`)[?(key || '') == 'service' && (effect || 'NoSchedule') == 'NoSchedule' && ((operator || '') == 'Exists' || (value || '') == 'wave-build')]) }}
        operator: Equals
        value: 0
    mutate:
      patchesJson6902: |-
        - op: add
          path: /spec/template/spec/tolerations/-
          value: {"key": "service", "operator": "Equal", "value": "wave-build", "effect": "NoSchedule"}
