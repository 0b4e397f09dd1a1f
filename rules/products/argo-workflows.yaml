markers:
  Cleanup: ["cannot save parameter", "cannot save artifact"]
