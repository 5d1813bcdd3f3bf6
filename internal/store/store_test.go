package store

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/drover/drover/api"

	"pgregory.net/rapid"

	"github.com/drover/drover/internal/crawl"
	"github.com/drover/drover/internal/crawl/weburl"
	"github.com/drover/drover/internal/fair"
	"github.com/drover/drover/internal/testing/pgtest"
)

func TestMain(m *testing.M) { pgtest.Main(m) }

const testHost = "site.example:443"

// fixture is a store with one live worker.
type fixture struct {
	*Store
	t testing.TB
}

// must is for calls whose failure is not what a test is about.
func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func newFixture(t *testing.T) fixture {
	t.Parallel()
	return openFixture(t)
}

func openFixture(t testing.TB) fixture {
	url := pgtest.URL(t)
	must(Migrate(t.Context(), url))
	f := fixture{must(Open(t.Context(), url, slog.New(slog.DiscardHandler))), t}
	t.Cleanup(f.Close)
	f.exec(`INSERT INTO processes VALUES ('worker', true, '{}', '{}', 'infinity')`)
	return f
}

func (f fixture) exec(sql string) { must(f.pool.Exec(f.t.Context(), sql)) }

func (f fixture) count(table string) (n int) {
	if err := f.pool.QueryRow(f.t.Context(), `SELECT count(*) FROM `+table).Scan(&n); err != nil {
		f.t.Fatal(err)
	}
	return n
}

func at(path string) weburl.URL { return must(weburl.Parse("https://site.example" + path)) }

func (f fixture) create(maxPages int64) *Crawl {
	bounds := crawl.DefaultBounds()
	bounds.MaxPages = maxPages
	return must(f.Create(f.t.Context(), Submission{Tenant: Operator, Seeds: []weburl.URL{at("/")}, OptionsDigest: []byte{1},
		Spec: crawl.Spec{Seeds: 1, Bounds: bounds, Rules: api.Rules{Mode: api.ScopeHost, Sitemap: api.SitemapSkip}}}))
}

// lane returns a new lane, beside any that the crawl has.
func (f fixture) lane(c *Crawl) *Lane {
	f.exec(`UPDATE lanes SET claims_until = now(), expires_at = CASE WHEN expires_at > now() THEN 'infinity' ELSE expires_at END`)
	plan := must(f.Plan(f.t.Context(), c.PublicID, c.Run, 1))
	return f.Lane(c, plan.Grants[0].Lane, Screen{Check: crawl.NewFilter(c.Spec.Rules).Check, Cores: fair.NewSlots(1)})
}

func (f fixture) sync(l *Lane, want int, results ...Result) CommitResult {
	return must(l.CommitAndClaim(f.t.Context(), CommitRequest{Results: results, Wants: map[string]int{testHost: want}}))
}

func stored(claim Claim, text string, links ...string) Result {
	return Result{Claim: claim, Final: claim.URL, Links: column(links, at), Record: &Record{
		Page: api.Page{URL: claim.URL.String(), Status: api.OutcomeStored}, Contents: []Content{NewContent(api.FormatMarkdown, []byte(text), false)}}}
}

func numbered(n int) (paths []string) {
	for i := range n {
		paths = append(paths, fmt.Sprintf("/%d/%d", i%3, i))
	}
	return paths
}

// fill crawls a root and its links to the end. Each page's text is its URL.
func (f fixture) fill(links ...string) *Crawl {
	c := f.create(1 << 20)
	l := f.lane(c)
	reply := f.sync(l, 500)
	for reply.Crawl.State == api.StateRunning {
		results := column(reply.Claims, func(claim Claim) Result { return stored(claim, claim.URL.String(), links...) })
		reply, links = f.sync(l, 500, results...), nil
	}
	return reply.Crawl
}

func TestMigrationsMayRunAtOnce(t *testing.T) {
	t.Parallel()
	url := pgtest.URL(t)
	var all sync.WaitGroup
	for range 4 {
		all.Go(func() {
			if version, err := Migrate(t.Context(), url); err != nil || version < 1 {
				t.Errorf("got version %d, %v", version, err)
			}
		})
	}
	all.Wait()
}

