version: "2"
run:
  build-tags: [conformance]
  timeout: 30m
linters:
  default: standard
  enable: [bodyclose, copyloopvar, depguard, errorlint, gocritic, intrange, misspell, nolintlint, revive, unconvert, unparam, usestdlibvars]
  exclusions:
    presets: [std-error-handling]
  settings:
    # Imports point one way: commands and adapters, then the service and the
    # activities, then the store and the network, then the pure packages.
    depguard:
      rules:
        pure:
          list-mode: lax
          files: ["**/internal/{api,crawl,document,export,extract,passage,robots,sitemap,weburl}/**", "!$test"]
          deny:
            - {pkg: github.com/drover/drover/, desc: a pure package imports only other pure ones}
          allow:
            - github.com/drover/drover/internal/crawl
            - github.com/drover/drover/internal/document
            - github.com/drover/drover/internal/extract
            - github.com/drover/drover/internal/fair
            - github.com/drover/drover/internal/passage
            - github.com/drover/drover/internal/robots
            - github.com/drover/drover/internal/weburl
        store-and-network:
          list-mode: lax
          files: ["**/internal/{browser,fetch,pace,store,websearch}/**", "!$test"]
          deny:
            - {pkg: github.com/drover/drover/, desc: the store and the network know nothing of what is above them}
          allow:
            - github.com/drover/drover/internal/child
            - github.com/drover/drover/internal/crawl
            - github.com/drover/drover/internal/document
            - github.com/drover/drover/internal/fair
            - github.com/drover/drover/internal/fetch
            - github.com/drover/drover/internal/weburl
            - github.com/drover/drover/schema
        adapters:
          list-mode: lax
          files: ["**/mcp/**", "**/internal/{client,firecrawl}/**", "!$test"]
          deny:
            - {pkg: github.com/drover/drover/, desc: an adapter reaches the operations through api.Caller alone}
          allow:
            - github.com/drover/drover/internal/api
            - github.com/drover/drover/internal/crawl
            - github.com/drover/drover/internal/document
            - github.com/drover/drover/internal/weburl
        operations:
          files: ["**/{activities,worker,workflows}/**", "**/internal/{control,search,service,visit,webhook}/**", "!$test"]
          deny:
            - {pkg: github.com/drover/drover/mcp, desc: it is an adapter}
            - {pkg: github.com/drover/drover/internal/httpapi, desc: it is an adapter}
            - {pkg: github.com/drover/drover/internal/node, desc: it assembles the process}
            - {pkg: github.com/drover/drover/internal/local, desc: only a command knows that a service is embedded}
        sql:
          files: ["!**/internal/{local,pgtest,store}/**", "!**/bench/**", "!$test"]
          deny:
            - {pkg: github.com/jackc/pgx, desc: all SQL is in internal/store}
        embedded-temporal:
          files: ["!**/internal/local/**"]
          deny:
            - {pkg: go.temporal.io/server, desc: it takes minutes to build}
formatters:
  enable: [gofmt]
