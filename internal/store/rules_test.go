package store

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"testing"
	"time"

	"github.com/drover/drover/api"
	"github.com/drover/drover/internal/crawl"
	"github.com/drover/drover/internal/crawl/weburl"
)

// site answers a claim by its path. A path that it lacks is a 404.
type site map[string]sitePage

type sitePage struct {
	text  string
	links []string
}

func (s site) answer(claim Claim) Result {
	page, ok := s[claim.URL.Path()]
	switch {
	case claim.Kind.Lists() && !ok:
		return Result{Claim: claim, Listed: true, ListingError: "it answered 500"}
	case claim.Kind.Lists():
		return Result{Claim: claim, Listed: true, Links: column(page.links, at)}
	case !ok:
		failed := api.Page{URL: claim.URL.String(), Status: api.OutcomeFailed, StatusCode: 404, Error: &api.Error{Code: api.CodeHTTPError}}
		return Result{Claim: claim, Final: claim.URL, Record: &Record{Page: failed}}
	}
	return stored(claim, page.text, page.links...)
}

// run crawls the site to the end, and returns the paths in the order of their claims.
func (s site) run(f fixture, c *Crawl) (*Crawl, []string) {
	var order []string
	l := f.lane(c)
	reply := f.sync(l, 100)
	for turn := 0; reply.Crawl.State == api.StateRunning; turn++ {
		if turn > 100 {
			f.t.Fatalf("the crawl does not end: %+v", reply.Crawl.Progress)
		}
		for _, claim := range reply.Claims {
			order = append(order, claim.URL.Path())
		}
		reply = f.sync(l, 100, column(reply.Claims, s.answer)...)
	}
	return reply.Crawl, order
}

func start(f fixture, seed string, edit func(*crawl.Spec)) *Crawl {
	spec := crawl.Spec{Seeds: 1, Bounds: crawl.DefaultBounds(), Rules: api.Rules{Mode: api.ScopeHost, Sitemap: api.SitemapSkip}}
	edit(&spec)
	return must(f.Create(f.t.Context(), Submission{Tenant: Operator, Seeds: []weburl.URL{at(seed)}, OptionsDigest: []byte{1}, Spec: spec}))
}

func resumption(edit func(*crawl.Spec)) Resumption {
	return Resumption{
		Respecify: func(c *Crawl) (crawl.Spec, error) {
			spec := c.Spec
			edit(&spec)
			return spec, nil
		},
		Check: func(*Crawl) error { return nil },
	}
}

func asIs(*crawl.Spec) {}

func wantOrder(t *testing.T, got []string, want ...string) {
	t.Helper()
	if !slices.Equal(got, want) {
		t.Errorf("fetched %v, want %v", got, want)
	}
}

func TestAPlanGrantsTheLanesThatACrawlCanUse(t *testing.T) {
	f := newFixture(t)
	f.exec(`INSERT INTO processes VALUES ('second', true, '{}', '{}', 'infinity'), ('third', true, '{}', '{}', 'infinity')`)
	c := f.create(100)
	l := f.lane(c)
	f.exec(`UPDATE lanes SET claims_until = now() + interval '1 hour'`)
	if plan := must(f.Plan(t.Context(), c.PublicID, c.Run, 2)); len(plan.Grants) != 0 || !plan.Crawl.Launched {
		t.Fatalf("one URL has a lane, and is granted %v", plan.Grants)
	}
	f.sync(l, 0, stored(f.sync(l, 1).Claims[0], "root", numbered(10)...))
	for _, step := range []struct{ lanesPerHost, wantGrants int }{{1, 0}, {2, 1}, {2, 0}, {8, 1}} {
		plan := must(f.Plan(t.Context(), c.PublicID, c.Run, step.lanesPerHost))
		if len(plan.Grants) != step.wantGrants || plan.Ended || plan.Recheck <= 0 {
			t.Errorf("with %d lanes a host: %+v", step.lanesPerHost, plan)
		}
	}
	if workers := f.count(`(SELECT DISTINCT worker FROM lanes) w`); workers != 3 {
		t.Errorf("the lanes are on %d workers", workers)
	}
	if plan := must(f.Plan(t.Context(), c.PublicID, c.Run+1, 1)); !plan.Ended {
		t.Error("another run's plan goes on")
	}
}

func TestAPausedCrawlHoldsNoLane(t *testing.T) {
	f := newFixture(t)
	c := f.create(10)
	must(f.lane(c).CommitAndClaim(t.Context(), CommitRequest{Close: true, Waiting: &crawl.Wait{Host: testHost, Until: time.Now().Add(30 * time.Minute)}}))
	if plan := must(f.Plan(t.Context(), c.PublicID, c.Run, 1)); len(plan.Grants) != 0 || plan.Recheck < 20*time.Minute || f.count("lanes") != 0 {
		t.Errorf("got %+v", plan)
	}
}