func TestALostLaneCommitsNothing(t *testing.T) {
	f := newFixture(t)
	c := f.create(10)
	stale := f.lane(c)
	claim := f.sync(stale, 1).Claims[0]
	f.exec(`UPDATE lanes SET expires_at = now()`)

	fresh := f.lane(c)
	again := f.sync(fresh, 1).Claims
	if _, err := stale.CommitAndClaim(t.Context(), CommitRequest{Results: []Result{stored(claim, "stale")}}); !errors.Is(err, ErrFenced) || len(again) != 1 {
		t.Fatalf("the stale lane got %v, and its successor %d claims", err, len(again))
	}
	c = f.sync(fresh, 1, stored(again[0], "fresh")).Crawl
	rows := must(f.Pages(t.Context(), c, PageFilter{Limit: 10}))
	if len(rows) != 1 || c.State != api.StateCompleted || string(must(f.Read(t.Context(), rows[0].Record.Contents[0], 0, 10))) != "fresh" {
		t.Errorf("%s with %+v", c.State, rows)
	}
}

func TestLanesShareTheSlotsOfMaxPages(t *testing.T) {
	f := newFixture(t)
	c := f.create(8)
	one, two := f.lane(c), f.lane(c)
	first := f.sync(one, 4, stored(f.sync(one, 1).Claims[0], "root", numbered(20)...)).Claims
	second := f.sync(two, 100).Claims
	if len(first) != 4 || len(second) != 3 || slices.ContainsFunc(second, func(c Claim) bool { return slices.Contains(first, c) }) {
		t.Fatalf("claimed %v and %v", first, second)
	}
	// A claim that gives no row frees its slot.
	if more := f.sync(two, 100, Result{Claim: second[0], Skip: crawl.Skip{Reason: api.ReasonRobots}}).Claims; len(more) != 1 {
		t.Errorf("then claimed %d", len(more))
	}
}

func TestAliasesOfOnePageGiveOneRow(t *testing.T) {
	f := newFixture(t)
	l := f.lane(f.create(10))
	claims := f.sync(l, 10, stored(f.sync(l, 1).Claims[0], "root", "/a", "/b", "/real")).Claims
	results := column(claims, func(claim Claim) Result {
		result := stored(Claim{URL: at("/real")}, "real")
		result.Claim = claim
		return result
	})
	c := f.sync(l, 10, results...).Crawl
	if p := c.Progress; c.State != api.StateCompleted || p.Stored != 2 || p.SkippedBy[api.ReasonRedirect] != 2 || f.count("pages") != 2 {
		t.Errorf("%s with %+v", c.State, p)
	}
	if row := must(f.PageAt(t.Context(), c, at("/b"))); row.Record.Page.URL != at("/real").String() {
		t.Errorf("an alias leads to %s", row.Record.Page.URL)
	}
}

func TestARejectedBatchLeavesTheLaneUsable(t *testing.T) {
	f := newFixture(t)
	l := f.lane(f.create(10))
	claim := f.sync(l, 1).Claims[0]
	poison := stored(claim, "text", "/a")
	poison.Record.Page.URL = "nul\x00"
	if _, err := l.CommitAndClaim(t.Context(), CommitRequest{Results: []Result{poison}}); !IsRejected(err) {
		t.Fatalf("got %v", err)
	}
	if reply := f.sync(l, 5, stored(claim, "text", "/a")); len(reply.Claims) != 1 || reply.Crawl.Progress.Stored != 1 {
		t.Errorf("then %d claims, with %+v", len(reply.Claims), reply.Crawl.Progress)
	}
}

func TestOnlyHostsThatAreDownStopACrawl(t *testing.T) {
	f := newFixture(t)
	c := f.create(10)
	l := f.lane(c)
	down := CommitRequest{Waiting: &crawl.Wait{Host: testHost, Until: time.Now(), Down: true}}
	for _, step := range []struct {
		seconds int
		want    api.StopCause
	}{{0, ""}, {590, ""}, {20, api.StopHostDown}} {
		f.exec(fmt.Sprintf(`UPDATE clock SET seconds = seconds + %d`, step.seconds))
		if got := must(l.CommitAndClaim(t.Context(), down)).Crawl.Progress.StoppedBy; got != step.want {
			t.Fatalf("after %d s more, stopped by %q", step.seconds, got)
		}
	}
}

func TestSweepingKeepsWhatAnotherCrawlUses(t *testing.T) {
	f := newFixture(t)
	gone, kept := f.fill(numbered(1500)...), f.fill(numbered(5)...)
	if err := errors.Join(f.Delete(t.Context(), gone.PublicID), f.Sweep(t.Context())); err != nil {
		t.Fatal(err)
	}
	for _, table := range []string{"pages", "urls", "blobs", "blob_uses"} {
		if n := f.count(table); n != 6 {
			t.Errorf("%s has %d rows, want 6", table, n)
		}
	}
	for _, row := range must(f.Pages(t.Context(), kept, PageFilter{Limit: 10})) {
		if text := must(f.ReadAll(t.Context(), row.Record.Contents))[0]; string(text) != row.Record.Page.URL {
			t.Errorf("%s holds %q", row.Record.Page.URL, text)
		}
	}
}

