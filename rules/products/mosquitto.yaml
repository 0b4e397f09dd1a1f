rules:
  - kind: corrupt
    any: ["unable to restore persistent database"]
    source: the strings of Mosquitto 2.0
    match: ["1773471600: Error: Unable to restore persistent database. Unrecognised file format."]
    no_match: ["1773471600: Saving in-memory database to /data/mosquitto.db."]

markers:
  Harmless: ["client * disconnected, not authorised", "socket error on client"]
