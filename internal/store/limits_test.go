package store

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/drover/drover/api"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/stdlib"
	"github.com/pressly/goose/v3"
	"pgregory.net/rapid"

	"github.com/drover/drover/internal/crawl"
	"github.com/drover/drover/internal/crawl/weburl"
	"github.com/drover/drover/internal/testing/pgtest"
	"github.com/drover/drover/schema"
)

func TestUsageIsTheSumOverCrawls(t *testing.T) {
	f := newFixture(t)
	ctx := context.Background()
	crawls := []*Crawl{f.fill("/a", "/b")}
	rapid.Check(t, func(t *rapid.T) {
		c := crawls[rapid.IntRange(0, 1000).Draw(t, "crawl")%len(crawls)]
		var err error
		switch rapid.IntRange(0, 5).Draw(t, "step") {
		case 0:
			crawls = append(crawls, f.fill(numbered(len(crawls)%4)...))
		case 1:
			crawls = append(crawls, f.create(1))
		case 2:
			err = errors.Join(f.Delete(ctx, c.PublicID), f.Sweep(ctx))
		case 3:
			_, err = f.Resume(ctx, c.PublicID, Resumption{Respecify: func(c *Crawl) (crawl.Spec, error) { return c.Spec, nil }, Check: func(*Crawl) error { return nil }})
		case 4:
			_, err = f.Refresh(ctx, c.PublicID, c.Spec.Bounds)
		case 5:
			err = f.Stop(ctx, c.PublicID, c.Run, true)
		}
		if err != nil && !errors.Is(err, ErrNotFound) && !errors.Is(err, ErrRunning) {
			t.Fatal(err)
		}
		want := must(first(collect(ctx, f.pool, pgx.RowToStructByPos[Usage], `SELECT 'local', count(*) FILTER (WHERE state = 'running'), count(*),
			coalesce(sum((progress->>'stored')::bigint), 0)::bigint, coalesce(sum(stored_bytes), 0)::bigint FROM crawls WHERE NOT deleted`)))
		if got := must(f.Usage(ctx, Operator)); got[0] != want {
			t.Fatalf("got %+v, want %+v", got, want)
		}
	})
}

func TestContentTakenOverCountsAsStored(t *testing.T) {
	f := newFixture(t)
	original := f.fill()
	refresh := must(f.Refresh(t.Context(), original.PublicID, original.Spec.Bounds))
	l := f.lane(refresh)
	claim := f.sync(l, 1).Claims[0]
	refresh = f.sync(l, 1, Result{Claim: claim, Record: claim.Baseline}).Crawl
	if refresh.StoredBytes != original.StoredBytes {
		t.Errorf("the refresh counts %d bytes, and the first crawl %d", refresh.StoredBytes, original.StoredBytes)
	}
}

func TestTheMigrationCountsWhatWasNotCounted(t *testing.T) {
	t.Parallel()
	url := pgtest.URL(t)
	db := stdlib.OpenDB(*must(parseURL(url)).ConnConfig)
	defer db.Close()
	must(must(goose.NewProvider(goose.DialectPostgres, db, schema.Migrations, goose.WithTableName("drover_migrations"))).UpTo(t.Context(), 3))
	must(db.Exec(`
		INSERT INTO crawls (public_id, series_id, previous_id, tenant, url, is_scrape, spec, roots, options_digest, state, progress)
		SELECT id, id, id, 'local', 'u', false, '{}', '[]', '', 'completed', '{"stored": 2}' FROM gen_random_uuid() id;
		INSERT INTO blobs VALUES ('h', 0, '12345'), ('h', 1, '678');
		INSERT INTO blob_uses VALUES ('h', 1, 1);
		INSERT INTO pages (crawl_id, seq, key, status, url, record) SELECT 1, seq, gen_random_uuid(), status, 'u', record::json FROM (VALUES
			(1, 'stored', '{"page":{"truncated":true}}'),
			(2, 'stored', '{"page":{"title":"\"truncated\":true \u0000"}}'),
			(3, 'failed', '{"page":{"statusCode":404,"error":{"code":"HTTP_ERROR"}}}'),
			(4, 'failed', '{"page":{"statusCode":500,"error":{"code":"HTTP_ERROR"}}}'),
			(5, 'failed', '{"page":{"error":{"code":"TIMEOUT"}}}')) AS rows (seq, status, record)`))
	must(Migrate(t.Context(), url))
	s := must(Open(t.Context(), url, nil))
	defer s.Close()
	problems := must(s.List(t.Context(), CrawlFilter{Limit: 1}))[0].Progress.ProblemCounts
	if want := (map[api.Code]int64{api.CodeTruncated: 1, api.CodeHTTPError: 1, api.CodeTimeout: 1}); !maps.Equal(problems, want) {
		t.Errorf("problems: %v", problems)
	}
	if usage := must(s.Usage(t.Context(), Operator))[0]; usage != (Usage{Tenant: Operator, Crawls: 1, Pages: 2, StoredBytes: 8}) {
		t.Errorf("usage: %+v", usage)
	}
}

