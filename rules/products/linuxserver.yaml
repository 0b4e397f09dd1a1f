markers:
  Recovered: ["init] done."]
