# Merge into Wave's configuration. Wave takes exactly one key=value for each platform.
wave:
  build:
    k8s:
      namespace: wave
      labels:
        app: wave-build
      node-selector:
        linux/amd64: nodeprime.io/class=wave-amd64
        linux/arm64: nodeprime.io/class=wave-arm64