func TestMaxDepthCountsTheShortestWay(t *testing.T) {
	f := newFixture(t)
	c := start(f, "/", func(s *crawl.Spec) { s.Bounds.MaxDepth = new(2) })
	l := f.lane(c)
	f.sync(l, 0, stored(f.sync(l, 1).Claims[0], "root", "/quick", "/slow"))
	var level []Claim
	for range 3 {
		level = append(level, f.sync(l, 10).Claims...)
	}
	if len(level) != 2 {
		t.Fatalf("claimed %v", level)
	}
	if early := f.sync(l, 10, stored(level[0], "quick", "/two")).Claims; len(early) != 0 {
		t.Fatalf("claimed %v while a page of level 1 is out", early)
	}
	f.sync(l, 0, stored(level[1], "slow"))
	pages := site{"/two": {"two", []string{"/three"}}, "/three": {"three", nil}}
	c, order := pages.run(f, c)
	wantOrder(t, order, "/two")
	if c.Progress.StoppedBy != api.StopMaxDepth || c.Progress.Remaining != 1 {
		t.Fatalf("%s with %+v", c.State, c.Progress)
	}
	c, order = pages.run(f, must(f.Resume(t.Context(), c.PublicID, resumption(func(s *crawl.Spec) { s.Bounds.MaxDepth = new(3) }))))
	wantOrder(t, order, "/three")
	if c.State != api.StateCompleted || c.Run != 2 {
		t.Errorf("run %d is %s", c.Run, c.State)
	}
}

func TestTheScopeWidensByItselfAndOnResume(t *testing.T) {
	f := newFixture(t)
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
	f := newFixture(t)
	pages := site{"/docs/v2": {"v2", []string{"/docs/v2/a", "/docs/v1"}}, "/docs/v2/a": {"a", nil}}
	_, order := pages.run(f, start(f, "/docs/v2", func(s *crawl.Spec) { s.Rules.Mode = api.ScopePath }))
	wantOrder(t, order, "/docs/v2", "/docs/v2/a")
}

func TestARefreshSaysWhatChanged(t *testing.T) {
	f := newFixture(t)
	pages := site{"/": {"root", []string{"/same", "/edited", "/gone"}}, "/same": {"same", nil}, "/edited": {"old", nil}, "/gone": {"gone", nil}}
	c := f.create(10)
	if _, err := f.Refresh(t.Context(), c.PublicID, c.Spec.Bounds); !errors.Is(err, ErrRunning) {
		t.Errorf("refreshing a running crawl: %v", err)
	}
	pages.run(f, c)
	delete(pages, "/gone")
	pages["/edited"] = sitePage{"new", []string{"/added"}}
	pages["/added"] = sitePage{"added", nil}
	for _, want := range []map[api.Change]int64{
		{api.ChangeUnchanged: 2, api.ChangeChanged: 1, api.ChangeRemoved: 1, api.ChangeAdded: 1},
		{api.ChangeUnchanged: 4},
	} {
		previous := c
		c, _ = pages.run(f, must(f.Refresh(t.Context(), c.PublicID, c.Spec.Bounds)))
		if !maps.Equal(c.Progress.Changes, want) || c.PreviousID.UUID != previous.PublicID || c.SeriesID != previous.SeriesID {
			t.Errorf("got %v, want %v", c.Progress.Changes, want)
		}
	}
}

func TestAResumeReadsListingsAndRetriesFailures(t *testing.T) {
	f := newFixture(t)
	pages := site{"/": {"root", []string{"/flaky"}}}
	c, _ := pages.run(f, f.create(10))
	c, order := pages.run(f, must(f.Resume(t.Context(), c.PublicID, resumption(func(s *crawl.Spec) { s.Rules.Sitemap = api.SitemapInclude }))))
	wantOrder(t, order, "/robots.txt")
	if c.Progress.Failed != 1 || c.Progress.ProblemCounts[api.CodeSitemapFailed] != 1 {
		t.Fatalf("got %+v", c.Progress)
	}
	maps.Copy(pages, site{"/flaky": {"flaky", nil}, "/robots.txt": {"", []string{"/listed"}}, "/listed": {"listed", nil}})
	retry := resumption(asIs)
	retry.RetryFailed = true
	c, order = pages.run(f, must(f.Resume(t.Context(), c.PublicID, retry)))
	wantOrder(t, order, "/robots.txt", "/flaky", "/listed")
	if p := c.Progress; p.Stored != 3 || p.Failed != 0 || len(p.ProblemCounts) != 0 || f.count("pages") != 3 {
		t.Errorf("got %+v", p)
	}
}

func TestARefusedResumeChangesNothing(t *testing.T) {
	f := newFixture(t)
	c, _ := site{"/": {"root", []string{"/missing"}}}.run(f, f.create(10))
	refusal := errors.New("refused")
	retry := resumption(asIs)
	retry.RetryFailed = true
	retry.Check = func(*Crawl) error { return refusal }
	if _, err := f.Resume(t.Context(), c.PublicID, retry); !errors.Is(err, refusal) || f.count("pages") != 2 || f.count("crawls WHERE run = 1") != 1 {
		t.Errorf("got %v, with %d pages", err, f.count("pages"))
	}
}

// BenchmarkCommit is the cost of a page with 60 links, two of them new, in batches of 50.
func BenchmarkCommit(b *testing.B) {
	f := openFixture(b)
	l := f.lane(f.create(1 << 40))
	reply := f.sync(l, 50, stored(f.sync(l, 1).Claims[0], "root", numbered(58)...))
	known := column(numbered(58), at)
	for n := 0; n < b.N; {
		var results []Result
		for _, claim := range reply.Claims {
			result := stored(claim, claim.URL.String(), fmt.Sprintf("/a/%d", n), fmt.Sprintf("/b/%d", n))
			result.Links = append(result.Links, known...)
			results = append(results, result)
			n++
		}
		reply = f.sync(l, 50, results...)
	}
}

// BenchmarkEmptyCommit is the cost of a transaction, whatever it holds.
func BenchmarkEmptyCommit(b *testing.B) {
	f := openFixture(b)
	l := f.lane(f.create(10))
	for b.Loop() {
		f.sync(l, 1)
	}
}
