markers:
  Harmless: ["[preauth]", "invalid user * from * port", "kex_exchange_identification:"]
