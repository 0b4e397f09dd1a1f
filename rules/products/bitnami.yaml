rules:
  - kind: kernel-limit
    any: ["invalid kernel settings"]
    source: Bitnami's Elasticsearch image, libelasticsearch.sh
    match: ["ERROR ==> Invalid kernel settings. Opensearch requires at least: fs.file-max = 65536"]
    no_match: ["ERROR ==> Invalid cluster settings"]
