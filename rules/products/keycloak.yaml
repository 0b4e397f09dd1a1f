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

markers:
  Failure: ["flag was used for first ever server start"]
