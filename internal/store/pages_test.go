package store_test

import (
	"context"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/drover/drover/api"
	"github.com/drover/drover/internal/crawl/weburl"
	"github.com/drover/drover/internal/frontier"
	"github.com/drover/drover/internal/store"
	"github.com/drover/drover/internal/store/pg"
	"github.com/drover/drover/internal/testing/crawltest"
)

func must[T any](value T, err error) T { return crawltest.Must(value, err) }

func TestAFilteredListIsTheWholeListFiltered(t *testing.T) {
	f := crawltest.New(t)
	long := "/" + strings.Repeat("x", 300)
	c := f.Fill(append(crawltest.Numbered(2*store.BlockRows+store.FewRows), long+"a", long+"b")...)
	all := must(f.Pages.List(t.Context(), c, store.PageFilter{Limit: 1 << 20}))
	rapid.Check(t, func(t *rapid.T) {
		filter := store.PageFilter{Gap: rapid.Int64Range(0, c.LastSeq).Draw(t, "gap"), Backward: rapid.Bool().Draw(t, "backward"), Limit: rapid.IntRange(1, 30).Draw(t, "limit"),
			URLPrefix: crawltest.At(rapid.SampledFrom([]string{"/", "/1/", "/2/59", "/0/3", "/1/4000", "/none", long + "b", "/_", "/%25"}).Draw(t, "prefix")).String()}
		want := slices.DeleteFunc(slices.Clone(all), func(row store.Row) bool {
			return !strings.HasPrefix(row.Record.Page.URL, filter.URLPrefix) || (row.Seq <= filter.Gap) != filter.Backward
		})
		if filter.Backward {
			slices.Reverse(want)
		}
		seq := func(row store.Row) int64 { return row.Seq }
		if got := must(f.Pages.List(context.Background(), c, filter)); !slices.Equal(pg.Column(got, seq), pg.Column(want[:min(len(want), filter.Limit)], seq)) {
			t.Fatalf("got %v", pg.Column(got, seq))
		}
		if got := must(f.Pages.Any(context.Background(), c, filter)); got != (len(want) > 0) {
			t.Fatalf("HasPages is %v", got)
		}
	})
}

func TestAnyChunkReadsAsThatPartOfTheText(t *testing.T) {
	f := crawltest.New(t)
	text := []rune(strings.Repeat("aé日🐑b", store.PartLength/2))
	l := f.Lane(f.Start(1))
	result := crawltest.Page(f.Commit(l, 1).Claims[0], string(text))
	result.Record.Contents = append(result.Record.Contents, store.NewContent(api.FormatRawData, []byte(string(text)), true))
	f.Commit(l, 0, result)
	rapid.Check(t, func(t *rapid.T) {
		offset := max(0, rapid.IntRange(0, 2).Draw(t, "part")*store.PartLength+rapid.IntRange(-3, 3).Draw(t, "shift"))
		length := rapid.SampledFrom([]int{1, 5, store.PartLength, 9 * store.PartLength}).Draw(t, "length")
		for i, want := range []string{string(text[offset:min(len(text), offset+length)]), string(text)[offset:min(len(string(text)), offset+length)]} {
			if got := must(f.Blobs.Read(context.Background(), result.Record.Contents[i], offset, length)); string(got) != want {
				t.Fatalf("content %d: got %d bytes, want %d", i, len(got), len(want))
			}
		}
	})
}

func TestEachURLIsListedUnderItsOutcome(t *testing.T) {
	f := crawltest.New(t)
	ctx := t.Context()
	l := f.Lane(f.Start(10))
	claims := f.Commit(l, 2, crawltest.Page(f.Commit(l, 1).Claims[0], "root", "/broken", "/alias", "/later", "/last")).Claims
	broken := crawltest.Page(claims[0], "")
	broken.Record.Page.Status = api.OutcomeFailed
	broken.Record.Page.Error = &api.Error{Code: api.CodeTimeout, Message: "too slow"}
	alias := crawltest.Page(frontier.Claim{URL: crawltest.At("/real")}, "real")
	alias.Claim = claims[1]
	alias.Record.Page.RequestedURL = claims[1].URL.String()
	alias.Record.Page.FetchedAt = time.Now()
	c := f.Commit(l, 0, broken, alias).Crawl
	for outcome, want := range map[api.Outcome][]string{
		api.OutcomeStored:    {"/ ", "/real "},
		api.OutcomeFailed:    {"/broken TIMEOUT: too slow"},
		api.OutcomeSkipped:   {"/alias https://site.example/real"},
		api.OutcomeRemaining: {"/later ", "/last "},
	} {
		var got []string
		for next := must(f.Pages.URLStatuses(ctx, c, outcome, store.Position{}, 1)); len(next) > 0; {
			got = append(got, must(weburl.Parse(next[0].URL)).Path()+" "+next[0].Detail)
			next = must(f.Pages.URLStatuses(ctx, c, outcome, next[0].Position, 1))
		}
		if !slices.Equal(got, want) {
			t.Errorf("%s: got %q", outcome, got)
		}
	}
	if failed := must(f.Pages.List(ctx, c, store.PageFilter{Status: api.OutcomeFailed, Limit: 5})); len(failed) != 1 || failed[0].Seq != 2 {
		t.Errorf("failed pages: %+v", failed)
	}
	if page := must(f.Pages.At(ctx, c, claims[1].URL)); page.Seq != 3 {
		t.Errorf("the alias leads to %+v", page)
	}
	asked := []weburl.URL{claims[0].URL, claims[1].URL}
	if copies := must(f.Pages.Copies(ctx, c.Tenant, []byte{1}, asked, time.Hour)); len(copies) != 1 || copies[asked[1]].Page.URL != alias.Final.String() {
		t.Errorf("copies: %+v", copies)
	}
	if copies := must(f.Pages.Copies(ctx, c.Tenant, []byte{2}, asked, time.Hour)); len(copies) != 0 {
		t.Errorf("copies made with other options: %+v", copies)
	}
}
