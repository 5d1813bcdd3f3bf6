package server_test

import (
	"encoding/json"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/drover/drover/api"
	"github.com/drover/drover/internal/server"
	"github.com/drover/drover/internal/testing/drovertest"
	"github.com/drover/drover/internal/testing/pgtest"
	"github.com/drover/drover/internal/testing/testsite"
)

func TestMain(m *testing.M) { pgtest.Main(m) }

// visitor sends requests to the handler, with one token.
type visitor struct {
	*testing.T
	drover  *drovertest.Server
	handler http.Handler
	token   string
}

func TestServer(t *testing.T) {
	drover := drovertest.Start(t, map[string]string{"DROVER_TENANT_RATE_LIMIT": "1", "DROVER_MAX_PAGES": "50"})
	handler := server.Handler(server.Config{
		Service: drover.Node.Service, Capabilities: api.Capabilities{MaxOutputChars: 16000}, Metrics: testsite.Text("the metrics"), Log: slog.New(slog.DiscardHandler),
	})
	for name, test := range map[string]func(visitor){
		"tokens": needsAToken, "probes": servesProbes, "origin": refusesOtherOrigins, "errors": codesErrors,
		"mcp": keepsMCPErrorsBrief, "rate": limitsTheRate, "export": exports,
	} {
		t.Run(name, func(t *testing.T) { test(visitor{t, drover, handler, drover.Token}) })
	}
	drover.Node.Stop()
	stopped := visitor{t, drover, handler, drover.Token}
	stopped.expect("GET /readyz", "", http.StatusServiceUnavailable, "Postgres")
	stopped.expect("GET /healthz", "", http.StatusOK, "ok")
	stopped.expect("GET /metrics", "", http.StatusOK, "the metrics")
}

func (v visitor) with(token string) visitor {
	v.token = token
	return v
}

func (v visitor) asTenant(name string) visitor {
	token, err := v.drover.CreateToken(v.Context(), api.TokenArgs{Name: name})
	if err != nil {
		v.Fatal(err)
	}
	return v.with(token.Secret)
}

func (v visitor) request(route, body string, header ...string) *http.Request {
	method, target, _ := strings.Cut(route, " ")
	r := httptest.NewRequestWithContext(v.Context(), method, "http://drover.test"+target, strings.NewReader(body))
	r.Header.Set("Authorization", "Bearer "+v.token)
	r.Header.Set("Content-Type", "application/json")
	r.Header.Set("Accept", "application/json, text/event-stream")
	for i := 0; i < len(header); i += 2 {
		r.Header.Set(header[i], header[i+1])
	}
	return r
}

func (v visitor) send(route, body string, header ...string) *httptest.ResponseRecorder {
	answer := httptest.NewRecorder()
	v.handler.ServeHTTP(answer, v.request(route, body, header...))
	return answer
}

// expect checks the status of an answer, and that its body has this part.
func (v visitor) expect(route, body string, status int, part string, header ...string) *httptest.ResponseRecorder {
	v.Helper()
	answer := v.send(route, body, header...)
	if answer.Code != status || !strings.Contains(answer.Body.String(), part) {
		v.Errorf("%s %v: got %d %.300s, want %d with %q", route, header, answer.Code, answer.Body, status, part)
	}
	return answer
}

func (v visitor) hasHeader(answer *httptest.ResponseRecorder, name, want string) {
	v.Helper()
	if got := answer.Header().Get(name); got != want {
		v.Errorf("%s is %q, want %q", name, got, want)
	}
}

func needsAToken(v visitor) {
	for _, route := range []string{"POST /api/usage", "GET /api/export", "POST /mcp", "GET /v2/crawl/active", "GET /metrics", "GET /debug/pprof/", "GET /other"} {
		for _, authorization := range []string{"", "Bearer ", "Bearer wrong", "Basic " + v.token, v.token} {
			answer := v.expect(route, "", http.StatusUnauthorized, "drover token create", "Authorization", authorization)
			v.hasHeader(answer, "WWW-Authenticate", "Bearer")
		}
	}
	v.expect("POST /api/usage", "", http.StatusOK, "tenants", "Authorization", "bearer  "+v.token)
	v.asTenant("ann").expect("GET /v2/crawl/active", "", http.StatusOK, "crawls")
}

func servesProbes(v visitor) {
	v.with("").expect("GET /healthz", "", http.StatusOK, "ok")
	v.with("").expect("GET /readyz", "", http.StatusOK, "ready")
	v.expect("GET /debug/pprof/", "", http.StatusOK, "goroutine")
	v.asTenant("bob").expect("GET /metrics", "", http.StatusUnauthorized, "FORBIDDEN")
}

