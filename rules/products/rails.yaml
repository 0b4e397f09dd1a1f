markers:
  Recovered: ["completed 200 ok"]
