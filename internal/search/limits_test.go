package search

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/drover/drover/internal/search/passage"
	"github.com/drover/drover/internal/search/passage/term"
	"github.com/drover/drover/internal/store"
)

func distinctWords(n int, ending string) string {
	var text strings.Builder
	for i := range n {
		fmt.Fprint(&text, "w", i, ending, " ")
	}
	return text.String()
}

// cutAll cuts ASCII text batch by batch, and returns where its spans end and how much was read.
func cutAll(t testing.TB, markdown string, size store.BatchSize, next func() *splitter) (ends []int, read int) {
	p := store.Unindexed{Markdown: store.Content{Hash: []byte("page"), Length: len(markdown)}, Length: size.Length, Memory: size.Memory}
	p.Read = func(offset, length int) ([]byte, error) {
		read += length
		return []byte(markdown[offset : offset+length]), nil
	}
	for {
		spans, memory := must(next().split(t.Context(), p)).Spans, 0
		for _, span := range spans {
			if memory >= size.Memory {
				t.Fatalf("a batch goes on after %d bytes", memory)
			}
			memory += span.Memory()
			ends, p.From = append(ends, span.End()), span.End()
		}
		if spans[len(spans)-1].Last {
			return ends, read
		}
	}
}

func TestLongPageIsCutInSmallBatchesAndReadAboutOnce(t *testing.T) {
	markdown := distinctWords(400_000, "")
	var c splitter
	ends, read := cutAll(t, markdown, fullBatch, func() *splitter { return &c })
	if read > 2*len(markdown) || ends[len(ends)-1] != len(markdown) {
		t.Errorf("%d of %d were read, and the last span ends at %d", read, len(markdown), ends[len(ends)-1])
	}
	if again, _ := cutAll(t, markdown, fullBatch, func() *splitter { return new(splitter) }); !slices.Equal(again, ends) {
		t.Error("spans differ when each batch falls to another worker")
	}
}

func TestWordsThatGrowWhenFoldedAreIndexed(t *testing.T) {
	f := newFixture(t)
	f.crawl("local", page{path: "/", markdown: "ebb " + distinctWords(2000, strings.Repeat("ﷺ", 29)) + "tide"})
	f.settle()
	f.expect(Query{Text: "ebb"}, "/")
	f.expect(Query{Text: "tide"}, "/")
}

func TestVectorThatPostgresRefusesIsPassedOver(t *testing.T) {
	f := newFixture(t)
	f.crawl("local", numbered("/", 3)...)
	var c splitter
	must(f.store.Index(t.Context(), must(f.store.Backlogs(t.Context()))[0], fullBatch, func(ctx context.Context, p store.Unindexed) (store.Spanned, error) {
		spanned, err := c.split(ctx, p)
		if p.Page.URL == origin+"/1" {
			spanned.Spans[0].Positions[strings.Repeat("x", 3000)] = nil
		}
		return spanned, err
	}))
	f.expect(Query{Text: "tide"}, "/0 /2")
}

func TestTenantPassesAnothersManyCrawls(t *testing.T) {
	f := newFixture(t)
	const many = 300
	for i := range many {
		f.crawl("other", page{path: fmt.Sprint("/", i), markdown: "flood"})
	}
	f.crawl("local", numbered("/", 2)...)
	if n := len(must(f.store.Backlogs(t.Context()))); n >= many {
		t.Errorf("%d backlogs are listed", n)
	}
	must(f.indexer().round(t.Context()))
	f.expect(Query{Text: "tide"}, "/0 /1")
	f.settle()
	if a := f.ask(Query{Tenant: "other", Text: "flood"}); a.IndexedPages != many {
		t.Errorf("%d of the other's pages are indexed", a.IndexedPages)
	}
}

// A busy worker can afford only the first batch of a round.
func TestTenantsTakeTurnsAtBeingFirst(t *testing.T) {
	var all roundRobin
	firsts := map[string]int{}
	for range 6 {
		tenant := all.order([]store.Backlog{{Tenant: "a"}, {Tenant: "a"}, {Tenant: "b"}, {Tenant: "c"}})[0][0].Tenant
		all.served(tenant)
		firsts[tenant]++
	}
	if got := fmt.Sprint(firsts); got != "map[a:2 b:2 c:2]" {
		t.Errorf("got %s", got)
	}
}

func TestLongLinkTargetIsNotQuoted(t *testing.T) {
	f := newFixture(t)
	f.crawl("local", page{path: "/", markdown: "High tide at ![the quay](data:" + strings.Repeat("A", passage.WindowLength/2) + ")"})
	f.settle()
	if got := f.ask(Query{Text: "tide"}).Hits[0].Highlights; !slices.Equal(got, []string{"High tide at the quay"}) {
		t.Errorf("got %.100q", got)
	}
}

func TestReachShrinksWithTheNumberOfTerms(t *testing.T) {
	if n := maxScanLimit(term.Parse(distinctWords(term.MaxTerms, ""))); n < minScanLimit || n*3*term.MaxTerms > maxMatches {
		t.Errorf("the longest query reaches %d spans", n)
	}
	if n := maxScanLimit(term.Parse("how do I rename a column of a table")); n <= usualScanLimit {
		t.Errorf("a question reaches only %d spans", n)
	}
}

func BenchmarkCutLargestPage(b *testing.B) {
	for name, markdown := range map[string]string{"distinct words": distinctWords(3_700_000, ""), "headings": strings.Repeat("# a\n", 8<<20)} {
		b.Run(name, func(b *testing.B) {
			b.SetBytes(int64(len(markdown)))
			for b.Loop() {
				var c splitter
				cutAll(b, markdown, fullBatch, func() *splitter { return &c })
			}
		})
	}
}
