version: "2"
linters:
  default: standard
  enable: [copyloopvar, errorlint, makezero, nilerr, unconvert, usetesting]
  settings:
    errcheck:
      exclude-functions:
        # It returns the error that it has checked, for tests that look further.
        - github.com/cueig/cueig/cgo/cueig_test.wantError
  exclusions:
    presets: [std-error-handling]
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
