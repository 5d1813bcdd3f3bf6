package node_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"

	"github.com/drover/drover/api"
	"github.com/drover/drover/internal/testing/drovertest"
	site "github.com/drover/drover/internal/testing/testsite"
)

// problems are written as CODE:count, in order.
func problems(list []api.Problem) string {
	var words []string
	for _, problem := range list {
		words = append(words, fmt.Sprintf("%s:%d", problem.Code, problem.Count))
	}
	return strings.Join(words, " ")
}

func lines(n int, format string) string {
	var text strings.Builder
	for i := range n {
		fmt.Fprintf(&text, format+"\n", i)
	}
	return text.String()
}

func (u user) resume(args api.ResumeArgs) api.Status { return u.wait(do(u, api.Resume, args)) }

func TestProblems(t *testing.T) {
	together(t, map[string]string{"DROVER_MAX_RESPONSE_BYTES": "100KB"}, map[string]func(user){
		"a sitemap that fails is named, and tried again": func(u user) {
			s := u.site(site.Routes{"/": site.Page("Home"), "/a": site.Page("A"), "/sitemap.xml": site.Reply(500, "")})
			status := u.crawl(api.StartArgs{URL: s.URL})
			equal(u, "problems", problems(status.Problems), "SITEMAP_FAILED:1")
			u.contains("message", status.Problems[0].Message, "/sitemap.xml: the site answered 500")
			equal(u, "its outcome", u.fate(status, s.URL+"/sitemap.xml").Outcome, api.OutcomeFailed)
			equal(u, "a map's", problems(do(u, api.Map, api.MapArgs{URL: s.URL}).Problems), "SITEMAP_FAILED:1")
			s.Set("/sitemap.xml", site.Text("{origin}/a"))
			equal(u, "a short map's", problems(do(u, api.Map, api.MapArgs{URL: s.URL, Limit: 1}).Problems), "LIMIT_REACHED:1")
			equal(u, "a full map's", problems(do(u, api.Map, api.MapArgs{URL: s.URL, Limit: 2}).Problems), "")
			status = u.resume(api.ResumeArgs{CrawlID: status.CrawlID, RetryFailed: true})
			equal(u, "afterwards", problems(status.Problems), "")
			u.has(status, "/ /a")
		},
		"a missing sitemap is one only if the site named it": func(u user) {
			s := u.site(site.Routes{"/robots.txt": site.Text("Sitemap: {origin}/gone.xml\nSitemap: {origin}/page.xml"),
				"/gone.xml": http.NotFound, "/llms.txt": site.Reply(403, ""), "*": site.Page("Any path")})
			equal(u, "problems", problems(u.crawl(api.StartArgs{URL: s.URL}).Problems), "SITEMAP_FAILED:2")
		},
		"a forbidden sitemap is one only if the site named it": func(u user) {
			s := u.site(site.Routes{"/robots.txt": site.Text("User-agent: *\nDisallow: /*.xml\nSitemap: {origin}/pages.xml"), "/": site.Page("Home")})
			status := u.crawl(api.StartArgs{URL: s.URL})
			equal(u, "problems", problems(status.Problems), "SITEMAP_FAILED:1")
			u.contains("message", fmt.Sprint(status.Problems), "/pages.xml: robots.txt forbids it")
			equal(u, "a map's", problems(do(u, api.Map, api.MapArgs{URL: s.URL}).Problems), "SITEMAP_FAILED:1")
			equal(u, "requests for it", len(s.Hits("/pages.xml")), 0)
		},
		"cut pages, long links and failures, but not dead links": func(u user) {
			s := u.site(site.Routes{"/": site.Page("Home", "/long", "/closed", "/dead", "/"+strings.Repeat("x", 5000)),
				"/long": site.Text(strings.Repeat("word ", 30_000)), "/closed": site.Reply(403, "")})
			status := u.crawl(api.StartArgs{URL: s.URL})
			equal(u, "problems", problems(status.Problems), "HTTP_ERROR:1 TRUNCATED:1 URL_TOO_LONG:1")
			s.Set("/closed", site.Page("Open"))
			equal(u, "after a retry", problems(u.resume(api.ResumeArgs{CrawlID: status.CrawlID, RetryFailed: true}).Problems), "TRUNCATED:1 URL_TOO_LONG:1")
		},
	})
}

