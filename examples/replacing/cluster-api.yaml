# Replaces the held machines of the MachineDeployment "gpu". Apply it to the management cluster, in
# the Cluster's namespace. If the pool has a MachineHealthCheck already, add the NodeprimeHeld entry
# to that one instead. docs/replacing.md has the field names of v1beta1.
apiVersion: cluster.x-k8s.io/v1beta2
kind: MachineHealthCheck
metadata:
  name: gpu
spec:
  clusterName: prod
  selector:
    matchLabels:
      cluster.x-k8s.io/deployment-name: gpu
  checks:
    # Replaces a machine that never gets a Node, as after a failed render.
    nodeStartupTimeoutSeconds: 600
    unhealthyNodeConditions:
      # Counted from the class's deadline. A node that is released meanwhile is kept. To keep the old
      # node in a rolling update, raise the pool's minReadySeconds by this time and another minute.
      - {type: NodeprimeHeld, status: "True", timeoutSeconds: 300}
      - {type: Ready, status: "False", timeoutSeconds: 600}
      - {type: Ready, status: Unknown, timeoutSeconds: 300}
  remediation:
    triggerIf:
      # With more unhealthy machines than this, none is replaced. The default is no limit.
      unhealthyLessThanOrEqualTo: 2
