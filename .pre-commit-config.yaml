# CI's own script, so that the linters and their versions are named in one place.
repos:
  - repo: local
    hooks:
      - id: lint
        name: ruff, mypy, clang-format and clang-tidy
        entry: scripts/lint.sh
        language: script
        files: \.(py|pyi|h|cpp|asc|toml)$
        require_serial: true
