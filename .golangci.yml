version: "2"
linters:
  default: standard
  enable: [errorlint, lll, nolintlint]
  settings:
    lll: {line-length: 120, tab-width: 4}
  exclusions:
    rules:
      - {path: _test\.go, linters: [lll]}
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