func TestLimits(t *testing.T) {
	together(t, nil, map[string]func(user){
		"sitemaps count toward maxBytes": func(u user) {
			s := u.site(site.Routes{"/": site.Page("Home"), "/robots.txt": site.Text(lines(30, "Sitemap: {origin}/%d.txt")), "/llms.txt": http.NotFound,
				"*": site.Text(lines(2000, "{origin}/shop/%d"))})
			status := u.crawl(api.StartArgs{URL: s.URL, BoundsArgs: api.BoundsArgs{MaxBytes: 10_000}})
			equal(u, "stopped by", status.StoppedBy, api.StopMaxBytes)
			equal(u, "requests for the last", len(s.Hits("/29.txt")), 0)
		},
		"a sitemap's URLs outside the scope are not all kept, and yet a wider scope finds them": func(u user) {
			s := u.site(site.Routes{"/sitemap.xml": site.Text(lines(45_000, "{origin}/shop/%d") + "{origin}/docs/last"),
				"/docs/intro": site.Page("Intro"), "/docs/last": site.Page("Last")})
			status := u.crawl(api.StartArgs{URL: s.URL + "/docs/intro"})
			u.has(status, "/docs/intro /docs/last")
			equal(u, "few are kept", status.Counts.Skipped < 11_000, true)
			u.contains("one that is not", u.fate(status, s.URL+"/shop/44000").Detail, "too many to record")
			status = u.resume(api.ResumeArgs{CrawlID: status.CrawlID, ScopeArgs: api.ScopeArgs{Scope: api.ScopeHost}, BoundsArgs: api.BoundsArgs{MaxPages: 50}})
			equal(u, "known", status.Counts.Remaining+status.Counts.Failed, 45_000)
		},
		"a sitemap as the seed lists its pages, with sitemap only too": func(u user) {
			s := u.site(site.Routes{"/sitemap.xml": site.Text(lines(25_000, "{origin}/%d"))})
			status := u.crawl(api.StartArgs{URL: s.URL + "/sitemap.xml", ScopeArgs: api.ScopeArgs{Scope: api.ScopeHost, Sitemap: api.SitemapOnly}, BoundsArgs: api.BoundsArgs{MaxPages: 1}})
			equal(u, "counts", status.Counts, api.Counts{Stored: 1, Remaining: 25_000})
		},
		"an impossible host fails its own page": func(u user) {
			long := "http://" + strings.Repeat("abcdefghi.", 300) + "localhost/"
			status := u.crawl(api.StartArgs{URL: u.site(site.Routes{"/": site.Redirect(long)}).URL})
			u.contains("error", status.Error.Error(), "longer than the 253 bytes")
			refused(u, api.Start, api.StartArgs{URL: long}, api.CodeInvalidArgument, "253 bytes")
		},
		"a pause for one tenant's key holds back no other": func(operator user) {
			keyed, other := operator.as(operator.token("keyed")), operator.as(operator.token("other"))
			s := operator.site(site.Routes{"/api": site.Reply(429, "", "Retry-After", "3600"), "/": site.Page("Open")})
			key := api.ContentArgs{Options: api.Options{Headers: map[string]string{"X-Api-Key": private}}}
			for _, path := range []string{"/api", "/"} {
				id := do(keyed, api.Start, api.StartArgs{URL: s.URL + path, ContentArgs: key}).CrawlID
				keyed.until("the pause", func() bool { return keyed.status(id).WaitingOnCode == api.WaitHostPaused })
			}
			equal(keyed, "requests with the key", len(s.Hits("/api"))+len(s.Hits("/")), 1)
			equal(other, "state", do(other, api.Scrape, api.ScrapeArgs{URL: s.URL}).State, api.StateCompleted)
		},
		"patterns that would be slow are refused": func(u user) {
			url := u.site(nil).URL
			refused(u, api.Start, api.StartArgs{URL: url, Regexps: &api.RegexpArgs{Exclude: strings.Fields(lines(30, "[a-z]{1000}%d"))}}, api.CodeInvalidArgument, "too large together")
			refused(u, api.Start, api.StartArgs{URL: url, ScopeArgs: api.ScopeArgs{ExcludeURLs: strings.Fields(lines(100, "/%04000d"))}}, api.CodeInvalidArgument, "the limit is 256")
			_, err := u.Call(u.Context(), string(api.Start), []byte(`{"urls":[`+strings.Repeat("0,", 300_000)+`0]}`))
			u.contains("too many values", fmt.Sprint(err), "more than 200000 JSON values")
		},
		"a long outline comes in parts": func(u user) {
			s := u.site(site.Routes{"/log.md": site.Reply(200, lines(12_000, "## Day %d\n\nCalm.\n"), "Content-Type", "text/markdown")})
			args := api.ReadArgs{Ref: do(u, api.Scrape, api.ScrapeArgs{URL: s.URL + "/log.md"}).Pages[0].MarkdownRef, Outline: true}
			headings, calls := 0, 0
			for next := new(0); next != nil; calls++ {
				args.Offset = *next
				chunk := do(u, api.Read, args)
				headings, next = headings+len(chunk.Outline), chunk.NextOffset
			}
			equal(u, "headings and calls", [2]int{headings, calls}, [2]int{12_000, 3})
		},
	})
}

