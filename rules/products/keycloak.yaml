rules:
  - kind: config-step
    any:
      ["key material not provided", "please re-build the server first",
       "flag was used for first ever server start"]
    source: keycloak/keycloak, quarkus/runtime/src/main/java/org/keycloak/quarkus/runtime/Messages.java
    match:
      - "The '--optimized' flag was used for first ever server start. Please don't use this flag for the first startup."
    no_match:
      - "Updating the configuration and installing your custom providers, if any. Please wait."

  - kind: bad-setting
    any: ["provider jar was updated since the last build"]
    source: keycloak/keycloak, Picocli.java
    match: ["A provider JAR was updated since the last build, please rebuild."]
    no_match: ["Installing your custom providers, if any."]

  - kind: config-step
    rank: Weak
    any: ["invalid log category format"]
    source: keycloak/keycloak, quarkus/runtime/src/main/java/org/keycloak/quarkus/runtime/Messages.java
    match: ["Invalid log category format: shop. The format is 'category:level'."]
    no_match: ["Changed the log category format."]

markers:
  Failure: ["flag was used for first ever server start"]
  Aftermath: ["for more details run"]

jvm_packages: ["org.keycloak."]
