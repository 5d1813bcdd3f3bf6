package store_test

import (
	"errors"
	"testing"
	"time"

	"github.com/drover/drover/internal/store"
	"github.com/drover/drover/internal/testing/crawltest"
)

func TestSweepingKeepsWhatAnotherCrawlUses(t *testing.T) {
	f := crawltest.New(t)
	gone, kept := f.Fill(crawltest.Numbered(1500)...), f.Fill(crawltest.Numbered(5)...)
	if err := errors.Join(f.Delete(t.Context(), gone.PublicID), f.Sweeper.Sweep(t.Context())); err != nil {
		t.Fatal(err)
	}
	for _, table := range []string{"pages", "urls", "blobs", "blob_uses"} {
		if n := f.Count(table); n != 6 {
			t.Errorf("%s has %d rows, want 6", table, n)
		}
	}
	for _, row := range must(f.Pages.List(t.Context(), kept, store.PageFilter{Limit: 10})) {
		if text := must(f.Blobs.ReadAll(t.Context(), row.Record.Contents))[0]; string(text) != row.Record.Page.URL {
			t.Errorf("%s holds %q", row.Record.Page.URL, text)
		}
	}
}

func TestRetentionSparesRunningAndScheduledCrawls(t *testing.T) {
	f := crawltest.New(t)
	old, scheduled, running := f.Fill(), f.Fill(), f.Start(1)
	if err := errors.Join(f.Crawls.SetEvery(t.Context(), scheduled, "1h"), f.Sweeper.Expire(t.Context(), time.Nanosecond)); err != nil {
		t.Fatal(err)
	}
	for c, want := range map[*store.Crawl]error{old: store.ErrNotFound, scheduled: nil, running: nil} {
		if _, err := f.Crawls.Get(t.Context(), store.Operator, c.PublicID); !errors.Is(err, want) {
			t.Errorf("crawl %d: got %v, want %v", c.ID, err, want)
		}
	}
}

func TestExpireTakesEveryBatchAndPassesOverALockedCrawl(t *testing.T) {
	f := crawltest.New(t)
	ctx := t.Context()
	locked := f.Fill()
	for range store.ExpireBatch + 5 {
		f.Start(1)
	}
	f.Exec(`UPDATE crawls SET state = 'stopped', ended_at = now() - interval '2 hours'`)
	f.Fill()
	tx := must(f.Pool.Begin(ctx))
	defer tx.Rollback(ctx) //nolint:errcheck // it wrote nothing
	must(tx.Exec(ctx, `SELECT FROM crawls WHERE id = $1 FOR NO KEY UPDATE`, locked.ID))
	if err := f.Sweeper.Expire(ctx, time.Hour); err != nil {
		t.Fatal(err)
	}
	if deleted, kept := f.Count(`crawls WHERE deleted`), f.Count(`crawls WHERE NOT deleted`); deleted != store.ExpireBatch+5 || kept != 2 {
		t.Errorf("%d deleted and %d kept, want %d and 2", deleted, kept, store.ExpireBatch+5)
	}
}
