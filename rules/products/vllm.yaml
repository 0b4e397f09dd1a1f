markers:
  Aftermath: ["engine core initialization failed", "engine process failed to start"]
