markers:
  # It gives the lease up after every upgrade, whether or not that worked.
  Harmless: ["upgrade leader lost"]
