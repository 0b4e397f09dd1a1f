scope:
  images: ["^mimir", "^cortex$"]
  markers:
    Fatal: ["error running application"]
