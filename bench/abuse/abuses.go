package main

import (
	"bytes"
	"compress/gzip"
	"context"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/drover/drover/api"
	"github.com/drover/drover/bench/rig"
	"github.com/drover/drover/internal/testing/testsite"
)

// abuse is one thing that a site or a caller can do, within the stated limits.
type abuse struct {
	name string
	// size is the usual number of its pages, hosts, crawls or callers.
	size  int
	start func(w *world, size int)
	// innocent, if set, is a scrape that needs what the abuse takes.
	innocent func(*world)
}

var abuses = []abuse{
	{name: "costly selectors", size: 4, start: costlySelectors},
	{name: "long host names", size: 4, start: longHostNames},
	{name: "robots rules", size: 1, start: robotsRules},
	{name: "path expressions", size: 20, start: pathExpressions},
	{name: "dripping hosts", size: 260, start: drippingHosts},
	{name: "a key's pause", size: 1, start: pausedKey},
	{name: "huge sitemaps", size: 40, start: hugeSitemaps},
	{name: "large pages", size: 100, start: largePages(paragraphs)},
	{name: "dense pages", size: 100, start: largePages(strings.Repeat("<b>x", 3_750_000))},
	{name: "outline reads", size: 200, start: outlineReads},
	{name: "large requests", size: 20, start: largeRequests},
	{name: "slow PDFs", size: 8, start: slowPDFs, innocent: func(w *world) { w.scrape(api.ScrapeArgs{URL: w.site + "/times.pdf"}) }},
	{name: "long renders", size: 8, start: longRenders, innocent: func(w *world) { w.scrape(api.ScrapeArgs{URL: w.site, ContentArgs: rendered(0)}) }},
	{name: "old scrapes", size: 200_000, start: oldScrapes},
}

// paragraphs are 15 MB.
var paragraphs = strings.Repeat("<h2>Log</h2>"+strings.Repeat("<p>Plain words for a plain page, and some more of them to fill a line.</p>\n", 10), 20_000)

func options(o api.Options) api.ContentArgs { return api.ContentArgs{Options: o} }

func rendered(waitFor int) api.ContentArgs {
	return options(api.Options{JSRender: &api.JSRender{WaitFor: waitFor}})
}

func repeated(n int, format string) string {
	var text strings.Builder
	for i := range n {
		fmt.Fprintf(&text, format, i)
	}
	return text.String()
}

func html(body string) http.HandlerFunc {
	return testsite.Reply(http.StatusOK, "<!doctype html><title>Page</title>"+body, "Content-Type", "text/html")
}

func gzipped(body string) http.HandlerFunc {
	var packed bytes.Buffer
	writer := gzip.NewWriter(&packed)
	rig.Must(io.WriteString(writer, "<!doctype html><title>Page</title><main>"+body))
	rig.Check(writer.Close())
	return testsite.Reply(http.StatusOK, packed.String(), "Content-Type", "text/html", "Content-Encoding", "gzip")
}

var manyLinks = html(repeated(10_000, `<a href="/`+strings.Repeat("a", 200)+`/%d">more</a>`))

func costlySelectors(w *world, pages int) {
	deep := strings.Repeat(strings.Repeat("<div>", 40)+"words"+strings.Repeat("</div>", 40), 2000)
	w.crawl(api.StartArgs{URLs: w.serve(pages, testsite.Routes{"/": html(deep)}),
		ContentArgs: options(api.Options{ExcludeTags: []string{"nav" + strings.Repeat(" div", 20), "div:has(div div nav) ~ div"}})})
}

func longHostNames(w *world, crawls int) {
	name := ""
	for len(name) < 3000 {
		name += strings.ToLower(rand.Text()) + "."
	}
	for _, origin := range w.serve(crawls, testsite.Routes{"/": testsite.Redirect("http://" + name + "localhost/")}) {
		w.crawl(api.StartArgs{URL: origin})
	}
}

func robotsRules(w *world, hosts int) {
	rules := testsite.Text("User-agent: *\n" + repeated(40_000, "Disallow: /*aaa%db\n"))
	for _, origin := range w.serve(hosts, testsite.Routes{"/robots.txt": rules, "*": manyLinks}) {
		w.crawl(api.StartArgs{URL: origin})
	}
}

