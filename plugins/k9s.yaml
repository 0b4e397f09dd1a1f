# A k9s plugin: Shift-Y says why the selected row is in trouble. It needs crashlens and less on PATH.
# Copy this file to ~/.config/k9s/plugins/crashlens.yaml, or the same under the folder that `k9s info` names.
plugins:
  crashlens:
    shortCut: Shift-Y
    description: Why (crashlens)
    scopes: [pods, deployments, statefulsets, daemonsets, replicasets, jobs, cronjobs, services]
    command: env
    background: false
    # k9s fills in the variables. They stay arguments, so that the shell never reads a name as code.
    args:
      - KUBECONFIG=$KUBECONFIG
      - sh
      - -c
      - crashlens explain "$@" 2>&1 | less -+F
      - sh
      - --context=$CONTEXT
      - --namespace=$NAMESPACE
      - $RESOURCE_NAME/$NAME
