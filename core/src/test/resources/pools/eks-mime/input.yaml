MIME-Version: 1.0
Content-Type: multipart/mixed; boundary="//"

--//
Content-Type: application/node.eks.aws

---
apiVersion: node.eks.aws/v1alpha1
kind: NodeConfig
spec:
  kubelet:
    flags: ["--register-with-taints=tier=db:NoSchedule"]

--//
Content-Type: text/x-shellscript

#!/bin/sh
echo not-for-the-node

--//
Content-Type: application/node.eks.aws
Content-Transfer-Encoding: base64

e2FwaVZlcnNpb246IG5vZGUuZWtzLmF3cy92MWFscGhhMSwga2luZDogTm9kZUNvbmZpZywgc3Bl
Yzoge2t1YmVsZXQ6IHtmbGFnczogWy0tbm9kZS1sYWJlbHM9dGllcj1kYl19fX0K

--//--
