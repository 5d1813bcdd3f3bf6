package node_test

import (
	"io"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/drover/drover/api"
	"github.com/drover/drover/client"
	"github.com/drover/drover/internal/node"
	site "github.com/drover/drover/internal/testing/testsite"
)

func (u user) token(tenant string) string {
	return do(u, api.CreateToken, api.TokenArgs{Name: tenant}).Secret
}

func (u user) as(token string) user { return user{u.T, client.New(u.server.APIURL, token), u.server} }

func (u user) request(method, path string, header ...string) (status int, body string) {
	request, err := http.NewRequestWithContext(u.Context(), method, u.server.APIURL+path,
		strings.NewReader(`{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"crawl_list"}}`))
	if err != nil {
		u.Fatal(err)
	}
	request.Header = http.Header{"Content-Type": {"application/json"}, "Accept": {"application/json, text/event-stream"}}
	for i := 0; i < len(header); i += 2 {
		request.Header.Set(header[i], header[i+1])
	}
	response, err := u.site(nil).Client().Do(request)
	if err != nil {
		u.Fatal(err)
	}
	defer response.Body.Close()
	text, _ := io.ReadAll(response.Body)
	return response.StatusCode, string(text)
}

func TestTenants(t *testing.T) {
	settings := map[string]string{"DROVER_TENANT_MAX_RUNNING": "1", "DROVER_TENANT_MAX_STORED_BYTES": "2000", "DROVER_TENANT_RATE_LIMIT": "10"}
	together(t, settings, map[string]func(user){
		"each sees only its own": func(operator user) {
			owner, rival := operator.as(operator.token("owner")), operator.as(operator.token("rival"))
			s := operator.site(site.Routes{"/": site.Page("Bollards")})
			scrape := api.ScrapeArgs{URL: s.URL, MaxAgeSeconds: 600}
			scraped := do(owner, api.Scrape, scrape)
			id := scraped.CrawlID
			for _, other := range []user{rival, operator} {
				refused(other, api.GetStatus, api.StatusArgs{CrawlID: id}, api.CodeNotFound, "")
				refused(other, api.Read, api.ReadArgs{Ref: scraped.Pages[0].MarkdownRef}, api.CodeNotFound, "")
				refused(other, api.Search, api.SearchArgs{CrawlID: id, Query: "bollards"}, api.CodeNotFound, "")
				refused(other, api.Refresh, api.RefreshArgs{CrawlID: id}, api.CodeNotFound, "")
			}
			refused(rival, api.Stop, api.CrawlArgs{CrawlID: id}, api.CodeNotFound, "")
			refused(rival, api.Delete, api.CrawlArgs{CrawlID: id}, api.CodeNotFound, "")
			refused(rival, api.Allow, api.AllowArgs{Address: "10.0.0.0/8"}, api.CodeForbidden, "operator")
			refused(rival, api.CreateToken, api.TokenArgs{Name: "owner"}, api.CodeForbidden, "operator")
			equal(rival, "listed", len(do(rival, api.List, api.ListArgs{IncludeScrapes: true}).Crawls), 0)
			equal(rival, "usages", len(do(rival, api.GetUsage, api.None{}).Tenants), 1)
			equal(operator, "whose", do(operator, api.List, api.ListArgs{IncludeScrapes: true, URLPrefix: s.URL + "/"}).Crawls[0].Tenant, "owner")
			do(rival, api.Scrape, scrape)
			equal(rival, "requests, as a copy is its owner's", len(s.Hits("/")), 2)
			do(operator, api.Delete, api.CrawlArgs{CrawlID: id})
		},
		"limits on running crawls and stored bytes": func(operator user) {
			u := operator.as(operator.token("greedy"))
			s := u.site(site.Routes{"*": site.Slow(100*time.Millisecond, site.Tree(5000, 1))})
			status := do(u, api.Start, api.StartArgs{URL: s.URL, BoundsArgs: api.BoundsArgs{MaxPages: 5000}})
			refused(u, api.Scrape, api.ScrapeArgs{URL: s.URL}, api.CodeRateLimited, "DROVER_TENANT_MAX_RUNNING")
			u.contains("hint", u.wait(status).Hint, "storage is full")
			refused(u, api.Resume, api.ResumeArgs{CrawlID: status.CrawlID}, api.CodeRateLimited, "DROVER_TENANT_MAX_STORED_BYTES")
			equal(u, "stopped within a few batches", u.status(status.CrawlID).Counts.Stored < 200, true)
			do(u, api.Delete, api.CrawlArgs{CrawlID: status.CrawlID})
			do(u, api.Scrape, api.ScrapeArgs{URL: s.URL})
		},
		"HTTP needs a token, from no other origin, within the rate": func(u user) {
			bearer := "Bearer " + u.token("web")
			for want, request := range map[int][]string{
				401: {"POST", "/mcp"}, 403: {"POST", "/mcp", "Authorization", bearer, "Origin", "https://evil.example"},
				200: {"POST", "/mcp", "Authorization", bearer}, 404: {"GET", "/nothing", "Authorization", bearer},
			} {
				got, _ := u.request(request[0], request[1], request[2:]...)
				equal(u, strings.Join(request[:2], " "), got, want)
			}
			for path, want := range map[string]int{"/healthz": 200, "/readyz": 200, "/metrics": 401, "/debug/pprof/": 401} {
				got, _ := u.request("GET", path, "Authorization", bearer)
				equal(u, path, got, want)
			}
			_, metrics := u.request("GET", "/metrics", "Authorization", "Bearer "+u.server.Token)
			u.contains("metrics", metrics, "drover_workers 1")
			u.until("the rate limit", func() bool {
				_, body := u.request("POST", "/mcp", "Authorization", bearer)
				return strings.Contains(body, "RATE_LIMITED")
			})
			do(u, api.RevokeTokens, api.TokenArgs{Name: "web"})
			got, _ := u.request("POST", "/mcp", "Authorization", bearer)
			equal(u, "once revoked", got, 401)
		},
	})
}

