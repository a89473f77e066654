# The hooks use the project's own environment, which `make env` sets up.
repos:
  - repo: local
    hooks:
      - id: ruff-check
        name: ruff check
        entry: scripts/in-env ruff check --fix
        language: system
        types: [python]
      - id: ruff-format
        name: ruff format
        entry: scripts/in-env ruff format
        language: system
        types: [python]
      - id: mypy
        name: mypy
        entry: make types
        language: system
        types: [python]
        pass_filenames: false
