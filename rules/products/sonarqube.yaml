scope:
  images: ["sonarqube$"]
  banners: ["app[][o.s.a."]
  markers:
    # The launcher goes on asking its Elasticsearch, a child that has died, for its status.
    Harmless:
      ["esmanagedprocess] failed to check status", "elasticsearchexception: *connection refused"]

rules:
  - kind: data-version
    any:
      ["current version is too old. please upgrade",
       "database was upgraded to a more recent version"]
    source: SonarSource/sonarqube, DatabaseServerCompatibility.java
    match:
      - "ERROR Web server startup failed: Database was upgraded to a more recent version of SonarQube."
    no_match: ["INFO Database was upgraded"]

jvm_packages: ["org.sonar."]
