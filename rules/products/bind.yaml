markers:
  Harmless: ["network unreachable resolving"]
