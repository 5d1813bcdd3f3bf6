package store_test

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/drover/drover/api"
	"github.com/drover/drover/internal/frontier"
	"github.com/drover/drover/internal/store"
	"github.com/drover/drover/internal/store/pg"
	"github.com/drover/drover/internal/testing/crawltest"
)

// simulatedDisk is a disk that holds only the test's content, since mounting a small one takes root.
type simulatedDisk struct {
	pool           *pgxpool.Pool
	size, releases atomic.Int64
}

func (q *simulatedDisk) used() (bytes int64, _ error) {
	err := q.pool.QueryRow(context.Background(), `SELECT pg_table_size('blobs')`).Scan(&bytes)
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

func until(t *testing.T, what string, condition func() bool) {
	t.Helper()
	for deadline := time.Now().Add(2 * time.Minute); !condition(); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("still waiting for %s", what)
		}
	}
}

func paused(f crawltest.Fixture) bool {
	_, err := f.Pool.Exec(f.T.Context(), `SELECT require_room()`)
	return store.IsFull(err)
}

// fillLarge stores about 16 MB that no other crawl shares.
func fillLarge(f crawltest.Fixture) *store.Crawl {
	c := f.Start(1 << 20)
	links := crawltest.Numbered(1000)
	l := f.Lane(c)
	reply := f.Commit(l, 100)
	for reply.Crawl.State == api.StateRunning {
		results := pg.Column(reply.Claims, func(claim frontier.Claim) frontier.Result {
			noise := make([]byte, 16<<10)
			must(rand.Read(noise))
			return crawltest.Page(claim, fmt.Sprintf("%x", noise), links...)
		})
		reply = f.Commit(l, 100, results...)
		links = nil
	}
	return reply.Crawl
}

func TestOnAShortDiskCrawlsWaitUntilADeletionFreesSpace(t *testing.T) {
	f := crawltest.New(t)
	ctx := t.Context()
	// The older lies at the start of the files, where VACUUM alone frees nothing.
	older, newer := fillLarge(f), fillLarge(f)
	digest := func() (sum string) {
		err := f.Pool.QueryRow(ctx, `SELECT md5(string_agg(md5(p::text) || md5(b.data), '' ORDER BY seq, part))
			|| (SELECT md5(string_agg(u::text, '' ORDER BY key)) FROM urls u WHERE crawl_id = $1)
			FROM pages p JOIN blobs b ON b.hash = p.markdown_hash WHERE crawl_id = $1`, newer.ID).Scan(&sum)
		return must(sum, err)
	}
	kept := digest()
	running := f.Start(10)
	l := f.Lane(running)
	page := crawltest.Page(f.Commit(l, 1).Claims[0], "text")

	disk := &simulatedDisk{pool: f.Pools().Leases}
	full := must(disk.used())
	disk.size.Store(full - 1)
	var guard sync.WaitGroup
	guard.Go(func() { f.Sweeper.GuardDisk(ctx, disk) })
	t.Cleanup(guard.Wait)
	until(t, "crawls to be paused", func() bool { return paused(f) })
	if _, err := l.CommitAndClaim(ctx, frontier.CommitRequest{Results: []frontier.Result{page}}); !store.IsFull(err) {
		t.Errorf("a commit: got %v, want a full disk", err)
	}
	if !f.Monitor.DiskFull(ctx) {
		t.Error("the pause is not reported")
	}
	f.Exec(`SELECT pg_terminate_backend(pid, 60000) FROM pg_locks WHERE locktype = 'advisory' AND mode = 'ExclusiveLock'
		AND objid = ` + fmt.Sprint(store.RoomLock) + ` AND database = (SELECT oid FROM pg_database WHERE datname = current_database())`)
	until(t, "the pause to be restored", func() bool { return paused(f) })

	releases := disk.releases.Load()
	if err := f.Delete(ctx, older.PublicID); err != nil || disk.releases.Load() == releases {
		t.Fatalf("deleting: %v, with %d releases", err, disk.releases.Load()-releases)
	}
	if err := f.Sweeper.Sweep(ctx); err != nil {
		t.Fatal(err)
	}
	until(t, "crawls to go on", func() bool { return !paused(f) })
	if used := must(disk.used()); used > full*6/10 {
		t.Errorf("%d of %d bytes are still used, want about half", used, full)
	}
	if digest() != kept {
		t.Error("the rows that were moved have changed")
	}
	f.Fill("/after")
}

func TestADeletionBeforeTheDiskIsShortCountsToo(t *testing.T) {
	f := crawltest.New(t)
	f.Exec(`ALTER TABLE blobs SET (autovacuum_enabled = off, toast.autovacuum_enabled = off)`)
	c := fillLarge(f)
	disk := &simulatedDisk{pool: f.Pools().Leases}
	disk.size.Store(1 << 40)
	var guard sync.WaitGroup
	guard.Go(func() { f.Sweeper.GuardDisk(t.Context(), disk) })
	t.Cleanup(guard.Wait)
	if err := errors.Join(f.Delete(t.Context(), c.PublicID), f.Sweeper.Sweep(t.Context())); err != nil {
		t.Fatal(err)
	}
	full := must(disk.used())
	disk.size.Store(full - 1)
	until(t, "the space to be freed", func() bool { return must(disk.used()) < full/10 && !paused(f) })
}

func TestAFullDiskIsNoticed(t *testing.T) {
	f := crawltest.New(t)
	f.Monitor.ProbeAlways()
	if f.Monitor.DiskFull(t.Context()) {
		t.Fatal("a disk with room is called full")
	}
	f.Exec(`CREATE FUNCTION no_room() RETURNS event_trigger LANGUAGE plpgsql AS 'BEGIN RAISE disk_full; END'`)
	f.Exec(`CREATE EVENT TRIGGER no_room ON ddl_command_start EXECUTE FUNCTION no_room()`)
	if !f.Monitor.DiskFull(t.Context()) {
		t.Error("a full disk is not noticed")
	}
}
