# The part of Kyverno's ClusterPolicy schema that `nodeprime workload --as kyverno` uses, restated
# from Kyverno's API types (api/kyverno/v1). Strict validation refuses every other field. Kyverno's
# own CRD leaves preconditions free-form; here they have the shape of its Condition type.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: clusterpolicies.kyverno.io}
spec:
  group: kyverno.io
  scope: Cluster
  names: {kind: ClusterPolicy, plural: clusterpolicies}
  versions:
  - name: v1
    served: true
    storage: true
    schema:
      openAPIV3Schema:
        type: object
        required: [spec]
        properties:
          spec:
            type: object
            properties:
              background: {type: boolean}
              rules:
                type: array
                x-kubernetes-list-type: map
                x-kubernetes-list-map-keys: [name]
                items:
                  type: object
                  required: [name, match]
                  properties:
                    name: {type: string, maxLength: 63}
                    match:
                      type: object
                      properties:
                        any:
                          type: array
                          items:
                            type: object
                            properties:
                              resources:
                                type: object
                                properties:
                                  kinds: {type: array, items: {type: string}}
                                  namespaces: {type: array, items: {type: string}}
                                  operations:
                                    type: array
                                    items: {type: string, enum: [CREATE, CONNECT, UPDATE, DELETE]}
                                  selector:
                                    type: object
                                    properties:
                                      matchExpressions:
                                        type: array
                                        items:
                                          type: object
                                          required: [key, operator]
                                          properties:
                                            key: {type: string}
                                            operator: {type: string, enum: [In, NotIn, Exists, DoesNotExist]}
                                            values: {type: array, items: {type: string}}
                    preconditions:
                      type: object
                      properties:
                        all:
                          type: array
                          items:
                            type: object
                            properties:
                              key: {x-kubernetes-preserve-unknown-fields: true}
                              operator: {type: string, enum: [Equals, NotEquals, AnyIn, AllIn, AnyNotIn, AllNotIn]}
                              value: {x-kubernetes-preserve-unknown-fields: true}
                    mutate:
                      type: object
                      properties:
                        patchesJson6902: {type: string}
