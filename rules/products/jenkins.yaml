rules:
  - kind: library-version
    any:
      ["older version defined on the top level", "requires a greater version of jenkins",
       "plugin prerequisite* not met"]
    source: jenkinsci/plugin-installation-manager-tool, PluginManager.java and AggregatePluginPrerequisitesNotMetException.java
    match:
      - "Plugin git:5 depends on scm:3, but there is an older version defined on the top level - scm:2"
      - "git (5.2) requires a greater version of Jenkins (2.400) than 2.300"
    no_match: ["Plugin git:5 depends on scm:3"]

  - kind: no-module
    any: ["unable to find dependant plugin"]
    source: jenkinsci/plugin-installation-manager-tool, PluginManager.java
    match: ["Plugin git:5 unable to find dependant plugin scm in update center"]
    no_match: ["Will install dependant plugin scm"]

  - kind: config-step
    any:
      ["casc.configuratorexception", "casc.configuratorconflictexception",
       "casc.unknownattributesexception", "casc.unknownconfiguratorexception"]
    source: jenkinsci/configuration-as-code-plugin, ConfiguratorException.java and its subclasses
    match: ["io.jenkins.plugins.casc.ConfiguratorException: Item is no Mapping"]
    no_match: ["io.jenkins.plugins.git.GitException: odd"]

markers:
  Aftermath: ["died unexpectedly due to an uncaught exception"]

jvm_packages: ["hudson.", "io.jenkins.", "jenkins."]
