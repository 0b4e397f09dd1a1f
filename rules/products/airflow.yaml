rules:
  - kind: no-cause
    rank: Plain
    any: ["no response from gunicorn master"]
    source: apache/airflow, webserver_command.py
    match: ["ERROR - No response from gunicorn master within 90 seconds"]
    no_match: ["ERROR - No response from the broker within 90 seconds"]
