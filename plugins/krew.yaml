# The release workflow fills in the variables, and attaches the result as crashlens.yaml.
apiVersion: krew.googlecontainertools.github.com/v1alpha2
kind: Plugin
metadata:
  name: crashlens
spec:
  version: v${VERSION}
  homepage: ${HOMEPAGE}
  shortDescription: Say why a workload is crashing or stuck
  description: |
    Reads the statuses, Events and logs of pods, workloads and Services, and
    names the cause of their trouble, with its evidence and the next step.
    It only reads, with your own rights, and needs nothing in the cluster.
  platforms:
    - selector:
        matchLabels: {os: linux, arch: amd64}
      uri: ${HOMEPAGE}/releases/download/v${VERSION}/crashlens-${VERSION}-krew-amd64.tar.gz
      sha256: "${SHA256_AMD64}"
      bin: crashlens
    - selector:
        matchLabels: {os: linux, arch: arm64}
      uri: ${HOMEPAGE}/releases/download/v${VERSION}/crashlens-${VERSION}-krew-arm64.tar.gz
      sha256: "${SHA256_ARM64}"
      bin: crashlens
