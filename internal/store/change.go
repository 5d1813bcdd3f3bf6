package store

import (
	"context"
	"errors"
	"time"

	"github.com/drover/drover/api"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/drover/drover/internal/crawl"
)

// change is a transaction that holds one crawl's row lock. Edits to the
// embedded Crawl are saved when it commits.
type change struct {
	*Crawl
	tx pgx.Tx
	// lanes are the crawl's live ones, oldest first.
	lanes []laneRow
}

type laneRow struct {
	ID          int64
	Worker      string
	Claims      []int64
	ClaimsUntil time.Time
}

// changeCrawl locks a crawl, drops its dead lanes, and applies edit.
func changeCrawl(ctx context.Context, pool *pgxpool.Pool, id uuid.UUID, edit func(*change) error) (*Crawl, error) {
	c := &change{}
	err := pgx.BeginFunc(ctx, pool, func(tx pgx.Tx) (err error) {
		c.tx = tx
		c.Crawl, err = selectCrawl(ctx, tx, `public_id = $1 FOR NO KEY UPDATE`, id)
		if err != nil {
			return err
		}
		c.lanes, err = collect(ctx, tx, pgx.RowToStructByPos[laneRow], `
			WITH live AS (SELECT id, worker, claims, claims_until FROM live_lanes WHERE crawl_id = $1),
			reaped AS (DELETE FROM lanes WHERE crawl_id = $1 AND id NOT IN (SELECT id FROM live))
			SELECT * FROM live ORDER BY id`, c.ID)
		if err != nil {
			return err
		}
		state, stop := c.State, c.Progress.StoppedBy
		if err := edit(c); err != nil {
			return err
		}
		if c.State != state || c.Progress.StoppedBy != stop {
			if err := notify(ctx, tx, crawlTopic(c.ID)); err != nil {
				return err
			}
		}
		return c.save(ctx)
	})
	return c.Crawl, err
}

func (c *change) save(ctx context.Context) error {
	_, err := c.tx.Exec(ctx, `
		UPDATE crawls SET state = $2, run = $3, launched = $4, run_started_at = $5, wake_at = $6, progress = $7,
			last_seq = $8, stored_bytes = $9, ended_at = $10, scope_version = $11 WHERE id = $1`,
		c.ID, c.State, c.Run, c.Launched, c.RunStartedAt, c.WakeAt, c.Progress, c.LastSeq, c.StoredBytes, c.EndedAt, c.ScopeVersion)
	return err
}

// claimed lists the URLs that any lane holds, by number.
func (c *change) claimed() []int64 {
	all := []int64{}
	for _, lane := range c.lanes {
		all = append(all, lane.Claims...)
	}
	return all
}

// halted returns why no lane may claim more, or "".
func (c *change) halted() api.StopCause {
	p := &c.Progress
	switch {
	case p.StoppedBy != "":
		return p.StoppedBy
	case p.DownSince != nil && c.Clock-*p.DownSince >= crawl.HostDownLimit.Seconds():
		return api.StopHostDown
	}
	return c.Reached()
}

// settle moves a crawl on when no lane holds a claim: to the next level, or to
// its end. Ending only then keeps rows from appearing in a crawl that has ended.
func (c *change) settle(ctx context.Context) error {
	if c.State != api.StateRunning || len(c.claimed()) > 0 {
		return nil
	}
	if err := c.findLevel(ctx); err != nil {
		return err
	}
	if stop := c.halted(); stop != "" || !c.Progress.Pending() {
		return c.end(ctx, stop)
	}
	return nil
}

// findLevel sets the level to the least depth that remains.
func (c *change) findLevel(ctx context.Context) error {
	p := &c.Progress
	if c.Spec.Bounds.MaxDepth == nil {
		return nil
	}
	// A wider scope can still bring in URLs of any depth.
	if !p.ScopeSettled || p.RescopeAfter != nil {
		p.Level = 0
		return nil
	}
	return c.tx.QueryRow(ctx, `SELECT coalesce(min(depth), 0) FROM urls WHERE crawl_id = $1 AND outcome = 'remaining'`, c.ID).Scan(&p.Level)
}

// end closes the run, and fences any lane that is left.
func (c *change) end(ctx context.Context, stop api.StopCause) error {
	p := &c.Progress
	p.Elapsed = c.Elapsed()
	p.StoppedBy, p.Waiting, p.DownSince = "", nil, nil
	switch {
	// A refresh that finds every page removed has still read the site.
	case p.Stored == 0 && p.Changes[api.ChangeRemoved] == 0 && p.Remaining == 0:
		c.State = api.StateFailed
	case p.Pending():
		c.State, p.StoppedBy = api.StateStopped, stop
	default:
		c.State = api.StateCompleted
	}
	c.EndedAt, c.lanes = &c.Now, nil
	_, err := c.tx.Exec(ctx, `DELETE FROM lanes WHERE crawl_id = $1`, c.ID)
	return err
}

// Stop asks the lanes of a run to finish, and ends it if none holds a claim.
// With force it ends now, and what the lanes still hold returns to the frontier.
func (s *Store) Stop(ctx context.Context, id uuid.UUID, run int, force bool) error {
	_, err := changeCrawl(ctx, s.pool, id, func(c *change) error {
		if c.State != api.StateRunning || c.Run != run {
			return nil
		}
		c.Progress.StoppedBy = api.StopRequest
		if force {
			return c.end(ctx, api.StopRequest)
		}
		return c.settle(ctx)
	})
	if errors.Is(err, ErrNotFound) {
		return nil
	}
	return err
}

// stopLimit is how long lanes have to finish after a stop, before they are fenced.
const stopLimit = 2200 * time.Millisecond

// StopAndWait ends a run, giving its lanes a moment to commit what they have.
func (s *Store) StopAndWait(ctx context.Context, id uuid.UUID, run int) error {
	if err := s.Stop(ctx, id, run, false); err != nil {
		return err
	}
	if _, err := s.AwaitEnd(ctx, AnyTenant, id, stopLimit); err != nil && !errors.Is(err, ErrNotFound) {
		return err
	}
	return s.Stop(ctx, id, run, true)
}
