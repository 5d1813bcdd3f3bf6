package search

import (
	"context"
	"fmt"
	"sync"
	"testing"
	"time"

	"github.com/drover/drover/internal/store"
)

func numbered(prefix string, n int) (pages []page) {
	for i := range n {
		pages = append(pages, page{path: fmt.Sprint(prefix, i), markdown: fmt.Sprint("tide table ", i)})
	}
	return pages
}

func TestUnchangedContentIsIndexedOnceAndFreedWithItsLastCrawl(t *testing.T) {
	f := newFixture(t)
	pages := numbered("/", 2500)
	first := f.crawl("local", pages...)
	pages[7].markdown = "ebb"
	second := f.crawl("local", pages...)
	f.settle()
	if n := f.count(`SELECT max(id) FROM search_spans`); n != 2501 {
		t.Errorf("%d spans were written, want 2501", n)
	}
	f.delete(first)
	f.settle()
	if n := f.count(`SELECT count(*) FROM search_spans`); n != 2500 || f.count(`SELECT spans FROM search_shelves`) != n {
		t.Errorf("%d spans are left, want 2500", n)
	}
	f.expect(Query{Crawl: second, Text: "2499"}, "/2499")
	f.delete(second)
	f.expect(Query{Text: "tide"}, "")
	f.settle()
	for _, table := range []string{"spans", "shelves", "progress", "queue", "sweeps"} {
		if n := f.count(`SELECT count(*) FROM search_` + table); n != 0 {
			t.Errorf("search_%s keeps %d rows", table, n)
		}
	}
}

func TestSmallCrawlPassesABacklog(t *testing.T) {
	f := newFixture(t)
	large := f.crawl("local", numbered("/large/", 4*fullBatch.Rows)...)
	long := f.crawl("local", page{path: "/long", markdown: remarks(40_000)})
	must(f.indexer().round(t.Context()))
	small := f.crawl("local", page{path: "/small", markdown: "ebb"})
	must(f.indexer().round(t.Context()))
	f.expect(Query{Crawl: small, Text: "ebb"}, "/small")
	for _, c := range []*store.Crawl{large, long} {
		if a := f.ask(Query{Crawl: c, Text: "tide harbour"}); len(a.Hits) == 0 || a.IndexedPages >= a.StoredPages {
			t.Errorf("%s: %d hits with %d of %d pages, want a part", c.URL, len(a.Hits), a.IndexedPages, a.StoredPages)
		}
	}
}

func TestBadPagesBlockNoOther(t *testing.T) {
	f := newFixture(t)
	c := f.crawl("local", append(numbered("/", 4), page{path: "/empty"})...)
	f.exec(`UPDATE blobs SET data = 'damaged' WHERE hash = (SELECT markdown_hash FROM pages WHERE seq = 1)`)
	f.exec(`ALTER TABLE search_spans ADD CHECK (url NOT LIKE '%/2')`)
	f.settle()
	f.expect(Query{Text: "tide"}, "/1 /3")
	if a := f.ask(Query{Crawl: c, Text: "tide"}); a.IndexedPages != 5 || a.StoredPages != 5 {
		t.Errorf("%d of %d pages are done", a.IndexedPages, a.StoredPages)
	}
}

func TestInterruptedBatchIsDoneAgain(t *testing.T) {
	f := newFixture(t)
	f.crawl("local", numbered("/", 3)...)
	ctx, kill := context.WithCancel(t.Context())
	var c splitter
	_, err := f.store.Index(ctx, must(f.store.Backlogs(ctx))[0], fullBatch, func(ctx context.Context, p store.Unindexed) (store.Spanned, error) {
		kill()
		return c.split(ctx, p)
	})
	if err == nil {
		t.Fatal("the batch was not interrupted")
	}
	f.runUntilIndexed(1)
	f.expect(Query{Text: "tide"}, "/0 /1 /2")
}

// runUntilIndexed runs workers until every stored page is indexed.
func (f *fixture) runUntilIndexed(workers int) {
	ctx, stop := context.WithTimeout(f.t.Context(), time.Minute)
	var running sync.WaitGroup
	defer running.Wait()
	defer stop()
	for range workers {
		running.Go(func() { f.Run(ctx, func() int64 { return 0 }) })
	}
	for a := f.ask(Query{Text: "tide"}); a.IndexedPages != a.StoredPages; a = f.ask(Query{Text: "tide"}) {
		if ctx.Err() != nil {
			f.t.Fatalf("%d of %d pages were indexed", a.IndexedPages, a.StoredPages)
		}
		time.Sleep(20 * time.Millisecond)
	}
}

func TestWorkersShareTheWorkWithoutTheCrawlsLock(t *testing.T) {
	f := newFixture(t)
	for _, prefix := range []string{"/a", "/b", "/a"} {
		f.crawl("local", numbered(prefix, 600)...)
	}
	f.exec(`BEGIN; SELECT FROM crawls FOR UPDATE`)
	f.runUntilIndexed(3)
	if n := f.count(`SELECT max(id) FROM search_spans`); n != 1200 {
		t.Errorf("%d spans were written, want 1200", n)
	}
}

func TestRowsOfAResumedCrawlAreIndexed(t *testing.T) {
	f := newFixture(t)
	f.crawl("local", numbered("/", 2)...)
	f.exec(`UPDATE crawls SET last_seq = 1`)
	f.settle()
	if n := f.count(`SELECT count(*) FROM search_queue`); n != 0 {
		t.Fatal("an ended crawl stays in the queue")
	}
	f.exec(`UPDATE crawls SET run = 2, state = 'running'`)
	f.settle()
	f.exec(`UPDATE crawls SET last_seq = 2`)
	f.settle()
	f.expect(Query{Text: "tide"}, "/0 /1")
}

// share simulates a minute of crawling at a rate, with batches of 20 ms for a
// crawl that is some rows behind, and returns the part of it spent indexing.
func share(rate float64, rows int64) float64 {
	const batch = 20 * time.Millisecond
	var elapsed, spent time.Duration
	start := time.Now()
	th := throttle{pagesCommitted: func() int64 { return int64(rate * elapsed.Truncate(pollInterval).Seconds()) }}
	th.allow(start, rows)
	for elapsed = pollInterval; elapsed < time.Minute; {
		if _, ok := th.allow(start.Add(elapsed), rows); ok {
			th.spend(batch)
			elapsed, spent = elapsed+batch, spent+batch
		} else {
			elapsed += pollInterval
		}
	}
	return spent.Seconds() / elapsed.Seconds()
}

func TestIndexingYieldsOnlyToFastCrawls(t *testing.T) {
	for _, c := range []struct {
		rate        float64
		rows        int64
		least, most float64
	}{{0, 1e6, 0.99, 1}, {4, 1e6, 0.99, 1}, {50, 1e6, 0.99, 1}, {150, 1e6, 0.005, 0.011}, {3000, 1e6, 0.005, 0.011}, {3000, 5, 0.012, 0.02}} {
		if got := share(c.rate, c.rows); got < c.least || got > c.most {
			t.Errorf("%+v: indexing takes %.3f of the time", c, got)
		}
	}
}
