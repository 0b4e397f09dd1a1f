markers:
  Fatal: ["application run failed", "application failed to start"]
  Recovered: ["started * in * seconds"]
  Signalled: ["commencing graceful shutdown"]
