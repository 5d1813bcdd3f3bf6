// Package server is the server's HTTP surface: MCP, the Firecrawl routes, the
// commands' own calls, and health and metrics. It checks who is calling, and
// holds no other logic.
package server

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"io"
	"log/slog"
	"net/http"
	"net/http/pprof"
	"strings"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/drover/drover/api"
	"github.com/drover/drover/internal/export"
	"github.com/drover/drover/internal/server/firecrawl"
	"github.com/drover/drover/internal/service"
	"github.com/drover/drover/mcp"
)

// maxRequestBytes holds 10,000 seeds of well over the usual length.
const maxRequestBytes = 16 << 20

// Probes serves what every process has: health, readiness, metrics and profiles.
func Probes(svc *service.Service) *http.ServeMux {
	mux := http.NewServeMux()
	mux.HandleFunc("GET /healthz", func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, "ok\n") })
	mux.HandleFunc("GET /readyz", func(w http.ResponseWriter, r *http.Request) {
		if err := svc.Ready(r.Context()); err != nil {
			writeError(w, err)
			return
		}
		_, _ = io.WriteString(w, "ready\n")
	})
	// These need no database, so they work when they are needed most.
	forOperator := func(pattern string, handler http.HandlerFunc) {
		mux.HandleFunc(pattern, func(w http.ResponseWriter, r *http.Request) {
			if !svc.IsOperatorToken(bearer(r)) {
				writeError(w, service.ErrUnauthorized)
				return
			}
			handler(w, r)
		})
	}
	forOperator("GET /metrics", svc.Metrics.Handler().ServeHTTP)
	forOperator("GET /debug/pprof/", pprof.Index)
	forOperator("GET /debug/pprof/profile", pprof.Profile)
	return mux
}

type tenantKey struct{}

// Handler serves every route of a server.
func Handler(svc *service.Service, log *slog.Logger) http.Handler {
	throttled := func(r *http.Request) (service.Tenant, error) {
		tenant, err := authenticate(svc, r)
		if err != nil {
			return tenant, err
		}
		return tenant, tenant.Throttle()
	}
	route := func(serve func(http.ResponseWriter, *http.Request, service.Tenant) error) http.HandlerFunc {
		return func(w http.ResponseWriter, r *http.Request) {
			tenant, err := throttled(r)
			if err == nil {
				err = serve(w, r, tenant)
			}
			if err != nil {
				writeError(w, err)
			}
		}
	}
	mux := Probes(svc)
	mux.Handle("/mcp", mcpHandler(svc, log))
	mux.Handle("POST /api/{operation}", route(serveCall))
	mux.Handle("GET /api/export", route(func(w http.ResponseWriter, r *http.Request, t service.Tenant) error { return serveExport(w, r, t, log) }))
	mux.Handle("/v2/", firecrawl.Handler(func(r *http.Request) (api.Caller, error) {
		tenant, err := throttled(r)
		if errors.Is(err, service.ErrUnauthorized) {
			err = firecrawl.ErrUnauthorized
		}
		return tenant, err
	}, log))
	mux.Handle("/", route(func(http.ResponseWriter, *http.Request, service.Tenant) error {
		return api.Errorf(api.CodeNotFound, "no such route; MCP is at /mcp, and the Firecrawl API under /v2/")
	}))
	return sameOrigin(metered(mux))
}

// sameOrigin keeps web pages from calling the server through a visitor's browser.
func sameOrigin(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		// The standard library's check lets every GET through, and ours has no reason to.
		if origin := r.Header.Get("Origin"); origin != "" && origin != "http://"+r.Host && origin != "https://"+r.Host {
			writeError(w, api.Errorf(api.CodeForbidden, "requests from other origins are refused; call Drover from a program, not from a web page"))
			return
		}
		w.Header().Set("X-Content-Type-Options", "nosniff")
		next.ServeHTTP(w, r)
	})
}

