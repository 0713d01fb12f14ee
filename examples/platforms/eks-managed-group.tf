# An EKS managed node group on AL2023, for OpenTofu or Terraform. Put nodeprime on PATH, set the
# variables for one of the two kinds of image, and run "tofu apply".

variable "cluster_name" { type = string }
variable "node_role_arn" { type = string }
variable "subnet_ids" { type = list(string) }

# Amazon's image: where the nodes can download the .rpm, and its sum.
variable "rpm_url" { default = "" }
variable "rpm_sha256" { default = "" }

# Or an image from packaging/image/nodeprime-al2023.pkr.hcl.
variable "ami_id" { default = "" }

locals {
  baked = var.ami_id != ""
}

# Each machine installs nodeprime as it boots. EKS adds the NodeConfig that joins the cluster.
data "external" "amazon" {
  count = local.baked ? 0 : 1
  program = [
    "nodeprime", "userdata", "-c", "${path.module}/../gpu.yaml", "--mime", "-o", "json",
    "--install-url", var.rpm_url, "--install-sha256", var.rpm_sha256,
  ]
}

data "aws_eks_cluster" "this" {
  name = var.cluster_name
}

# EKS adds nothing where the launch template names an image, so the NodeConfig goes in here.
data "external" "baked" {
  count = local.baked ? 1 : 0
  program = [
    "sh", "-c", "printf %s \"$1\" | nodeprime userdata -c \"$2\" --mime --merge - -o json", "sh",
    templatefile("${path.module}/eks-nodeconfig.yaml", {
      CLUSTER_NAME = var.cluster_name
      ENDPOINT     = data.aws_eks_cluster.this.endpoint
      CA_DATA      = data.aws_eks_cluster.this.certificate_authority[0].data
      SERVICE_CIDR = data.aws_eks_cluster.this.kubernetes_network_config[0].service_ipv4_cidr
    }),
    "${path.module}/../gpu.yaml",
  ]
}

resource "aws_launch_template" "gpu" {
  name_prefix = "gpu-"
  image_id    = local.baked ? var.ami_id : null
  user_data   = base64encode(one(concat(data.external.amazon, data.external.baked)).result.userData)
}

resource "aws_eks_node_group" "gpu" {
  cluster_name    = var.cluster_name
  node_group_name = "gpu"
  node_role_arn   = var.node_role_arn
  subnet_ids      = var.subnet_ids
  ami_type        = local.baked ? "CUSTOM" : "AL2023_x86_64_NVIDIA"
  instance_types  = ["g6.xlarge"]

  launch_template {
    id      = aws_launch_template.gpu.id
    version = aws_launch_template.gpu.latest_version
  }

  scaling_config {
    min_size     = 1
    desired_size = 1
    max_size     = 4
  }
}
