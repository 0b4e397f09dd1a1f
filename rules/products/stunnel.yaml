scope:
  images: ["stunnel"]
  markers:
    Signalled: ["^terminated$"]
