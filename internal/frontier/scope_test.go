package frontier_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/drover/drover/api"
	"github.com/drover/drover/internal/crawl"
	"github.com/drover/drover/internal/crawl/weburl"
	"github.com/drover/drover/internal/frontier"
	"github.com/drover/drover/internal/store"
	"github.com/drover/drover/internal/testing/crawltest"
)

func TestTheScopeWidensByItselfAndOnResume(t *testing.T) {
	f := crawltest.New(t)
	pages := site{"/docs/intro": {"intro", []string{"/docs/next", "/blog/post"}}, "/docs/next": {"next", nil}, "/blog/post": {"post", nil}}
	c, order := pages.run(f, start(f, "/docs/intro", func(s *crawl.Spec) { s.Rules.Mode = api.ScopePath }))
	wantOrder(t, order, "/docs/intro", "/docs/next")
	if c.Progress.SkippedBy[api.ReasonScope] != 1 {
		t.Fatalf("got %+v", c.Progress)
	}
	c, order = pages.run(f, must(f.Resume(t.Context(), c.PublicID, resumption(func(s *crawl.Spec) { s.Rules.Mode = api.ScopeHost }))))
	wantOrder(t, order, "/blog/post")
	if c.State != api.StateCompleted || c.Progress.Skipped() != 0 {
		t.Errorf("%s with %+v", c.State, c.Progress)
	}
}

func TestASeedWithPagesBeneathItKeepsItsPath(t *testing.T) {
	f := crawltest.New(t)
	pages := site{"/docs/v2": {"v2", []string{"/docs/v2/a", "/docs/v1"}}, "/docs/v2/a": {"a", nil}}
	_, order := pages.run(f, start(f, "/docs/v2", func(s *crawl.Spec) { s.Rules.Mode = api.ScopePath }))
	wantOrder(t, order, "/docs/v2", "/docs/v2/a")
}

func TestLinksAreScreenedOutsideTheCrawlsLockAndNotForLong(t *testing.T) {
	f := crawltest.New(t)
	screened := 0
	l := f.ScreenedLane(f.Start(10), func(weburl.URL) crawl.Skip {
		f.Exec(`SELECT FROM crawls FOR NO KEY UPDATE NOWAIT`)
		screened++
		time.Sleep(frontier.LongestScreening / 10)
		return crawl.Skip{Reason: api.ReasonRobots}
	})
	p := f.Commit(l, 0, crawltest.Page(f.Commit(l, 1).Claims[0], "root", crawltest.Numbered(1000)...)).Crawl.Progress
	if screened == 0 || screened > 20 || p.Stored != 1 || p.Remaining+p.Skipped() != 1000 {
		t.Errorf("%d screened, and %+v", screened, p)
	}
}

func TestALinkToAnImpossibleHostFailsNoPage(t *testing.T) {
	f := crawltest.New(t)
	l := f.Lane(f.Start(10))
	name := ""
	for i := 0; len(name) < 3900; i++ {
		name += fmt.Sprintf("%x.", store.TextKey(name))
	}
	result := crawltest.Page(f.Commit(l, 1).Claims[0], "root")
	result.Listings = []weburl.URL{must(weburl.Parse("https://" + name + "example/sitemap.xml"))}
	result.Links = []weburl.URL{must(weburl.Parse("https://" + name + "site.example/"))}
	if c := f.Commit(l, 1, result).Crawl; c.State != api.StateCompleted || c.Progress.SkippedBy[api.ReasonTooLong] != 2 {
		t.Errorf("%s with %+v", c.State, c.Progress)
	}
}

func TestOtherSitesTakeBoundedRoomInTheFrontier(t *testing.T) {
	f := crawltest.New(t)
	l := f.Lane(f.Start(10))
	result := crawltest.Page(f.Commit(l, 1).Claims[0], "root")
	for _, path := range crawltest.Numbered(2 * frontier.RecordedSkips) {
		result.Links = append(result.Links, must(weburl.Parse("https://other.example"+path)))
	}
	result.Links = append(result.Links, must(weburl.Parse("https://blog.site.example/")))
	c := f.Commit(l, 1, result).Crawl
	if rows := f.Count("urls"); rows != frontier.RecordedSkips+frontier.RecordedSkipsPerPage+2 || c.Progress.Unrecorded != frontier.RecordedSkips-frontier.RecordedSkipsPerPage {
		t.Errorf("%d rows, and %+v", rows, c.Progress)
	}
	if status := must(f.Pages.URLStatus(t.Context(), c, result.Links[len(result.Links)-1])); status.Reason != api.ReasonScope {
		t.Errorf("a link that a wider scope would take up is %+v", status)
	}
}

func TestAChainOfSitemapIndexesEnds(t *testing.T) {
	f := crawltest.New(t)
	l := f.Lane(start(f, "/", func(s *crawl.Spec) { s.Rules.Sitemap = api.SitemapInclude }))
	reply := f.Commit(l, 1)
	result := crawltest.Page(reply.Claims[0], "root")
	for n := range 20 {
		result.Listings = []weburl.URL{crawltest.At(fmt.Sprintf("/sitemap%d.xml", n))}
		reply = f.Commit(l, 1, result)
		if len(reply.Claims) == 0 {
			break
		}
		result = frontier.Result{Claim: reply.Claims[0], Listed: true}
	}
	if c := reply.Crawl; c.State != api.StateCompleted || c.Progress.ProblemCounts[api.CodeSitemapFailed] != 1 {
		t.Errorf("%s with %+v", c.State, c.Progress)
	}
}

func TestAWiderScopeTakesUpMoreThanOneBatch(t *testing.T) {
	f := crawltest.New(t)
	links := append(crawltest.Numbered(frontier.RescopeBatch+10), "/docs/a")
	c, _ := site{"/docs/": {"docs", links}}.run(f, start(f, "/docs/", func(s *crawl.Spec) { s.Rules.Mode = api.ScopePath }))
	l := f.Lane(must(f.Resume(t.Context(), c.PublicID, resumption(func(s *crawl.Spec) { s.Rules.Mode = api.ScopeHost }))))
	if first := f.Commit(l, 0); !first.Again || !first.Grown[crawltest.Host] {
		t.Fatalf("after one batch: %+v", first)
	}
	if second := f.Commit(l, 0); second.Again || second.Crawl.Progress.Remaining != frontier.RescopeBatch+10 {
		t.Errorf("after two: %+v", second.Crawl.Progress)
	}
}
