rules:
  - kind: bad-setting
    any: ["could not locate a flask application"]
    source: pallets/flask, cli.py
    match: ['Error: Could not locate a Flask application. A "wsgi.py" module was not found.']
    no_match: ["Error: Could not locate a template."]
