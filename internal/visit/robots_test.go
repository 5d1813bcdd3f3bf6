package visit

import (
	"net/http"
	"testing"

	"github.com/drover/drover/internal/testing/testsite"
)

func TestRobotsIsReadOnceAndObeyed(t *testing.T) {
	f := start(t, routes{"/robots.txt": testsite.Text("User-agent: *\nContent-Signal: ai-train=no\nDisallow: /private"), "*": testsite.Page("Page")})
	f.equal("a link before the rules are known", f.job().Screen(f.url("/private")).Reason, "")
	f.equal("the content signal", f.link("/").Record.Page.ContentSignal, "ai-train=no")
	f.equal("a link after", f.job().Screen(f.url("/private")).Reason, "robots")
	f.ends(f.link("/private"), "skipped robots Disallow: /private")
	f.ends(f.seed("/private"), "failed ROBOTS_DISALLOWED")
	f.equal("requests", f.requested(), "[/robots.txt /]")
}

func TestRobotsCanBeIgnored(t *testing.T) {
	f := start(t, routes{"/robots.txt": testsite.Text("User-agent: *\nDisallow: /"), "/": testsite.Page("Page")})
	f.spec.IgnoreRobots = true
	f.ends(f.link("/"), "stored /")
}

func TestNothingIsFetchedWhileRobotsFails(t *testing.T) {
	f := start(t, routes{"/robots.txt": refuse(http.StatusInternalServerError), "/": testsite.Page("Page")})
	f.ends(f.link("/"), "retry")
	f.ends(f.lastTry("/"), "failed ROBOTS_UNREACHABLE")
	f.equal("requests for the page", len(f.site.Hits("/")), "0")
}

func TestAPagesOwnDirectives(t *testing.T) {
	f := start(t, routes{
		"/header": serve("text/html", testsite.HTML("Page", "/next"), "X-Robots-Tag", "noindex, nofollow"),
		"/meta":   serve("text/html", `<meta name=robots content="noindex,nofollow">`+testsite.HTML("Page", "/next")),
	})
	for _, target := range []string{"/header", "/meta"} {
		out := f.link(target)
		f.equal(target, []any{out.Record.Page.NoIndex, out.Links}, "[true []]")
	}
}
