package store

import (
	"context"
	"sync/atomic"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"
	"golang.org/x/time/rate"

	"github.com/drover/drover/internal/store/pg"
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

// Monitor looks at the database itself.
type Monitor struct {
	pool *pgxpool.Pool
	// full is the last answer of DiskFull.
	full     atomic.Bool
	probeDue rate.Sometimes
}

func newMonitor(pool *pgxpool.Pool) *Monitor {
	return &Monitor{pool: pool, probeDue: rate.Sometimes{Interval: diskProbeEvery}}
}

// Ping checks that the database answers.
func (s *Monitor) Ping(ctx context.Context) error { return s.pool.Ping(ctx) }

// Health reads the installation's vital signs.
func (s *Monitor) Health(ctx context.Context) (Health, error) {
	return pg.Row[Health](ctx, pg.Indexed{Pool: s.pool}, "read the installation's health", `
		SELECT (SELECT count(*) FROM live_workers) AS workers, (SELECT count(*) FROM live_lanes) AS lanes,
			(SELECT count(*) FROM crawls WHERE state = 'running') AS running,
			pg_database_size(current_database()) AS database_bytes, current_setting('server_version') AS version,
			current_setting('fsync') = 'on' AND current_setting('synchronous_commit') <> 'off' AS durable`)
}

// DiskFull reports whether the database lacks room for about a megabyte more.
// Only a write can tell, since Postgres may be on another machine.
func (s *Monitor) DiskFull(ctx context.Context) bool {
	s.probeDue.Do(func() {
		err := pg.Exec(ctx, s.pool, "probe the disk", `SELECT require_room();
			CREATE TEMPORARY TABLE room ON COMMIT DROP AS SELECT repeat('x', 1000) FROM generate_series(1, 1000)`)
		s.full.Store(IsFull(err))
	})
	return s.full.Load()
}
