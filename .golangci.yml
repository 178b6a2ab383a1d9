version: "2"
run:
  timeout: 10m
  build-tags: [chaos]
linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
    - errorlint
    - gocritic
    - gosec
    - misspell
    - nilerr
    - nolintlint
    - revive
    - rowserrcheck
    - unconvert
    - unparam
    - usestdlibvars
  settings:
    gosec:
      # Running programs and opening files that its user names is deckd's job.
      excludes: [G104, G204, G304, G702, G703]
  exclusions:
    presets: [std-error-handling]
    rules:
      - path: _test\.go$|^bench/
        linters: [gosec]
formatters:
  enable: [gofmt, goimports]
  settings:
    goimports:
      local-prefixes: [deckd]