func TestTheOperatorsPolicy(t *testing.T) {
	together(t, map[string]string{"DROVER_ALLOW_NETWORKS": "", "DROVER_DENY_HOSTS": "localhost"}, map[string]func(user){
		"one port opens and closes at once": func(u user) {
			s := u.site(site.Routes{"/": site.Page("Seed")})
			failure := func(url string) string {
				if err := do(u, api.Scrape, api.ScrapeArgs{URL: url}).Pages[0].Error; err != nil {
					return err.Error()
				}
				return ""
			}
			address := s.Listener.Addr().String()
			u.contains("closed", failure(s.URL), "drover allow "+address)
			do(u, api.Allow, api.AllowArgs{Address: address})
			equal(u, "open", failure(s.URL), "")
			u.contains("a denied name", failure(strings.Replace(s.URL, "127.0.0.1", "localhost", 1)), "BLOCKED_ADDRESS")
			do(u, api.Allow, api.AllowArgs{Address: address, Remove: true})
			u.contains("closed again", failure(s.URL), "BLOCKED_ADDRESS")
			do(u, api.Allow, api.AllowArgs{Address: strings.TrimPrefix(u.server.APIURL, "http://")})
			u.contains("its own port", failure(u.server.APIURL+"/healthz"), "BLOCKED_ADDRESS")
		},
		"a worker must share it": func(u user) {
			for variable, edit := range map[string]func(*node.Config){
				"DROVER_SECRET_KEY":    func(c *node.Config) { c.Settings.SecretKey = "another key altogether" },
				"DROVER_HOST_INTERVAL": func(c *node.Config) { c.Settings.HostInterval = time.Second },
			} {
				config := u.server.Node.Config
				config.Serve, config.Listener = false, nil
				edit(&config)
				if _, err := node.Start(u.Context(), config); err == nil || !strings.Contains(err.Error(), "worker's "+variable+" differs") {
					u.Errorf("got %v", err)
				}
			}
		},
	})
}
