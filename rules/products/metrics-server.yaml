markers:
  # It scrapes again at the next interval.
  Retrying: ["failed to scrape node", "unable to fully scrape metrics"]
