package browser

import (
	"cmp"
	"context"
	"errors"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/drover/drover/api"
	"github.com/drover/drover/internal/crawl/weburl"
	"github.com/drover/drover/internal/fetch"
)

const testAgent = "Drover/test"

// rig is a renderer that can reach the sites opened to it, and nothing else on this machine.
type rig struct {
	Renderer
	client *fetch.Client

	mu     sync.Mutex
	opened []string
}

// shared serves the tests that leave the browser as they found it.
var shared *rig

// lookups counts attempts to resolve a name, none of which leaves this process.
var lookups atomic.Int64

func TestMain(m *testing.M) {
	net.DefaultResolver = &net.Resolver{PreferGo: true, Dial: func(context.Context, string, string) (net.Conn, error) {
		lookups.Add(1)
		return nil, errors.New("tests resolve no names")
	}}
	var err error
	shared, err = buildRig(Config{}, fetch.Config{})
	if err != nil {
		panic(err)
	}
	code := m.Run()
	shared.Close()
	os.Exit(code)
}

func buildRig(config Config, network fetch.Config) (*rig, error) {
	network.UserAgent = testAgent
	client, err := fetch.NewClient(network)
	if err != nil {
		return nil, err
	}
	config.Client, config.Path = client, cmp.Or(config.Path, os.Getenv("DROVER_BROWSER"))
	config.NoSandbox = os.Getenv("DROVER_BROWSER_NO_SANDBOX") == "true"
	renderer, err := New(config)
	return &rig{Renderer: renderer, client: client}, err
}

func newRig(t testing.TB, config Config, network fetch.Config) *rig {
	t.Helper()
	r, err := buildRig(config, network)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(r.Close)
	return r
}

func (r *rig) open(address net.Addr) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.opened = append(r.opened, address.String())
	r.client.Guard().Set(fetch.Policy{Opened: r.opened})
}

// routes map a path to HTML or to an http.HandlerFunc.
type routes map[string]any

// site is a loopback server that records its requests.
type site struct {
	*httptest.Server
	mu       sync.Mutex
	requests []*http.Request
}

func unstartedSite(t testing.TB, pages routes) *site {
	s := &site{}
	s.Server = httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		s.mu.Lock()
		s.requests = append(s.requests, r)
		s.mu.Unlock()
		switch answer := pages[r.URL.Path].(type) {
		case string:
			w.Header().Set("Content-Type", "text/html")
			_, _ = w.Write([]byte(answer))
		case func(http.ResponseWriter, *http.Request):
			answer(w, r)
		case http.Handler:
			answer.ServeHTTP(w, r)
		default:
			http.NotFound(w, r)
		}
	}))
	s.Config.ErrorLog = discardLog()
	t.Cleanup(func() {
		s.CloseClientConnections()
		s.Close()
	})
	return s
}

func closedSite(t testing.TB, pages routes) *site {
	s := unstartedSite(t, pages)
	s.Start()
	return s
}

func (r *rig) site(t testing.TB, pages routes) *site {
	s := closedSite(t, pages)
	r.open(s.Listener.Addr())
	return s
}

// asked returns the requests for path, or all of them for "".
func (s *site) asked(path string) []*http.Request {
	s.mu.Lock()
	defer s.mu.Unlock()
	var found []*http.Request
	for _, r := range s.requests {
		if path == "" || r.URL.Path == path {
			found = append(found, r)
		}
	}
	return found
}

func parse(t testing.TB, text string) weburl.URL {
	t.Helper()
	u, err := weburl.Parse(text)
	if err != nil {
		t.Fatal(err)
	}
	return u
}

// request fetches the page, as a crawl does before it renders.
func (r *rig) request(t testing.TB, address string, actions ...api.Action) Request {
	t.Helper()
	u := parse(t, address)
	document, err := r.client.Do(t.Context(), fetch.Request{URL: u})
	if err != nil {
		t.Fatal(err)
	}
	return Request{Session: t.Name(), URL: u, Document: document, Options: api.Options{JSRender: &api.JSRender{Actions: actions}}}
}

func (r *rig) mustRender(t testing.TB, req Request) *Result {
	t.Helper()
	result, err := r.Render(t.Context(), req)
	if err != nil {
		t.Fatal(err)
	}
	return result
}

func wantHTML(t testing.TB, result *Result, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(string(result.HTML), part) {
			t.Errorf("the HTML lacks %q:\n%.3000s", part, result.HTML)
		}
	}
}

func wantError(t testing.TB, err error, code api.Code, parts ...string) {
	t.Helper()
	if api.CodeOf(err) != code {
		t.Fatalf("got %v, want %s", err, code)
	}
	for _, part := range parts {
		if !strings.Contains(err.Error(), part) {
			t.Errorf("%q lacks %q", err, part)
		}
	}
}

// say lets a page's script report to the test, in a form that its own source does not contain.
const say = `<script>const say = (key, value) => document.documentElement.append(Object.assign(document.createElement("p"), {textContent: key + "=" + value}))</script>`
