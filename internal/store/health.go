package store

import (
	"context"
	"sync/atomic"
	"time"

	"github.com/jackc/pgx/v5"
	"golang.org/x/time/rate"
)

// diskProbeEvery is how long an answer of DiskFull stands.
const diskProbeEvery = 5 * time.Second

// Health is a view of the whole installation.
type Health struct {
	Workers, Lanes, Running int64
	DatabaseBytes           int64
	Version                 string
	// Durable is false if fsync or synchronous_commit is off.
	Durable bool
}

// Health reads the installation's vital signs.
func (s *Store) Health(ctx context.Context) (Health, error) {
	return first(collect(ctx, s.pool, pgx.RowToStructByPos[Health], `
		SELECT (SELECT count(*) FROM live_workers), (SELECT count(*) FROM live_lanes), (SELECT count(*) FROM crawls WHERE state = 'running'),
			pg_database_size(current_database()), current_setting('server_version'),
			current_setting('fsync') = 'on' AND current_setting('synchronous_commit') <> 'off'`))
}

// diskProbe is the last answer of DiskFull.
type diskProbe struct {
	due  rate.Sometimes
	full atomic.Bool
}

// DiskFull reports whether the database lacks room for about a megabyte more.
// Only a write can tell, since Postgres may be on another machine.
func (s *Store) DiskFull(ctx context.Context) bool {
	s.disk.due.Do(func() {
		_, err := s.pool.Exec(ctx, `SELECT require_room();
			CREATE TEMPORARY TABLE room ON COMMIT DROP AS SELECT repeat('x', 1000) FROM generate_series(1, 1000)`)
		s.disk.full.Store(IsFull(err))
	})
	return s.disk.full.Load()
}