func TestWorkWaitsForMemoryAndGivesItBack(t *testing.T) {
	server := drovertest.Start(t, nil)
	u, memory := user{t, server, server}, server.Node.Memory()
	// All that there is, and then the one hold that may pass it.
	within, beyond := server.Node.Service.As("rival").NewMemory(), server.Node.Service.As("rival").NewMemory()
	budget := server.Node.Settings.MemoryPlan().Budget
	check(t, within.Grow(t.Context(), budget.Shared))
	check(t, beyond.Grow(t.Context(), budget.Most()))

	s := u.site(site.Routes{"/": site.Page("Small"), "/large": site.Text(strings.Repeat("word ", 3<<20))})
	large := do(u, api.Start, api.StartArgs{URL: s.URL + "/large"})
	u.until("the wait to show", func() bool { return u.status(large.CrawlID).WaitingOnCode == api.WaitMemory })
	rival := u.as(u.token("small"))
	equal(u, "a small page meanwhile", do(rival, api.Scrape, api.ScrapeArgs{URL: s.URL}).State, api.StateCompleted)
	within.Release()
	beyond.Release()
	equal(u, "the large one's length", len(u.text(u.rows(u.wait(large))["/large"].MarkdownRef)), 15<<20)
	u.until("all memory to be given back", func() bool { return memory.Used() == 0 })
}

func TestAStalledCrawlShowsEverywhere(t *testing.T) {
	server := drovertest.Start(t, nil)
	u := user{t, server, server}
	conn, err := pgx.Connect(t.Context(), server.Node.DatabaseURL)
	check(t, err)
	defer conn.Close(t.Context())
	execute := func(sql string) {
		_, err := conn.Exec(t.Context(), sql)
		check(t, err)
	}
	execute(`ALTER TABLE hosts RENAME TO away`)
	status := do(u, api.Start, api.StartArgs{URL: u.site(site.Routes{"/": site.Page("Home")}).URL})
	execute(`UPDATE clock SET seconds = seconds + 60`)
	u.until("the status", func() bool { return u.status(status.CrawlID).WaitingOnCode == api.WaitDatabase })
	u.contains("doctor", fmt.Sprint(do(u, api.Diagnose, api.None{})), "{crawls false 1 stalled; "+status.CrawlID)
	_, metrics := u.request("GET", "/metrics", "Authorization", "Bearer "+server.Token)
	u.contains("metrics", metrics, "drover_stalled_crawls 1")

	// A host that the database rejects spends its tries, and fails.
	execute(`ALTER TABLE away ADD CHECK (host = '')`)
	execute(`ALTER TABLE away RENAME TO hosts`)
	u.contains("the end", u.wait(status).Error.Error(), "the worker's log has the cause")
}
