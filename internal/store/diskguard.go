package store

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/drover/drover/internal/store/pg"
)

const (
	// roomLock is the advisory lock that require_room() fails on.
	roomLock = 0x726f6f6d

	diskCheckEvery = 250 * time.Millisecond
	// diskCheckLimit allows for a checkpoint.
	diskCheckLimit = time.Minute
	// releaseSpan is how long a deletion's step has its room, before the reserve takes it back from other writers.
	releaseSpan = 2 * time.Second
	// resumeSpare keeps crawls from stopping again as soon as they go on.
	resumeSpare = 8 << 20
	// shortWAL is how much log may gather on a short disk before a checkpoint lets Postgres reuse its files.
	shortWAL = 8 << 20
)

// Disk is the disk of a database on this machine, with a reserve of space on it.
type Disk interface {
	// Spare is how many bytes crawls may still fill. It can be negative.
	Spare() (int64, error)
	// Release frees enough of the reserve for a deletion, unless that much is free.
	Release() error
	// Refill takes back what the reserve lacks, as far as there is room.
	Refill() error
}

// diskGuard pauses crawls before the disk is full, and lets them go on when there is room.
type diskGuard struct {
	*Sweeper
	disk Disk
	// pause holds roomLock while it is not nil.
	pause *pgx.Conn
	// short is set while crawls are to wait, and reclaiming while deleted rows are turned into free space.
	short, reclaiming atomic.Bool
	// swept is signalled when a crawl's rows are gone.
	swept chan struct{}

	reserveMu  sync.Mutex
	releasedAt time.Time
}

// GuardDisk keeps room for deletions on the database's disk, until ctx ends. It needs a superuser.
func (s *Sweeper) GuardDisk(ctx context.Context, disk Disk) {
	g := &diskGuard{Sweeper: s, disk: disk, swept: make(chan struct{}, 1)}
	s.guard.Store(g)
	defer s.guard.Store(nil)
	var reclaimer sync.WaitGroup
	defer reclaimer.Wait()
	defer g.unpause(context.WithoutCancel(ctx))
	g.noteSwept() // the last server may have ended before it had reclaimed
	reclaimer.Go(func() { g.reclaimAfterSweeps(ctx) })
	for failing := false; ctx.Err() == nil; sleep(ctx, diskCheckEvery) {
		err := g.check(ctx)
		if err != nil && !failing && ctx.Err() == nil {
			s.log.Warn("guarding the disk fails", "error", err)
		}
		failing = err != nil
	}
}

func (g *diskGuard) check(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, diskCheckLimit)
	defer cancel()
	spare, err := g.disk.Spare()
	if err != nil {
		return err
	}
	wasShort := g.short.Load()
	reclaiming := g.reclaiming.Load()
	short := spare < 0 || wasShort && (spare < resumeSpare || reclaiming)
	g.short.Store(short)
	if !short {
		if wasShort {
			g.log.Info("the disk has room again, and crawls go on")
		}
		g.unpause(ctx)
		return g.refill()
	}
	if !wasShort {
		g.log.Warn("the disk is nearly full, so crawls wait; delete a crawl, or free some space", "missingBytes", resumeSpare-spare)
	}
	if reclaiming {
		return errors.Join(g.release(), g.holdPause(ctx), g.recycleWAL(ctx))
	}
	if err := errors.Join(g.holdPause(ctx), g.recycleWAL(ctx)); err != nil {
		return err // Postgres may be recovering, in room that was released for it
	}
	return g.refill()
}

func (g *diskGuard) release() error {
	g.reserveMu.Lock()
	defer g.reserveMu.Unlock()
	g.releasedAt = time.Now()
	return g.disk.Release()
}

func (g *diskGuard) refill() error {
	g.reserveMu.Lock()
	defer g.reserveMu.Unlock()
	if time.Since(g.releasedAt) < releaseSpan {
		return nil
	}
	return g.disk.Refill()
}

// holdPause takes roomLock, also after a restart of Postgres has dropped it.
func (g *diskGuard) holdPause(ctx context.Context) error {
	if g.pause != nil && g.pause.Ping(ctx) == nil {
		return nil
	}
	g.unpause(ctx)
	conn, err := connect(ctx, g.db.Pool)
	if err != nil {
		return fmt.Errorf("pause crawls: %w", err)
	}
	g.pause = conn
	// It waits for commits that have begun. New ones fail from now on, as they may not pass it.
	if err := pg.Exec(ctx, conn, "pause crawls", `SELECT pg_advisory_lock($1)`, roomLock); err != nil {
		g.unpause(ctx)
		return err
	}
	return nil
}

func (g *diskGuard) unpause(ctx context.Context) {
	if g.pause != nil {
		_ = g.pause.Close(ctx) // the lock ends with the session, however that ends
		g.pause = nil
	}
}

// recycleWAL keeps the log from growing. Deleting a row can log its whole page.
func (g *diskGuard) recycleWAL(ctx context.Context) error {
	due, err := pg.Value[bool](ctx, g.db.Pool, "measure the log", `SELECT pg_current_wal_insert_lsn() - redo_lsn > $1 FROM pg_control_checkpoint()`, shortWAL)
	if err != nil {
		return err
	}
	if !due {
		return nil
	}
	// A checkpoint that cannot write its small files crashes Postgres.
	if err := g.release(); err != nil {
		return err
	}
	return pg.Exec(ctx, g.db.Pool, "recycle the log", `CHECKPOINT`)
}

// MakeRoom precedes a write that deletes, so that it works on a full disk. It reports whether the disk is short.
func (s *Sweeper) MakeRoom(ctx context.Context) (short bool) {
	g := s.guard.Load()
	if g == nil {
		return false
	}
	spare, err := g.disk.Spare()
	if err != nil || spare >= 0 && !g.short.Load() {
		return false // the guard reports a disk that cannot be measured
	}
	if err := errors.Join(g.release(), g.recycleWAL(ctx)); err != nil && ctx.Err() == nil {
		s.log.Warn("no room was made for a deletion, which is tried anyway", "error", err)
	}
	return true
}

func sleep(ctx context.Context, d time.Duration) {
	select {
	case <-ctx.Done():
	case <-time.After(d):
	}
}
