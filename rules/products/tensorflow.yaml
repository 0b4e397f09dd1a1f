markers:
  Harmless: ["unable to register cu* factory"]
