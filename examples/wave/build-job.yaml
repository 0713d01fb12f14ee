# The outline of the Job that Wave creates for an arm64 build. The label is on the Job and not on
# its pod template, so a policy that matched only Pods would miss it.
apiVersion: batch/v1
kind: Job
metadata:
  name: build-example
  namespace: wave
  labels:
    app: wave-build
spec:
  template:
    spec:
      restartPolicy: Never
      nodeSelector:
        nodeprime.io/class: wave-arm64
      containers:
        - name: build
          image: moby/buildkit:rootless
