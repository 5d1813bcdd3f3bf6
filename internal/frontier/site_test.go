package frontier_test

import (
	"slices"
	"testing"

	"github.com/drover/drover/api"
	"github.com/drover/drover/internal/crawl"
	"github.com/drover/drover/internal/frontier"
	"github.com/drover/drover/internal/store"
	"github.com/drover/drover/internal/store/pg"
	"github.com/drover/drover/internal/testing/crawltest"
	"github.com/drover/drover/internal/testing/pgtest"
)

func TestMain(m *testing.M) { pgtest.Main(m) }

func must[T any](value T, err error) T { return crawltest.Must(value, err) }

// site answers a claim by its path. A path that it lacks is a 404.
type site map[string]sitePage

type sitePage struct {
	text  string
	links []string
}

func (s site) answer(claim frontier.Claim) frontier.Result {
	page, ok := s[claim.URL.Path()]
	switch {
	case claim.Kind.Lists() && !ok:
		return frontier.Result{Claim: claim, Listed: true, ListingError: "it answered 500"}
	case claim.Kind.Lists():
		return frontier.Result{Claim: claim, Listed: true, Links: pg.Column(page.links, crawltest.At)}
	case !ok:
		failed := api.Page{URL: claim.URL.String(), Status: api.OutcomeFailed, StatusCode: 404, Error: &api.Error{Code: api.CodeHTTPError}}
		return frontier.Result{Claim: claim, Final: claim.URL, Record: &store.Record{Page: failed}}
	}
	return crawltest.Page(claim, page.text, page.links...)
}

// run crawls the site to the end, and returns the paths in the order of their claims.
func (s site) run(f crawltest.Fixture, c *store.Crawl) (*store.Crawl, []string) {
	var order []string
	l := f.Lane(c)
	reply := f.Commit(l, 100)
	for turn := 0; reply.Crawl.State == api.StateRunning; turn++ {
		if turn > 100 {
			f.T.Fatalf("the crawl does not end: %+v", reply.Crawl.Progress)
		}
		for _, claim := range reply.Claims {
			order = append(order, claim.URL.Path())
		}
		reply = f.Commit(l, 100, pg.Column(reply.Claims, s.answer)...)
	}
	return reply.Crawl, order
}

func start(f crawltest.Fixture, seed string, edit func(*crawl.Spec)) *store.Crawl {
	sub := crawltest.Submission(seed)
	edit(&sub.Spec)
	return must(f.Create(f.T.Context(), sub))
}

func resumption(edit func(*crawl.Spec)) frontier.Resumption {
	return frontier.Resumption{
		Respecify: func(c *store.Crawl) (crawl.Spec, error) {
			spec := c.Spec
			edit(&spec)
			return spec, nil
		},
		Check: func(*store.Crawl) error { return nil },
	}
}

func asIs(*crawl.Spec) {}

func wantOrder(t *testing.T, got []string, want ...string) {
	t.Helper()
	if !slices.Equal(got, want) {
		t.Errorf("fetched %v, want %v", got, want)
	}
}
