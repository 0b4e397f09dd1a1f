markers:
  Harmless: ["exception in asgi application"]
  Signalled: ["^info:     shutting down$"]
