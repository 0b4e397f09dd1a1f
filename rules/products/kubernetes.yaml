scope:
  images: ["^kube-scheduler", "^kube-apiserver", "^kube-controller-manager", "^kube-proxy"]
  banners: ["kubescheduler", "default-scheduler"]

rules:
  - kind: bad-flag
    any: ["unrecognized feature gate", "cannot set feature gate"]
    source: the strings of Kubernetes 1.34
    match: ["Error: unrecognized feature gate: Floppy"]
    no_match: ["Error: the feature is gated"]

  - kind: bad-setting
    any: ["no configuration has been provided", "unable to load in-cluster configuration"]
    source: the strings of Kubernetes 1.34
    match: ["FATAL no configuration has been provided"]
    no_match: ["FATAL unable to load the cluster's nodes"]

  - kind: bad-setting
    any: ['no kind "*configuration" is registered']
    source: the strings of Kubernetes 1.34
    match:
      - 'FATAL no kind "KubeSchedulerConfiguration" is registered for version "kubescheduler.config.k8s.io/v1beta2"'
    no_match: ['FATAL no kind "Widget" is registered for version "shop.dev/v1"']

  - kind: config-step
    elsewhere: Guess
    any: ["initializing profiles:"]
    source: the strings of Kubernetes 1.34
    match: ['"command failed" err="initializing profiles: ScorePlugin \"Floppy\" does not exist"']
    no_match: ['"command failed" err="initializing informers"']

markers:
  Harmless: ["watch of * ended with", "couldn't get resource list for"]
