rules:
  - kind: membership
    any: ["already being used in another erasure deployment"]
    source: the strings of MinIO RELEASE.2025-01-20
    match:
      - "FATAL Unable to initialize backend: /data drive is already being used in another erasure deployment."
    no_match: ["FATAL Unable to initialize backend: /data drive is offline"]

  - kind: bad-setting
    any: ["access key length should be"]
    source: the strings of MinIO RELEASE.2025-01-20
    match:
      - "FATAL Access key length should be at least 3, and secret key length at least 8 characters"
    no_match: ["FATAL the access key was rejected"]

  # It says so of a drive that is absent, corrupt or of another version.
  - kind: no-cause
    any: ["drive not found"]
    source: tests/corpus/logs/minio
    match: ["FATAL Unable to use the drive /data: drive not found: Invalid arguments specified"]
    no_match: ["FATAL Unable to use the drive /data: drive not found: permission denied"]

markers:
  Failure: ["is not a * sub-command"]
