<#import "policy.ftl" as p>
---
# The delegate is one user, and so one flow, which other priority levels give only a few hundred
# places. This one queues a whole fleet. It never borrows, so it cannot crowd out other requests.
apiVersion: flowcontrol.apiserver.k8s.io/v1
kind: PriorityLevelConfiguration
<@p.metadata "nodeprime"/>
spec:
  type: Limited
  limited:
    nominalConcurrencyShares: 10
    lendablePercent: 0
    borrowingLimitPercent: 0
    limitResponse:
      type: Queue
      queuing: {queues: 1, handSize: 1, queueLengthLimit: 5000}
---
# Every request of the delegate goes there, even one that will be refused.
apiVersion: flowcontrol.apiserver.k8s.io/v1
kind: FlowSchema
<@p.metadata "nodeprime"/>
spec:
  priorityLevelConfiguration: {name: nodeprime}
  matchingPrecedence: 600
  rules:
  - subjects:
    - {kind: User, user: {name: "${delegate}"}}
    resourceRules:
    - {verbs: ["*"], apiGroups: ["*"], resources: ["*"], clusterScope: true, namespaces: ["*"]}
    nonResourceRules:
    - {verbs: ["*"], nonResourceURLs: ["*"]}