func refusesOtherOrigins(v visitor) {
	for _, route := range []string{"POST /api/usage", "GET /healthz", "POST /mcp", "GET /v2/crawl/active"} {
		for _, origin := range []string{"https://other.test", "http://drover.test:81", "null"} {
			v.expect(route, "", http.StatusForbidden, "other origins", "Origin", origin)
		}
	}
	for _, origin := range []string{"http://drover.test", "https://drover.test"} {
		v.hasHeader(v.expect("POST /api/usage", "", http.StatusOK, "tenants", "Origin", origin), "X-Content-Type-Options", "nosniff")
	}
}

func codesErrors(v visitor) {
	v.expect("GET /other", "", http.StatusNotFound, "no such route")
	v.expect("POST /api/fly", "", http.StatusNotFound, "no operation")
	v.expect("POST /api/crawl_list", "{", http.StatusBadRequest, "not JSON")
	v.expect("POST /api/web_search", `{"query":"x"}`, http.StatusServiceUnavailable, "UNAVAILABLE")
	v.asTenant("cat").expect("POST /api/diagnose", "", http.StatusForbidden, "only the operator")
	v.expect("POST /api/crawl_list", strings.Repeat(" ", 17<<20), http.StatusRequestEntityTooLarge, "larger than 16 MiB")
	many := "[" + strings.Repeat("0,", 200_000) + "0]"
	v.expect("POST /api/crawl_list", many, http.StatusBadRequest, "JSON values")
	v.expect("POST /v2/crawl", many, http.StatusBadRequest, "JSON values")

	site := testsite.Start(v, testsite.Routes{})
	const details = `"mentions":[{"kind":"argument","name":"maxPages","offset":0}],"ceiling":{"bound":"maxPages","max":50}`
	v.expect("POST /api/crawl_start", `{"url":"`+site.URL+`","maxPages":51}`, http.StatusBadRequest, details)
}

const statusCall = `{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"crawl_status","arguments":{"crawlId":"none"}}}`

func keepsMCPErrorsBrief(v visitor) {
	v.expect("POST /mcp", statusCall, http.StatusOK, `{"error":{"code":"NOT_FOUND","message":"no such crawl; crawl_list shows yours"}}`)
}

func limitsTheRate(v visitor) {
	v = v.asTenant("dan")
	// until repeats a request, faster than the one a second that is allowed.
	until := func(route, body, part string) *httptest.ResponseRecorder {
		for range 200 {
			if answer := v.send(route, body); strings.Contains(answer.Body.String(), part) {
				return answer
			}
		}
		v.Fatalf("%s was never limited", route)
		return nil
	}
	answer := until("POST /api/capabilities", "", "RATE_LIMITED")
	v.hasHeader(answer, "Retry-After", "1")
	// A model sees a tool's result, and not an HTTP status.
	if tool := until("POST /mcp", statusCall, "RATE_LIMITED"); answer.Code != http.StatusTooManyRequests || tool.Code != http.StatusOK {
		v.Errorf("a call got %d, and a tool %d", answer.Code, tool.Code)
	}
}

// hookedWriter calls before ahead of each write.
type hookedWriter struct {
	http.ResponseWriter
	before func()
}

func (w hookedWriter) Write(data []byte) (int, error) {
	w.before()
	return w.ResponseWriter.Write(data)
}

func exports(v visitor) {
	// The page is longer than an export's buffer.
	site := testsite.Start(v, testsite.Routes{"*": testsite.Tree(1, 2000)})
	var status api.Status
	started := v.expect("POST /api/crawl_start", `{"url":"`+site.URL+`"}`, http.StatusOK, "running")
	if err := json.Unmarshal(started.Body.Bytes(), &status); err != nil {
		v.Fatal(err)
	}
	if _, err := v.drover.Wait(v.Context(), status.CrawlID); err != nil {
		v.Fatal(err)
	}
	route := "GET /api/export?crawlId=" + status.CrawlID + "&format="
	v.hasHeader(v.expect(route+"csv", "", http.StatusOK, site.URL), "Content-Type", "text/csv; charset=utf-8")
	v.expect(route+"pdf", "", http.StatusBadRequest, "use one of")
	v.asTenant("eve").expect(route+"csv", "", http.StatusNotFound, "no such crawl")

	defer func() {
		if cause := recover(); cause != http.ErrAbortHandler { //nolint:errorlint // net/http compares it so
			v.Errorf("the export of a crawl deleted meanwhile must break the connection, and ended with %v", cause)
		}
	}()
	deleting := hookedWriter{httptest.NewRecorder(), func() { v.send("POST /api/crawl_delete", `{"crawlId":"`+status.CrawlID+`"}`) }}
	v.handler.ServeHTTP(deleting, v.request(route+"jsonl", ""))
}
