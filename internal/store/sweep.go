package store

import (
	"context"
	"errors"
	"time"

	"github.com/drover/drover/api"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"
)

const (
	sweepBatch = 1000
	// shortSweepBatch keeps one transaction's log within the room of a nearly full disk.
	shortSweepBatch = 50
	expireBatch     = 200
)

// Delete ends a crawl and hides it from every caller. Sweep frees its space.
func (s *Store) Delete(ctx context.Context, id uuid.UUID) error {
	s.MakeRoom(ctx)
	_, err := changeCrawl(ctx, s.pool, id, func(c *change) error {
		if c.State == api.StateRunning {
			if err := c.end(ctx, api.StopRequest); err != nil {
				return err
			}
		}
		_, err := c.tx.Exec(ctx, `UPDATE crawls SET deleted = true, idempotency_key = NULL, secrets = NULL WHERE id = $1`, c.ID)
		return err
	})
	return err
}

// Expire deletes crawls that ended more than age ago. Of a scheduled series it
// keeps the crawl that holds the schedule, and the newest, which is refreshed next.
// A crawl that is locked is left for the next time.
func (s *Store) Expire(ctx context.Context, age time.Duration) error {
	for {
		expired, err := s.expireSome(ctx, age)
		// Only now, as the reserve is not to be spent when nothing expires.
		if IsFull(err) && s.MakeRoom(ctx) {
			expired, err = s.expireSome(ctx, age)
		}
		if err != nil || expired < expireBatch {
			return err
		}
	}
}

func (s *Store) expireSome(ctx context.Context, age time.Duration) (int64, error) {
	tag, err := s.pool.Exec(ctx, `
		UPDATE crawls SET deleted = true, idempotency_key = NULL, secrets = NULL WHERE id = ANY(ARRAY(
			SELECT id FROM crawls c WHERE ended_at < now() - $1::interval AND NOT deleted AND every = ''
				AND (NOT EXISTS (SELECT FROM crawls WHERE series_id = c.series_id AND every <> '' AND NOT deleted)
					OR EXISTS (SELECT FROM crawls WHERE series_id = c.series_id AND id > c.id AND NOT deleted))
			ORDER BY ended_at LIMIT $2 FOR NO KEY UPDATE SKIP LOCKED))`, age, expireBatch)
	return tag.RowsAffected(), err
}

// Sweep frees the space of deleted crawls, in short transactions, until none is left.
func (s *Store) Sweep(ctx context.Context) error {
	for {
		id, err := first(collect(ctx, s.pool, pgx.RowTo[int64], `SELECT id FROM crawls WHERE deleted ORDER BY id LIMIT 1`))
		if errors.Is(err, ErrNotFound) {
			return nil
		} else if err != nil {
			return err
		}
		// Each batch starts where the last ended, not among its dead rows.
		var at sweepPosition
		for !at.done {
			size := sweepBatch
			if s.MakeRoom(ctx) {
				size = shortSweepBatch
			}
			if err := pgx.BeginFunc(ctx, s.pool, func(tx pgx.Tx) error { return at.sweep(ctx, tx, id, size) }); err != nil {
				return err
			}
		}
		if guard := s.guard.Load(); guard != nil {
			guard.noteSwept()
		}
	}
}

type sweepPosition struct {
	seq  int64
	key  Key
	done bool
}

// sweep deletes one batch of a crawl: its pages, else its URLs, else itself.
func (at *sweepPosition) sweep(ctx context.Context, tx pgx.Tx, id int64, size int) error {
	// Sweeps in several processes take turns.
	if _, err := tx.Exec(ctx, `SELECT FROM crawls WHERE id = $1 FOR NO KEY UPDATE`, id); err != nil {
		return err
	}
	rows, err := collect(ctx, tx, pgx.RowToStructByPos[Row], `
		DELETE FROM pages WHERE ctid = ANY(ARRAY(SELECT ctid FROM pages WHERE crawl_id = $1 AND seq > $2 ORDER BY seq LIMIT $3))
		RETURNING seq, record`, id, at.seq, size)
	if err != nil {
		return err
	}
	if len(rows) > 0 {
		var hashes [][]byte
		for _, row := range rows {
			at.seq = max(at.seq, row.Seq)
			hashes = append(hashes, column(row.Record.Contents, func(c Content) []byte { return c.Hash })...)
		}
		return releaseBlobs(ctx, tx, id, hashes)
	}
	err = tx.QueryRow(ctx, `
		WITH gone AS (DELETE FROM urls WHERE ctid = ANY(ARRAY(
			SELECT ctid FROM urls WHERE crawl_id = $1 AND key >= $2 ORDER BY key LIMIT $3)) RETURNING key)
		SELECT key FROM gone ORDER BY key DESC LIMIT 1`, id, at.key, 10*size).Scan(&at.key)
	at.done = errors.Is(err, pgx.ErrNoRows)
	if at.done {
		_, err = tx.Exec(ctx, `DELETE FROM crawls WHERE id = $1`, id)
	}
	return err
}

// releaseBlobs ends a crawl's use of blobs, and deletes those that no other has.
func releaseBlobs(ctx context.Context, tx pgx.Tx, crawlID int64, hashes [][]byte) error {
	var batch pgx.Batch
	batch.Queue(`SELECT pg_advisory_xact_lock($1)`, blobLock)
	batch.Queue(`DELETE FROM blob_uses WHERE hash = ANY($2) AND crawl_id + 0 = $1`, crawlID, hashes)
	batch.Queue(`DELETE FROM blobs WHERE hash = ANY(ARRAY(
		SELECT hash FROM unnest($1::bytea[]) AS freed (hash) WHERE (SELECT true FROM blob_uses WHERE hash = freed.hash LIMIT 1) IS NULL))`, hashes)
	return tx.SendBatch(ctx, &batch).Close()
}

// ForgetHosts drops the pace of hosts that nobody has fetched for a day.
func (s *Store) ForgetHosts(ctx context.Context) error {
	_, err := s.pool.Exec(ctx, `DELETE FROM hosts WHERE host IN (
		SELECT host FROM hosts WHERE used_at < now() - interval '1 day' FOR UPDATE SKIP LOCKED)`)
	return err
}
