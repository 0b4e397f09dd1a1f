rules:
  # It asks for a setting whenever it could not connect, whatever the cause.
  - kind: no-cause
    any: ["unable to determine dialect without jdbc metadata"]
    source: Hibernate, as its users' logs show it
    match:
      - "ERROR Unable to determine Dialect without JDBC metadata (please set 'hibernate.dialect')"
    no_match: ["ERROR Unable to determine the region (please set one)"]

jvm_packages: ["org.hibernate."]
