apiVersion: v2
name: crashlens
description: Tells on-call engineers why a Kubernetes pod is crashing or stuck
type: application
version: 0.2.0
appVersion: 0.2.0
# For ValidatingAdmissionPolicy. The -0 admits versions with a vendor's suffix.
kubeVersion: ">=1.30.0-0"
keywords: [crashloopbackoff, diagnosis, operator, prometheus]
