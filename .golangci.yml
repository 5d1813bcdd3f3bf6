version: "2"
run:
  build-tags: [conformance]
linters:
  default: standard
  enable: [bodyclose, copyloopvar, depguard, errorlint, gocritic, intrange, misspell, nolintlint, revive, unconvert, unparam, usestdlibvars]
  exclusions:
    presets: [std-error-handling]
  settings:
    misspell:
      locale: ""
    depguard:
      rules:
        embedded-temporal:
          files: ["!**/internal/local/**"]
          deny:
            - pkg: go.temporal.io/server
              desc: it takes minutes to build; only internal/local may import it
formatters:
  enable: [gofmt]