func TestRetentionSparesRunningAndScheduledCrawls(t *testing.T) {
	f := newFixture(t)
	old, scheduled, running := f.fill(), f.fill(), f.create(1)
	if err := errors.Join(f.SetEvery(t.Context(), scheduled, "1h"), f.Expire(t.Context(), time.Nanosecond)); err != nil {
		t.Fatal(err)
	}
	for c, want := range map[*Crawl]error{old: ErrNotFound, scheduled: nil, running: nil} {
		if _, err := f.Crawl(t.Context(), Operator, c.PublicID); !errors.Is(err, want) {
			t.Errorf("crawl %d: got %v, want %v", c.ID, err, want)
		}
	}
}

func TestAFilteredListIsTheWholeListFiltered(t *testing.T) {
	f := newFixture(t)
	long := "/" + strings.Repeat("x", 300)
	c := f.fill(append(numbered(2*blockRows+fewRows), long+"a", long+"b")...)
	all := must(f.Pages(t.Context(), c, PageFilter{Limit: 1 << 20}))
	rapid.Check(t, func(t *rapid.T) {
		filter := PageFilter{Gap: rapid.Int64Range(0, c.LastSeq).Draw(t, "gap"), Backward: rapid.Bool().Draw(t, "backward"), Limit: rapid.IntRange(1, 30).Draw(t, "limit"),
			URLPrefix: at(rapid.SampledFrom([]string{"/", "/1/", "/2/59", "/0/3", "/1/4000", "/none", long + "b", "/_", "/%25"}).Draw(t, "prefix")).String()}
		want := slices.DeleteFunc(slices.Clone(all), func(row Row) bool {
			return !strings.HasPrefix(row.Record.Page.URL, filter.URLPrefix) || (row.Seq <= filter.Gap) != filter.Backward
		})
		if filter.Backward {
			slices.Reverse(want)
		}
		seq := func(row Row) int64 { return row.Seq }
		if got := must(f.Pages(context.Background(), c, filter)); !slices.Equal(column(got, seq), column(want[:min(len(want), filter.Limit)], seq)) {
			t.Fatalf("got %v", column(got, seq))
		}
		if got := must(f.HasPages(context.Background(), c, filter)); got != (len(want) > 0) {
			t.Fatalf("HasPages is %v", got)
		}
	})
}

func TestAnyChunkReadsAsThatPartOfTheText(t *testing.T) {
	f := newFixture(t)
	text := []rune(strings.Repeat("aé日🐑b", partLength/2))
	l := f.lane(f.create(1))
	result := stored(f.sync(l, 1).Claims[0], string(text))
	result.Record.Contents = append(result.Record.Contents, NewContent(api.FormatRawData, []byte(string(text)), true))
	f.sync(l, 0, result)
	rapid.Check(t, func(t *rapid.T) {
		offset := max(0, rapid.IntRange(0, 2).Draw(t, "part")*partLength+rapid.IntRange(-3, 3).Draw(t, "shift"))
		length := rapid.SampledFrom([]int{1, 5, partLength, 9 * partLength}).Draw(t, "length")
		for i, want := range []string{string(text[offset:min(len(text), offset+length)]), string(text)[offset:min(len(string(text)), offset+length)]} {
			if got := must(f.Read(context.Background(), result.Record.Contents[i], offset, length)); string(got) != want {
				t.Fatalf("content %d: got %d bytes, want %d", i, len(got), len(want))
			}
		}
	})
}

func TestAFullDiskIsNoticed(t *testing.T) {
	f := newFixture(t)
	f.disk.due.Interval = time.Nanosecond
	if f.DiskFull(t.Context()) {
		t.Fatal("a disk with room is called full")
	}
	f.exec(`CREATE FUNCTION no_room() RETURNS event_trigger LANGUAGE plpgsql AS 'BEGIN RAISE disk_full; END'`)
	f.exec(`CREATE EVENT TRIGGER no_room ON ddl_command_start EXECUTE FUNCTION no_room()`)
	if !f.DiskFull(t.Context()) {
		t.Error("a full disk is not noticed")
	}
}
