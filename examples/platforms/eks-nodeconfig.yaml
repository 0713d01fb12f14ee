# Joins a baked AL2023 image to an EKS cluster. "aws eks describe-cluster" shows the four values.
# eks-managed-group.tf fills them in by itself.
apiVersion: node.eks.aws/v1alpha1
kind: NodeConfig
spec:
  cluster:
    name: ${CLUSTER_NAME}
    apiServerEndpoint: ${ENDPOINT}
    certificateAuthority: ${CA_DATA}
    cidr: ${SERVICE_CIDR}
