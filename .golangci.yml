version: "2"
linters:
  default: standard
  enable: [copyloopvar, makezero, unconvert, usetesting]
  exclusions:
    presets: [std-error-handling]
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
