markers:
  Fatal: ["error running tempo"]
