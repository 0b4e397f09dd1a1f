markers:
  Signalled: ["worker: warm shutdown"]
