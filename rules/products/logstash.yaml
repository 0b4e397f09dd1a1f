markers:
  Fatal: ["stopped due to an error", "failed to execute action"]
