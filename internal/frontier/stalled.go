package frontier

import (
	"context"
	"errors"
	"time"

	"github.com/drover/drover/internal/store"
	"github.com/drover/drover/internal/store/pg"
)

const (
	// ReconcileInterval is how often some process looks for crawls that are stuck.
	ReconcileInterval = 2 * time.Second
	reconcileBatch    = 50
)

// Round is the crawls that one process is to reconcile with their workflows.
type Round struct {
	// Due are the next running crawls whose workflow is to be checked.
	Due []*store.Crawl
	// Stalled have lost a lane, or should have one and do not.
	Stalled []*store.Crawl
}

// NextRound returns the next round, which is empty if another process has just made one.
func (f *Frontier) NextRound(ctx context.Context) (round Round, err error) {
	after, err := pg.Value[int64](ctx, pg.Indexed{Pool: f.leases}, "begin a round", `
		UPDATE clock SET patrolled_at = clock_timestamp()
		WHERE patrolled_at NOT BETWEEN clock_timestamp() - $1::interval AND clock_timestamp() AND EXISTS (SELECT FROM crawls WHERE state = 'running')
		RETURNING patrol_after`, ReconcileInterval*3/4)
	if errors.Is(err, store.ErrNotFound) {
		return round, nil
	} else if err != nil {
		return round, err
	}
	round.Due, err = store.SelectCrawls(ctx, f.callers, "list running crawls", `state = 'running' AND id > $1 ORDER BY id LIMIT $2`, after, reconcileBatch)
	if err != nil {
		return round, err
	}
	after = 0
	if len(round.Due) == reconcileBatch {
		after = round.Due[reconcileBatch-1].ID
	}
	if err := pg.Exec(ctx, f.leases, "record the round", `UPDATE clock SET patrol_after = $1`, after); err != nil {
		return round, err
	}
	round.Stalled, err = store.SelectCrawls(ctx, f.callers, "list stalled crawls", `state = 'running' AND EXISTS (SELECT FROM live_workers)
		AND ((wake_at < now() - $1::interval OR NOT launched) AND NOT EXISTS (SELECT FROM live_lanes WHERE crawl_id = crawls.id)
			OR EXISTS (SELECT FROM lanes WHERE crawl_id = crawls.id AND id NOT IN (SELECT id FROM live_lanes WHERE crawl_id = crawls.id)))
		ORDER BY wake_at LIMIT $2`, ReconcileInterval, reconcileBatch)
	return round, err
}
