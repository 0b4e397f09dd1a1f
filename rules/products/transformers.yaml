markers:
  Harmless: ["problem when trying to write in your cache"]
