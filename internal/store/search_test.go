package store_test

import (
	"context"
	"errors"
	"reflect"
	"strings"
	"testing"

	"github.com/drover/drover/internal/store"
	"github.com/drover/drover/internal/testing/crawltest"
)

// cutWords makes one span of up to Length code points of ASCII.
func cutWords(_ context.Context, page store.Unindexed) (store.Spanned, error) {
	text, err := page.Read(page.From, min(page.Length, page.Markdown.Length-page.From))
	if err != nil {
		return store.Spanned{}, err
	}
	end := page.From + len(text)
	span := store.Span{
		Passages:  []store.SpanPassage{{Offset: int32(page.From), End: int32(end), Worth: 100}},
		Positions: map[string][]uint16{},
		Last:      end == page.Markdown.Length,
	}
	for lexeme := range strings.FieldsSeq(string(text)) {
		span.Words++
		span.Positions[lexeme] = append(span.Positions[lexeme], uint16(span.Words))
	}
	return store.Spanned{Spans: []store.Span{span}, Language: "en"}, nil
}

func indexAll(f crawltest.Fixture) { indexInBatches(f, 1<<20) }

func indexInBatches(f crawltest.Fixture, length int) {
	ctx := f.T.Context()
	for backlogs := must(f.Search.Backlogs(ctx)); len(backlogs) > 0; backlogs = must(f.Search.Backlogs(ctx)) {
		must(f.Search.Index(ctx, backlogs[0], store.BatchSize{Rows: 1000, Length: length, Memory: 1 << 30}, cutWords))
	}
}

func word(lexeme string) store.Pattern { return store.Pattern{Words: [][]string{{lexeme}}} }

// crawlTexts stores one page for each text, in order.
func crawlTexts(f crawltest.Fixture, texts ...string) *store.Crawl {
	l := f.Lane(f.Start(100))
	reply := f.Commit(l, 1)
	for _, text := range texts {
		reply = f.Commit(l, 1, crawltest.Page(reply.Claims[0], text, crawltest.Numbered(len(texts)-1)...))
	}
	return reply.Crawl
}

func find(f crawltest.Fixture, scope store.SearchScope, pattern store.Pattern) []store.Candidate {
	ids := must(f.Search.Match(f.T.Context(), scope, []store.Pattern{pattern}, 10))[0].IDs
	return must(f.Search.Candidates(f.T.Context(), scope, ids, pattern, []string{"sheep"}, 10))
}

func TestASpanIsFoundWithItsPage(t *testing.T) {
	f := crawltest.New(t)
	c := crawlTexts(f, "the drover's dog", "black sheep graze", "sheep black")
	scope := store.SearchScope{Tenant: c.Tenant, Crawl: c}
	if coverage := must(f.Search.Coverage(t.Context(), scope)); coverage.IndexedPages != 0 || coverage.StoredPages != 3 {
		t.Errorf("before indexing: %+v", coverage)
	}
	indexAll(f)
	for _, scope := range []store.SearchScope{scope, {Tenant: c.Tenant}} {
		want := store.Coverage{IndexedPages: 3, StoredPages: 3, Spans: 3, Languages: []string{"en"}}
		if coverage := must(f.Search.Coverage(t.Context(), scope)); !reflect.DeepEqual(coverage, want) {
			t.Errorf("coverage: %+v", coverage)
		}
		found := find(f, scope, store.Pattern{Phrases: [][][]string{{{"black"}, {"sheep"}}}})
		span := store.Span{Words: 3, Passages: []store.SpanPassage{{End: 17, Worth: 100}}, Positions: map[string][]uint16{"sheep": {2}}}
		if len(found) != 1 || found[0].CrawlID != c.PublicID || found[0].Row.Seq != 2 || !reflect.DeepEqual(found[0].Span, span) {
			t.Errorf("found %+v", found)
		}
	}
	if found := find(f, scope, word("drover's")); len(found) != 1 {
		t.Errorf("a word with a quote gives %+v", found)
	}
	if found := find(f, store.SearchScope{Tenant: "other"}, word("sheep")); len(found) != 0 {
		t.Errorf("another tenant finds %+v", found)
	}
}

func TestALongPageIsIndexedInStepsAndABadSpanIsLeftOut(t *testing.T) {
	f := crawltest.New(t)
	c := crawlTexts(f, "aaaa bbbb sheep", "nul\x00", "z")
	indexInBatches(f, 10)
	scope := store.SearchScope{Tenant: c.Tenant, Crawl: c}
	if found := find(f, scope, word("sheep")); len(found) != 1 || found[0].Passages[0].Offset != 10 {
		t.Errorf("found %+v", found)
	}
	if coverage := must(f.Search.Coverage(t.Context(), scope)); coverage.IndexedPages != 3 || len(find(f, scope, word("z"))) != 1 {
		t.Errorf("the page after a bad one is lost: %+v", coverage)
	}
}

func TestSweepingTheIndexKeepsWhatAnotherCrawlUses(t *testing.T) {
	f := crawltest.New(t)
	crawls := []*store.Crawl{crawlTexts(f, "shared", "only here"), crawlTexts(f, "shared")}
	indexAll(f)
	for i, c := range crawls {
		if err := errors.Join(f.Delete(t.Context(), c.PublicID), f.Sweeper.Sweep(t.Context())); err != nil {
			t.Fatal(err)
		}
		until(t, "the index to be swept", func() bool { return !must(f.Search.Sweep(t.Context())) })
		if spans, want := f.Count("search_spans"), 1-i; spans != want || f.Count("search_shelves") != want {
			t.Errorf("%d spans are left, want %d", spans, want)
		}
	}
}
