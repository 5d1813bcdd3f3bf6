package store

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/drover/drover/internal/store/pg"
)

const (
	// reclaimSpare is where moving rows ends. What room is left inside the files is used before they grow.
	reclaimSpare = 64 << 20
	// moveBytes is about how much of a table one transaction moves.
	moveBytes = 2 << 20
	// steadyBytes is the most that a disk loses in a second when nothing is filling it.
	steadyBytes = 1 << 20
	// reclaimRetry is the pause after a failure, such as a restart of Postgres.
	reclaimRetry = 5 * time.Second

	// The delay holds a vacuum to about 40 MB of log a second, which checkpoints keep up with.
	// A replica's writes fire no triggers: a moved row is not a new one.
	reclaimSettings = `SET vacuum_cost_delay = 2; SET session_replication_role = replica; SET lock_timeout = '10s'; SET jit = off`
)

// largeTables are in the order of their usual size.
var largeTables = []string{"search_spans", "blobs", "pages", "urls"}

var errNoRoomBefore = errors.New("the table has no room before its end")

func (g *diskGuard) noteSwept() {
	select {
	case g.swept <- struct{}{}:
	default:
	}
}

// reclaimAfterSweeps reclaims after each sweep, once the disk is short. Until then autovacuum does enough.
func (g *diskGuard) reclaimAfterSweeps(ctx context.Context) {
	for {
		select {
		case <-ctx.Done():
			return
		case <-g.swept:
		}
		if !g.awaitShortage(ctx) {
			return
		}
		g.reclaiming.Store(true)
		err := g.reclaim(ctx)
		g.reclaiming.Store(false)
		if err != nil && ctx.Err() == nil {
			g.log.Warn("the space of deleted crawls was not freed, and will be tried again", "error", err)
			sleep(ctx, reclaimRetry)
			g.noteSwept()
		}
	}
}

// awaitShortage waits until the disk is short and has stopped filling: a program that
// is still at it would take the reserve too. It reports false if ctx ends first.
func (g *diskGuard) awaitShortage(ctx context.Context) bool {
	for ctx.Err() == nil {
		before, errBefore := g.disk.Spare()
		sleep(ctx, time.Second)
		after, errAfter := g.disk.Spare()
		if errBefore == nil && errAfter == nil && before-after < steadyBytes && g.MakeRoom(ctx) {
			return true
		}
	}
	return false
}

// reclaim gives the space of deleted crawls back to the file system. VACUUM cuts off only
// a file's empty end, and VACUUM FULL needs room for a copy, so rows are moved off the end.
func (g *diskGuard) reclaim(ctx context.Context) error {
	if err := g.Sweep(ctx); err != nil {
		return fmt.Errorf("sweep: %w", err)
	}
	if err := g.finishIndexSweeps(ctx); err != nil {
		return fmt.Errorf("sweep the search index: %w", err)
	}
	// What was swept up to here is covered.
	select {
	case <-g.swept:
	default:
	}
	conn, err := connect(ctx, g.db.Pool)
	if err != nil {
		return err
	}
	defer conn.Close(context.WithoutCancel(ctx))
	if err := pg.Exec(ctx, conn, "set up the session", reclaimSettings); err != nil {
		return err
	}
	if err := vacuum(ctx, conn, ""); err != nil { // Temporal's tables too
		return err
	}
	for _, table := range largeTables {
		spare, err := g.disk.Spare()
		if err != nil || spare >= reclaimSpare {
			return err
		}
		if err := g.shrink(ctx, conn, table, reclaimSpare-spare); err != nil {
			return fmt.Errorf("shrink %s: %w", table, err)
		}
	}
	return nil
}

// finishIndexSweeps does not leave them to the workers, as there may be none.
func (g *diskGuard) finishIndexSweeps(ctx context.Context) error {
	for {
		pending, err := pg.Value[bool](ctx, g.db.Pool, "look for sweeps", `SELECT EXISTS (SELECT FROM search_sweeps)`)
		if err != nil || !pending {
			return err
		}
		g.MakeRoom(ctx)
		hadTurn, err := g.search.Sweep(ctx)
		if err != nil {
			return err
		}
		if !hadTurn {
			sleep(ctx, diskCheckEvery)
		}
	}
}

func vacuum(ctx context.Context, conn *pgx.Conn, table string) error {
	// Left to choose, it skips the indexes when few rows are dead, and then cannot cut those rows off.
	return pg.Exec(ctx, conn, "vacuum", `VACUUM (INDEX_CLEANUP ON, PARALLEL 0) `+table)
}

// shrink takes up to about wanted bytes off a table's files.
func (g *diskGuard) shrink(ctx context.Context, conn *pgx.Conn, table string, wanted int64) error {
	type tableSize struct{ Blocks, Bytes int64 }
	size, err := pg.Row[tableSize](ctx, conn, "measure",
		`SELECT pg_relation_size($1::text) / current_setting('block_size')::int AS blocks, pg_table_size($1::text) AS bytes`, table)
	if err != nil || size.Blocks == 0 {
		return err
	}
	blocks := size.Blocks
	blockBytes := size.Bytes / blocks // with the long values that lie apart
	step := max(1, min(moveBytes/blockBytes, blocks/16))
	for end := blocks; end > step && (blocks-end)*blockBytes < wanted; end -= step {
		g.MakeRoom(ctx)
		err := pgx.BeginFunc(ctx, conn, func(tx pgx.Tx) error { return moveRows(ctx, tx, table, end-step, end) })
		if errors.Is(err, errNoRoomBefore) {
			break
		} else if err != nil {
			return err
		}
	}
	return vacuum(ctx, conn, table)
}

// moveRows writes the rows of a range of blocks anew, which puts them in the first blocks that have room.
func moveRows(ctx context.Context, tx pgx.Tx, table string, from, to int64) error {
	// Readers go on, and see each row once. A writer would miss a row that moves under it.
	if err := pg.Exec(ctx, tx, "lock", `LOCK TABLE `+table+` IN EXCLUSIVE MODE`); err != nil {
		return err
	}
	stuck, err := pg.Value[bool](ctx, tx, "move rows", fmt.Sprintf(`
		WITH taken AS (DELETE FROM %[1]s WHERE ctid >= '(%[2]d,0)' AND ctid < '(%[3]d,0)' RETURNING *),
		put AS (INSERT INTO %[1]s OVERRIDING SYSTEM VALUE SELECT * FROM taken RETURNING ctid AS place)
		SELECT count(*) > 0 FROM put WHERE place >= '(%[2]d,0)'`, table, from, to))
	if err == nil && stuck {
		return errNoRoomBefore
	}
	return err
}
