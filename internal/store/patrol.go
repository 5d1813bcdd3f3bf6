package store

import (
	"context"
	"errors"
	"time"

	"github.com/jackc/pgx/v5"
)

const (
	// ReconcileInterval is how often some process looks for crawls that are stuck.
	ReconcileInterval = 2 * time.Second
	reconcileBatch    = 50
)

// Round is one process's turn at the patrol.
type Round struct {
	// Due are the next running crawls whose workflow is to be checked.
	Due []*Crawl
	// Stalled have lost a lane, or should have one and do not.
	Stalled []*Crawl
}

// NextRound returns the next round, which is empty if another process has just made one.
func (s *Store) NextRound(ctx context.Context) (round Round, err error) {
	after, err := first(collect(ctx, s.leases, pgx.RowTo[int64], `
		UPDATE clock SET patrolled_at = clock_timestamp()
		WHERE patrolled_at NOT BETWEEN clock_timestamp() - $1::interval AND clock_timestamp() AND EXISTS (SELECT FROM crawls WHERE state = 'running')
		RETURNING patrol_after`, ReconcileInterval*3/4))
	if errors.Is(err, ErrNotFound) {
		return round, nil
	} else if err != nil {
		return round, err
	}
	round.Due, err = selectCrawls(ctx, s.pool, `state = 'running' AND id > $1 ORDER BY id LIMIT $2`, after, reconcileBatch)
	if err != nil {
		return round, err
	}
	after = 0
	if len(round.Due) == reconcileBatch {
		after = round.Due[reconcileBatch-1].ID
	}
	if _, err := s.leases.Exec(ctx, `UPDATE clock SET patrol_after = $1`, after); err != nil {
		return round, err
	}
	round.Stalled, err = selectCrawls(ctx, s.pool, `state = 'running' AND EXISTS (SELECT FROM live_workers)
		AND ((wake_at < now() - $1::interval OR NOT launched) AND NOT EXISTS (SELECT FROM live_lanes WHERE crawl_id = crawls.id)
			OR EXISTS (SELECT FROM lanes WHERE crawl_id = crawls.id AND id NOT IN (SELECT id FROM live_lanes WHERE crawl_id = crawls.id)))
		ORDER BY wake_at LIMIT $2`, ReconcileInterval, reconcileBatch)
	return round, err
}

// EndFrozen ends the transactions of processes that have stopped answering, and
// would otherwise hold a crawl's or a host's lock for as long as they are frozen.
func (s *Store) EndFrozen(ctx context.Context) error {
	_, err := s.leases.Exec(ctx, `
		SELECT pg_terminate_backend(pid) FROM pg_stat_activity
		WHERE datname = current_database() AND usename = current_user AND application_name = $1
			AND wait_event_type = 'Client' AND xact_start IS NOT NULL AND state_change < clock_timestamp() - $2::interval
			AND EXISTS (SELECT FROM pg_stat_activity w WHERE pg_stat_activity.pid = ANY(pg_blocking_pids(w.pid)))`,
		applicationName, LeaseSpan)
	return err
}
