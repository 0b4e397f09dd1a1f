rules:
  - kind: bad-setting
    any: ["unexpected directory structure for host-pods volume"]
    source: vmware-tanzu/velero, its node agent
    match: ["An error occurred: unexpected directory structure for host-pods volume"]
    no_match: ["An error occurred: unexpected directory structure in the backup"]