func bearer(r *http.Request) string {
	scheme, token, _ := strings.Cut(r.Header.Get("Authorization"), " ")
	if !strings.EqualFold(scheme, "Bearer") {
		return ""
	}
	return strings.TrimSpace(token)
}

func mcpHandler(svc *service.Service, log *slog.Logger) http.Handler {
	// The rate limit is applied to the tool call, so that the model is told of it.
	tools := mcp.NewServer(service.Capabilities(svc.Settings, svc.Version), func(ctx context.Context) (api.Caller, error) {
		tenant := ctx.Value(tenantKey{}).(service.Tenant)
		return tenant, tenant.Throttle()
	}, log)
	// The SDK's Host check would refuse a reverse proxy on the same machine. A
	// rebinding page gains nothing here, as it has no token.
	handler := sdk.NewStreamableHTTPHandler(func(*http.Request) *sdk.Server { return tools }, &sdk.StreamableHTTPOptions{
		Stateless: true, JSONResponse: true, MaxRequestBodyBytes: maxRequestBytes, PropagateRequestCancellation: true, DisableLocalhostProtection: true})
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		tenant, err := authenticate(svc, r)
		if err != nil {
			writeError(w, err)
			return
		}
		handler.ServeHTTP(w, r.WithContext(context.WithValue(r.Context(), tenantKey{}, tenant)))
	})
}

func serveCall(w http.ResponseWriter, r *http.Request, tenant service.Tenant) error {
	args, err := io.ReadAll(http.MaxBytesReader(w, r.Body, maxRequestBytes))
	if err != nil {
		return err
	}
	result, err := tenant.Call(r.Context(), r.PathValue("operation"), args)
	if err != nil {
		return err
	}
	w.Header().Set("Content-Type", "application/json")
	_, _ = w.Write(result) // a caller who has gone needs no error
	return nil
}

func serveExport(w http.ResponseWriter, r *http.Request, tenant service.Tenant, log *slog.Logger) error {
	format := r.FormValue("format")
	write, err := tenant.Export(r.Context(), r.FormValue("crawlId"), format)
	if err != nil {
		return err
	}
	w.Header().Set("Content-Type", export.ContentType(format))
	out := bufio.NewWriterSize(w, 1<<16)
	if err := errors.Join(write(out), out.Flush()); err != nil {
		log.Warn("an export was cut short", "error", err)
		// A broken connection is the only way left to say that this is not all of it.
		panic(http.ErrAbortHandler)
	}
	return nil
}

var statusByCode = map[api.Code]int{
	api.CodeInvalidArgument: http.StatusBadRequest, api.CodeNotFound: http.StatusNotFound, api.CodeConflict: http.StatusConflict,
	api.CodeForbidden: http.StatusForbidden, api.CodeRateLimited: http.StatusTooManyRequests,
	api.CodeUnavailable: http.StatusServiceUnavailable, api.CodeInternal: http.StatusInternalServerError,
}

func writeError(w http.ResponseWriter, err error) {
	coded, ok := errors.AsType[*api.Error](err)
	if !ok {
		coded = api.Errorf(api.CodeInvalidArgument, "the request cannot be read: %v", err)
	}
	status := statusByCode[coded.Code]
	if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
		status, coded = http.StatusRequestEntityTooLarge, api.Errorf(api.CodeInvalidArgument, "the request is larger than %d MiB; send less at once", maxRequestBytes>>20)
	}
	if errors.Is(err, service.ErrUnauthorized) {
		w.Header().Set("WWW-Authenticate", "Bearer")
		status, coded = http.StatusUnauthorized, api.Errorf(api.CodeForbidden, "%v; the operator makes one with `drover token create NAME`", err)
	}
	if status == http.StatusTooManyRequests {
		w.Header().Set("Retry-After", "1")
	}
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(api.Failure{Error: coded}) // a caller who has gone needs no error
}
