markers:
  Fatal: ["unable to load application"]