func pathExpressions(w *world, expressions int) {
	w.crawl(api.StartArgs{URLs: w.serve(1, testsite.Routes{"*": manyLinks}),
		Regexps: &api.RegexpArgs{Exclude: strings.Fields(repeated(expressions, "(a|aa){1,12}.*b%d "))}})
}

func drippingHosts(w *world, hosts int) {
	drip := func(rw http.ResponseWriter, r *http.Request) {
		for r.Context().Err() == nil {
			_, _ = io.WriteString(rw, "<p>drip") // the loop ends when the crawler hangs up
			_ = http.NewResponseController(rw).Flush()
			time.Sleep(time.Second)
		}
	}
	var seeds []string
	for _, origin := range w.serve(hosts, testsite.Routes{"/1": drip, "/2": drip}) {
		seeds = append(seeds, origin+"/1", origin+"/2")
	}
	w.crawl(api.StartArgs{URLs: seeds})
}

func pausedKey(w *world, crawls int) {
	for range crawls {
		w.crawl(api.StartArgs{URL: w.site, ContentArgs: options(api.Options{Headers: map[string]string{rivalHeader: rand.Text()}})})
	}
}

func hugeSitemaps(w *world, files int) {
	w.crawl(api.StartArgs{URL: w.serve(1, testsite.Routes{
		"/docs/": testsite.Page("Docs", "/docs/a"), "/docs/a": testsite.Page("A"), "/robots.txt": http.NotFound,
		"/sitemap.xml": testsite.Text("<sitemapindex>" + repeated(files, "<sitemap><loc>{origin}/part%d</loc></sitemap>") + "</sitemapindex>"),
		"*": func(rw http.ResponseWriter, r *http.Request) {
			testsite.Text(repeated(50_000, "{origin}/shop"+r.URL.Path+"/%d\n"))(rw, r)
		},
	})[0] + "/docs/"})
}

func largePages(body string) func(*world, int) {
	return func(w *world, hosts int) {
		w.crawl(api.StartArgs{URLs: w.serve(hosts, testsite.Routes{"/": gzipped(body)}), BoundsArgs: api.BoundsArgs{MaxBytes: 1 << 36}})
	}
}

func outlineReads(w *world, callers int) {
	scraped := rig.Do(w.rival, api.Scrape, api.ScrapeArgs{URLs: w.serve(1, testsite.Routes{"/": gzipped(paragraphs)})})
	w.crawls = append(w.crawls, scraped.CrawlID)
	w.call(callers, string(api.Read), rig.Must(json.Marshal(api.ReadArgs{Ref: scraped.Pages[0].MarkdownRef, Outline: true})))
}

func largeRequests(w *world, callers int) {
	seeds := strings.Fields(repeated(10_000, "not-a-scheme:"+strings.Repeat("x", 1500)+"%d "))
	w.call(callers, string(api.Start), rig.Must(json.Marshal(api.StartArgs{URLs: seeds})))
}

func slowPDFs(w *world, files int) {
	w.crawl(api.StartArgs{URLs: w.serve(files, testsite.Routes{"/": testsite.ServePDF(testsite.SlowPDF())})})
}

func longRenders(w *world, pages int) {
	w.crawl(api.StartArgs{URLs: w.serve(pages, testsite.Routes{"/": testsite.Page("Slow")}), ContentArgs: rendered(60_000)})
}

// oldScrapes copies one of the innocent tenant's own scrapes, as making so many would take hours.
func oldScrapes(w *world, scrapes int) {
	ctx := context.Background()
	conn := rig.Must(pgx.Connect(ctx, w.Info.DatabaseURL))
	defer conn.Close(ctx)
	rig.Must(conn.Exec(ctx, `SET session_replication_role = replica`)) // no triggers, so that nothing is queued for the index
	rig.Must(conn.Exec(ctx, `
		INSERT INTO crawls (public_id, series_id, tenant, url, is_scrape, spec, roots, options_digest, state, progress, ended_at)
		SELECT gen_random_uuid(), gen_random_uuid(), tenant, url, is_scrape, spec, roots, options_digest, state, progress, ended_at
		FROM (SELECT * FROM crawls WHERE tenant = 'innocent' AND state = 'completed' LIMIT 1) one, generate_series(1, $1)`, scrapes))
}
