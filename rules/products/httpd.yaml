markers:
  Harmless: ["could not reliably determine the server's"]
  Signalled: ["caught sigwinch"]
