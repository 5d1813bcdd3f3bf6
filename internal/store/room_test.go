package store

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/drover/drover/api"
)

// simulatedDisk is a disk that holds only the test's content, since mounting a small one takes root.
type simulatedDisk struct {
	store          *Store
	size, releases atomic.Int64
}

func (q *simulatedDisk) used() (bytes int64, _ error) {
	err := q.store.leases.QueryRow(context.Background(), `SELECT pg_table_size('blobs')`).Scan(&bytes)
	return bytes, err
}

func (q *simulatedDisk) Spare() (int64, error) {
	used, err := q.used()
	return q.size.Load() - used, err
}

func (q *simulatedDisk) Release() error {
	q.releases.Add(1)
	return nil
}

func (q *simulatedDisk) Refill() error { return nil }

func (f fixture) until(what string, condition func() bool) {
	f.t.Helper()
	for deadline := time.Now().Add(2 * time.Minute); !condition(); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			f.t.Fatalf("still waiting for %s", what)
		}
	}
}

func (f fixture) paused() bool {
	_, err := f.pool.Exec(f.t.Context(), `SELECT require_room()`)
	return IsFull(err)
}

// fillLarge stores about 16 MB that no other crawl shares.
func (f fixture) fillLarge() *Crawl {
	c, links := f.create(1<<20), numbered(1000)
	l := f.lane(c)
	reply := f.sync(l, 100)
	for reply.Crawl.State == api.StateRunning {
		results := column(reply.Claims, func(claim Claim) Result {
			noise := make([]byte, 16<<10)
			must(rand.Read(noise))
			return stored(claim, fmt.Sprintf("%x", noise), links...)
		})
		reply, links = f.sync(l, 100, results...), nil
	}
	return reply.Crawl
}

func TestOnAShortDiskCrawlsWaitUntilADeletionFreesSpace(t *testing.T) {
	f := newFixture(t)
	ctx := t.Context()
	// The older lies at the start of the files, where VACUUM alone frees nothing.
	older, newer := f.fillLarge(), f.fillLarge()
	digest := func() (sum string) {
		err := f.pool.QueryRow(ctx, `SELECT md5(string_agg(md5(p::text) || md5(b.data), '' ORDER BY seq, part))
			|| (SELECT md5(string_agg(u::text, '' ORDER BY key)) FROM urls u WHERE crawl_id = $1)
			FROM pages p JOIN blobs b ON b.hash = p.markdown_hash WHERE crawl_id = $1`, newer.ID).Scan(&sum)
		return must(sum, err)
	}
	kept := digest()
	running := f.create(10)
	l := f.lane(running)
	page := stored(f.sync(l, 1).Claims[0], "text")

	disk := &simulatedDisk{store: f.Store}
	full := must(disk.used())
	disk.size.Store(full - 1)
	var guard sync.WaitGroup
	guard.Go(func() { f.GuardDisk(ctx, disk) })
	t.Cleanup(guard.Wait)
	f.until("crawls to be paused", f.paused)
	if _, err := l.CommitAndClaim(ctx, CommitRequest{Results: []Result{page}}); !IsFull(err) {
		t.Errorf("a commit: got %v, want a full disk", err)
	}
	if !f.DiskFull(ctx) {
		t.Error("the pause is not reported")
	}
	f.exec(`SELECT pg_terminate_backend(pid, 60000) FROM pg_locks WHERE locktype = 'advisory' AND mode = 'ExclusiveLock'
		AND objid = ` + fmt.Sprint(roomLock) + ` AND database = (SELECT oid FROM pg_database WHERE datname = current_database())`)
	f.until("the pause to be restored", f.paused)

	releases := disk.releases.Load()
	if err := f.Delete(ctx, older.PublicID); err != nil || disk.releases.Load() == releases {
		t.Fatalf("deleting: %v, with %d releases", err, disk.releases.Load()-releases)
	}
	if err := f.Sweep(ctx); err != nil {
		t.Fatal(err)
	}
	f.until("crawls to go on", func() bool { return !f.paused() })
	if used := must(disk.used()); used > full*6/10 {
		t.Errorf("%d of %d bytes are still used, want about half", used, full)
	}
	if digest() != kept {
		t.Error("the rows that were moved have changed")
	}
	f.fill("/after")
}

func TestADeletionBeforeTheDiskIsShortCountsToo(t *testing.T) {
	f := newFixture(t)
	f.exec(`ALTER TABLE blobs SET (autovacuum_enabled = off, toast.autovacuum_enabled = off)`)
	c := f.fillLarge()
	disk := &simulatedDisk{store: f.Store}
	disk.size.Store(1 << 40)
	var guard sync.WaitGroup
	guard.Go(func() { f.GuardDisk(t.Context(), disk) })
	t.Cleanup(guard.Wait)
	if err := errors.Join(f.Delete(t.Context(), c.PublicID), f.Sweep(t.Context())); err != nil {
		t.Fatal(err)
	}
	full := must(disk.used())
	disk.size.Store(full - 1)
	f.until("the space to be freed", func() bool { return must(disk.used()) < full/10 && !f.paused() })
}

func TestExpireTakesEveryBatchAndPassesOverALockedCrawl(t *testing.T) {
	f := newFixture(t)
	ctx := t.Context()
	locked := f.fill()
	for range expireBatch + 5 {
		f.create(1)
	}
	f.exec(`UPDATE crawls SET state = 'stopped', ended_at = now() - interval '2 hours'`)
	f.fill()
	tx := must(f.pool.Begin(ctx))
	defer tx.Rollback(ctx) //nolint:errcheck // it wrote nothing
	must(tx.Exec(ctx, `SELECT FROM crawls WHERE id = $1 FOR NO KEY UPDATE`, locked.ID))
	if err := f.Expire(ctx, time.Hour); err != nil {
		t.Fatal(err)
	}
	if deleted, kept := f.count(`crawls WHERE deleted`), f.count(`crawls WHERE NOT deleted`); deleted != expireBatch+5 || kept != 2 {
		t.Errorf("%d deleted and %d kept, want %d and 2", deleted, kept, expireBatch+5)
	}
}
