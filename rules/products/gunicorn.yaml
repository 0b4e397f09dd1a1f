rules:
  - kind: bad-setting
    any: ["failed to find attribute"]
    source: the source of Gunicorn 20.1
    match: ["Failed to find attribute 'app' in 'shop'."]
    no_match: ["ERROR failed to find the cart"]

markers:
  Aftermath: ["worker failed to boot", "haltserver", "worker (pid:* exited"]
  Signalled: ["handling signal: int"]