func TestLinksAreScreenedOutsideTheCrawlsLockAndNotForLong(t *testing.T) {
	f := newFixture(t)
	l := f.lane(f.create(10))
	screened := 0
	l.screen.Check = func(weburl.URL) crawl.Skip {
		f.exec(`SELECT FROM crawls FOR NO KEY UPDATE NOWAIT`)
		screened++
		time.Sleep(longestScreening / 10)
		return crawl.Skip{Reason: api.ReasonRobots}
	}
	p := f.sync(l, 0, stored(f.sync(l, 1).Claims[0], "root", numbered(1000)...)).Crawl.Progress
	if screened == 0 || screened > 20 || p.Stored != 1 || p.Remaining+p.Skipped() != 1000 {
		t.Errorf("%d screened, and %+v", screened, p)
	}
}

func TestALinkToAnImpossibleHostFailsNoPage(t *testing.T) {
	f := newFixture(t)
	l := f.lane(f.create(10))
	name := ""
	for i := 0; len(name) < 3900; i++ {
		name += fmt.Sprintf("%x.", textKey(name))
	}
	result := stored(f.sync(l, 1).Claims[0], "root")
	result.Listings = []weburl.URL{must(weburl.Parse("https://" + name + "example/sitemap.xml"))}
	result.Links = []weburl.URL{must(weburl.Parse("https://" + name + "site.example/"))}
	if c := f.sync(l, 1, result).Crawl; c.State != api.StateCompleted || c.Progress.SkippedBy[api.ReasonTooLong] != 2 {
		t.Errorf("%s with %+v", c.State, c.Progress)
	}
}

func TestOtherSitesTakeBoundedRoomInTheFrontier(t *testing.T) {
	f := newFixture(t)
	l := f.lane(f.create(10))
	result := stored(f.sync(l, 1).Claims[0], "root")
	for _, path := range numbered(2 * spareURLs) {
		result.Links = append(result.Links, must(weburl.Parse("https://other.example"+path)))
	}
	result.Links = append(result.Links, must(weburl.Parse("https://blog.site.example/")))
	c := f.sync(l, 1, result).Crawl
	if rows := f.count("urls"); rows != spareURLs+spareURLsPerPage+2 || c.Progress.Unrecorded != spareURLs-spareURLsPerPage {
		t.Errorf("%d rows, and %+v", rows, c.Progress)
	}
	if fate := must(f.URLStatus(t.Context(), c, result.Links[len(result.Links)-1])); fate.Reason != api.ReasonScope {
		t.Errorf("a link that a wider scope would take up is %+v", fate)
	}
}

func TestOnlyAWorkerWithABrowserRenders(t *testing.T) {
	f := newFixture(t)
	c := f.create(1)
	f.exec(`UPDATE crawls SET spec = jsonb_set(spec, '{formats}', '["screenshot"]')`)
	plan := must(f.Plan(t.Context(), c.PublicID, c.Run, 1))
	if waiters := must(f.Waiters(t.Context())); len(plan.Grants) != 0 || len(waiters) != 1 || waiters[0].On != api.WaitWorker {
		t.Errorf("granted %v, and waiting: %+v", plan.Grants, waiters)
	}
	must(f.Beat(t.Context(), Process{ID: "browser", Worker: true, Renders: true}, nil))
	if grants := must(f.Plan(t.Context(), c.PublicID, c.Run, 1)).Grants; len(grants) != 1 || grants[0].Worker != "browser" {
		t.Errorf("granted %v", grants)
	}
}

func TestACrawlThatDoesNotAdvanceSaysWhy(t *testing.T) {
	f := newFixture(t)
	l := f.lane(f.create(10))
	claim := f.sync(l, 1).Claims[0]
	pause := &crawl.Wait{Host: testHost, Until: time.Now().Add(time.Hour)}
	var seen []string
	for _, step := range []struct {
		seconds int
		turn    *CommitRequest
	}{
		{1, &CommitRequest{Step: api.WaitResponse}},
		{30, &CommitRequest{Step: api.WaitResponse}},
		{1, &CommitRequest{Step: api.WaitMemory}},
		{10, nil},
		{1, &CommitRequest{Waiting: pause}},
		{600, &CommitRequest{Step: api.WaitResponse}},
		{30, &CommitRequest{Results: []Result{{Claim: claim, RetryIn: time.Hour}}}},
	} {
		f.exec(fmt.Sprintf(`UPDATE clock SET seconds = seconds + %d`, step.seconds))
		if step.turn != nil {
			must(l.CommitAndClaim(t.Context(), *step.turn))
		}
		waits := column(must(f.Waiters(t.Context())), func(w Waiter) string { return fmt.Sprint(w.On, " ", w.IsStalled()) })
		seen = append(seen, strings.Join(waits, ""))
	}
	if want := []string{"", "RESPONSE false", "MEMORY true", "LANE true", "HOST_PAUSED false", "", ""}; !slices.Equal(seen, want) {
		t.Errorf("got %q", seen)
	}
}
