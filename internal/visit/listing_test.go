package visit

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/drover/drover/api"
	"github.com/drover/drover/internal/crawl/sitemap"
	"github.com/drover/drover/internal/crawl/weburl"
	"github.com/drover/drover/internal/testing/testsite"
)

func urlset(targets ...string) string {
	return "<urlset><url><loc>{origin}" + strings.Join(targets, "</loc></url><url><loc>{origin}") + "</loc></url></urlset>"
}

func listedSite() routes {
	return routes{
		"/robots.txt":  testsite.Text("User-agent: *\nDisallow: /private\nCrawl-delay: 0.001\nSitemap: {origin}/index.xml"),
		"/index.xml":   serve("application/xml", "<sitemapindex><sitemap><loc>{origin}/pages.xml</loc></sitemap><sitemap><loc>{origin}/lost.xml</loc></sitemap></sitemapindex>"),
		"/pages.xml":   serve("application/xml", urlset("/a", "/b")),
		"/llms.txt":    testsite.Text("# Site\n\n- [Guide](/guide)\n"),
		"/docs":        testsite.Page("Docs", "/linked"),
		"/docs.md":     serve("text/markdown", "# Docs"),
		"/sitemap.xml": testsite.Page("The page for every path"),
	}
}

func TestListings(t *testing.T) {
	f := start(t, listedSite())
	f.equal("a seed's listings", f.seed("/docs").Listings, "[/llms.txt /docs/llms.txt /sitemap.xml /index.xml]")
	f.equal("an origin's listings", f.listing("/robots.txt").Listings, "[/llms.txt /sitemap.xml /index.xml]")
	f.equal("an index", f.listing("/index.xml").Listings, "[/pages.xml /lost.xml]")
	f.equal("a sitemap", f.listing("/pages.xml").Links, "[/a /b]")
	f.equal("an llms.txt", f.listing("/llms.txt").Links, "[/guide]")

	// Only a listing that the site named should have been there.
	f.ends(f.listing("/docs/llms.txt"), "listed")
	f.ends(f.listing("/sitemap.xml"), "listed")
	f.ends(f.listing("/lost.xml"), "listed the site answered 404 Not Found")
	f.ends(f.listing("/docs"), "listed "+sitemap.ErrNotAList.Error())
}

func TestASitemapAsTheSeedGivesItsPages(t *testing.T) {
	f := start(t, routes{"/sitemap-1.xml": serve("application/xml", urlset("/a", "/b"))})
	out := f.seed("/sitemap-1.xml")
	f.ends(out, "stored /sitemap-1.xml")
	f.equal("listed", []any{out.Listed, out.Links}, "[true [/a /b]]")
}

func TestMap(t *testing.T) {
	f := start(t, listedSite())
	for _, c := range []struct {
		seed, rule string
		limit      int
		want       string
	}{
		{"/docs", api.SitemapInclude, 9, "[/docs /linked /guide /a /b] [SITEMAP_FAILED] "},
		{"/docs", api.SitemapOnly, 9, "[/docs /guide /a /b] [SITEMAP_FAILED] "},
		{"/docs", api.SitemapSkip, 9, "[/docs /linked] [] "},
		{"/docs", api.SitemapInclude, 4, "[/docs /linked /guide /a] [] "},
		{"/missing", api.SitemapInclude, 1, "[/guide] [HTTP_ERROR] "},
		{"/missing", api.SitemapSkip, 9, "[] [] HTTP_ERROR"},
		{"/private", api.SitemapInclude, 9, "[] [] ROBOTS_DISALLOWED"},
	} {
		var urls []weburl.URL
		problems, err := f.visitor().Map(t.Context(), f.caller(), f.url(c.seed), c.rule, func(_ weburl.URL, entry sitemap.Entry) bool {
			urls = append(urls, entry.URL)
			return len(urls) < c.limit
		})
		var codes []api.Code
		for _, problem := range problems {
			codes = append(codes, problem.Code)
		}
		f.equal(fmt.Sprint(c.seed, " ", c.rule, " ", c.limit), fmt.Sprintf("%v %v %s", urls, codes, api.CodeOf(err)), c.want)
	}
}

func TestDiscover(t *testing.T) {
	f := start(t, listedSite())
	found, incomplete, err := f.visitor().Discover(t.Context(), f.caller(), f.url("/docs"))
	if err != nil || incomplete {
		t.Fatalf("incomplete: %v, error: %v", incomplete, err)
	}
	f.equal("Markdown", found.Markdown, "[{/docs.md markdown-path text/markdown}]")
	f.equal("llms.txt", found.LLMsTxt, "[{/llms.txt  text/plain}]")
	f.equal("sitemaps", found.Sitemaps, "[/index.xml]")
	f.equal("robots.txt", found.Robots, "{true 0.001}")
}

func TestDiscoverSaysWhenAPauseCutsItShort(t *testing.T) {
	f := start(t, routes{"/robots.txt": testsite.Text(""), "*": refuse(http.StatusTooManyRequests, "Retry-After", "600")})
	f.config.HostConcurrency = 1
	if _, incomplete, err := f.visitor().Discover(t.Context(), f.caller(), f.url("/docs")); err != nil || !incomplete {
		t.Errorf("incomplete: %v, error: %v", incomplete, err)
	}
	_, err := f.visitor().Raw(t.Context(), f.caller(), f.url("/docs"), api.ProxyFetchArgs{})
	f.equal("a further request", api.CodeOf(err), "RATE_LIMITED")
}

func TestRaw(t *testing.T) {
	f := start(t, routes{
		"/page":  serve("text/html; charset=windows-1252", "<h1>Caf\xe9</h1>"),
		"/moved": testsite.Redirect("/page"),
		"/file":  serve("application/pdf", "%PDF-"),
	})
	for _, c := range []struct{ target, format, want string }{
		{"/page", "", "200 text <h1>Café</h1>"},
		{"/page", "markdown", "200 text # Café\n"},
		{"/page", "base64", "200 bytes <h1>Caf\xe9</h1>"},
		{"/moved", "", "302 text "},
		{"/file", "", "200 bytes %PDF-"},
	} {
		raw := must(f.visitor().Raw(t.Context(), f.caller(), f.url(c.target), api.ProxyFetchArgs{Format: c.format}))
		body := " bytes " + string(raw.Base64)
		if raw.Text != nil {
			body = " text " + *raw.Text
		}
		f.equal(c.target+" as "+c.format, fmt.Sprint(raw.StatusCode, body), c.want)
	}
}
