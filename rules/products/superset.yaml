rules:
  - kind: secret-setting
    any: ["invalid decryption key"]
    source: kvesteri/sqlalchemy-utils, encrypted_type.py, which reads stored passwords with Superset's SECRET_KEY
    match: ["ValueError: Invalid decryption key"]
    no_match: ["ValueError: Invalid sort key"]
