package frontier_test

import (
	"errors"
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/drover/drover/api"
	"github.com/drover/drover/internal/crawl"
	"github.com/drover/drover/internal/frontier"
	"github.com/drover/drover/internal/store"
	"github.com/drover/drover/internal/store/pg"
	"github.com/drover/drover/internal/testing/crawltest"
)

func TestALostLaneCommitsNothing(t *testing.T) {
	f := crawltest.New(t)
	c := f.Start(10)
	stale := f.Lane(c)
	claim := f.Commit(stale, 1).Claims[0]
	f.Exec(`UPDATE lanes SET expires_at = now()`)

	fresh := f.Lane(c)
	again := f.Commit(fresh, 1).Claims
	if _, err := stale.CommitAndClaim(t.Context(), frontier.CommitRequest{Results: []frontier.Result{crawltest.Page(claim, "stale")}}); !errors.Is(err, frontier.ErrFenced) || len(again) != 1 {
		t.Fatalf("the stale lane got %v, and its successor %d claims", err, len(again))
	}
	c = f.Commit(fresh, 1, crawltest.Page(again[0], "fresh")).Crawl
	rows := must(f.Pages.List(t.Context(), c, store.PageFilter{Limit: 10}))
	if len(rows) != 1 || c.State != api.StateCompleted || string(must(f.Blobs.Read(t.Context(), rows[0].Record.Contents[0], 0, 10))) != "fresh" {
		t.Errorf("%s with %+v", c.State, rows)
	}
}

func TestLanesShareTheSlotsOfMaxPages(t *testing.T) {
	f := crawltest.New(t)
	c := f.Start(8)
	one, two := f.Lane(c), f.Lane(c)
	first := f.Commit(one, 4, crawltest.Page(f.Commit(one, 1).Claims[0], "root", crawltest.Numbered(20)...)).Claims
	second := f.Commit(two, 100).Claims
	if len(first) != 4 || len(second) != 3 || slices.ContainsFunc(second, func(c frontier.Claim) bool { return slices.Contains(first, c) }) {
		t.Fatalf("claimed %v and %v", first, second)
	}
	// A claim that gives no row frees its slot.
	if more := f.Commit(two, 100, frontier.Result{Claim: second[0], Skip: crawl.Skip{Reason: api.ReasonRobots}}).Claims; len(more) != 1 {
		t.Errorf("then claimed %d", len(more))
	}
}

func TestAliasesOfOnePageGiveOneRow(t *testing.T) {
	f := crawltest.New(t)
	l := f.Lane(f.Start(10))
	claims := f.Commit(l, 10, crawltest.Page(f.Commit(l, 1).Claims[0], "root", "/a", "/b", "/real")).Claims
	results := pg.Column(claims, func(claim frontier.Claim) frontier.Result {
		result := crawltest.Page(frontier.Claim{URL: crawltest.At("/real")}, "real")
		result.Claim = claim
		return result
	})
	c := f.Commit(l, 10, results...).Crawl
	if p := c.Progress; c.State != api.StateCompleted || p.Stored != 2 || p.SkippedBy[api.ReasonRedirect] != 2 || f.Count("pages") != 2 {
		t.Errorf("%s with %+v", c.State, p)
	}
	if row := must(f.Pages.At(t.Context(), c, crawltest.At("/b"))); row.Record.Page.URL != crawltest.At("/real").String() {
		t.Errorf("an alias leads to %s", row.Record.Page.URL)
	}
}

func TestARejectedBatchLeavesTheLaneUsable(t *testing.T) {
	f := crawltest.New(t)
	l := f.Lane(f.Start(10))
	claim := f.Commit(l, 1).Claims[0]
	poison := crawltest.Page(claim, "text", "/a")
	poison.Record.Page.URL = "nul\x00"
	if _, err := l.CommitAndClaim(t.Context(), frontier.CommitRequest{Results: []frontier.Result{poison}}); !store.IsRejected(err) {
		t.Fatalf("got %v", err)
	}
	if reply := f.Commit(l, 5, crawltest.Page(claim, "text", "/a")); len(reply.Claims) != 1 || reply.Crawl.Progress.Stored != 1 {
		t.Errorf("then %d claims, with %+v", len(reply.Claims), reply.Crawl.Progress)
	}
}

func TestOnlyHostsThatAreDownStopACrawl(t *testing.T) {
	f := crawltest.New(t)
	c := f.Start(10)
	l := f.Lane(c)
	down := frontier.CommitRequest{Waiting: &crawl.Wait{Host: crawltest.Host, Until: time.Now(), Down: true}}
	for _, step := range []struct {
		seconds int
		want    api.StopCause
	}{{0, ""}, {590, ""}, {20, api.StopHostDown}} {
		f.Exec(fmt.Sprintf(`UPDATE clock SET seconds = seconds + %d`, step.seconds))
		if got := must(l.CommitAndClaim(t.Context(), down)).Crawl.Progress.StoppedBy; got != step.want {
			t.Fatalf("after %d s more, stopped by %q", step.seconds, got)
		}
	}
}

func TestMaxDepthCountsTheShortestWay(t *testing.T) {
	f := crawltest.New(t)
	c := start(f, "/", func(s *crawl.Spec) { s.Bounds.MaxDepth = new(2) })
	l := f.Lane(c)
	f.Commit(l, 0, crawltest.Page(f.Commit(l, 1).Claims[0], "root", "/quick", "/slow"))
	var level []frontier.Claim
	for range 3 {
		level = append(level, f.Commit(l, 10).Claims...)
	}
	if len(level) != 2 {
		t.Fatalf("claimed %v", level)
	}
	if early := f.Commit(l, 10, crawltest.Page(level[0], "quick", "/two")).Claims; len(early) != 0 {
		t.Fatalf("claimed %v while a page of level 1 is out", early)
	}
	f.Commit(l, 0, crawltest.Page(level[1], "slow"))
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

func benchmarkFixture(b *testing.B) crawltest.Fixture {
	f := crawltest.New(b)
	f.Exec(`DROP TRIGGER keep_lease ON lanes`) // it is the fixture's, and would be measured
	return f
}

// BenchmarkCommit is the cost of a page with 60 links, two of them new, in batches of 50.
func BenchmarkCommit(b *testing.B) {
	f := benchmarkFixture(b)
	l := f.Lane(f.Start(1 << 40))
	reply := f.Commit(l, 50, crawltest.Page(f.Commit(l, 1).Claims[0], "root", crawltest.Numbered(58)...))
	known := pg.Column(crawltest.Numbered(58), crawltest.At)
	for n := 0; n < b.N; {
		var results []frontier.Result
		for _, claim := range reply.Claims {
			result := crawltest.Page(claim, claim.URL.String(), fmt.Sprintf("/a/%d", n), fmt.Sprintf("/b/%d", n))
			result.Links = append(result.Links, known...)
			results = append(results, result)
			n++
		}
		reply = f.Commit(l, 50, results...)
	}
}

// BenchmarkEmptyCommit is the cost of a transaction, whatever it holds.
func BenchmarkEmptyCommit(b *testing.B) {
	f := benchmarkFixture(b)
	l := f.Lane(f.Start(10))
	for b.Loop() {
		f.Commit(l, 1)
	}
}
