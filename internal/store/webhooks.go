package store

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5/pgconn"

	"github.com/drover/drover/api"
	"github.com/drover/drover/internal/store/pg"
)

// dueBatch is how many deliveries one call of Due returns.
const dueBatch = 50

// webhookRecheck is how long a delivery that was started, or has just moved, is
// taken to have a workflow.
const webhookRecheck = 4 * time.Second

// ErrOvertaken means another attempt has moved a webhook's cursor.
var ErrOvertaken = errors.New("the webhook's cursor has moved")

// Webhooks is the outbox: how far the events of each run have been delivered.
type Webhooks struct{ db pg.Indexed }

// WebhookRun is a run that still owes events. Triggers on crawls keep these rows.
type WebhookRun struct {
	CrawlID int64
	Run     int
	WebhookCursor
	// Ending is nil while the run goes on.
	Ending *Ending
}

// WebhookCursor is how much of a run was delivered.
type WebhookCursor struct {
	Announced bool
	SentSeq   int64
}

// Ending is a crawl as one of its runs left it.
type Ending struct {
	State     api.State     `json:"state"`
	StoppedBy api.StopCause `json:"stoppedBy"`
	Error     *api.Error    `json:"error"`
	LastSeq   int64         `json:"lastSeq"`
}

// OwedRun returns c's earliest run that owes events, or ErrNotFound if there is
// none or it was given up. If that run has no Ending, c.LastSeq lies within it.
func (s *Webhooks) OwedRun(ctx context.Context, c *Crawl) (*WebhookRun, error) {
	return pg.First(pg.RowPointers[WebhookRun](ctx, s.db, "read a webhook's cursor", `
		SELECT crawl_id, run, announced, sent_seq, ending
		FROM (SELECT * FROM webhook_runs WHERE crawl_id = $1 ORDER BY run LIMIT 1) earliest WHERE check_at IS NOT NULL`, c.ID))
}

// Advance moves a run's cursor, or fails with ErrOvertaken.
func (s *Webhooks) Advance(ctx context.Context, run *WebhookRun, to WebhookCursor) error {
	batch := pg.NewIndexedBatch()
	// Losing this write only repeats events, so it does not wait for the disk.
	batch.Queue(`SELECT set_config('synchronous_commit', 'off', true)`)
	var moved bool
	batch.Queue(`UPDATE webhook_runs SET announced = $5, sent_seq = $6, check_at = now() + $7::interval
		WHERE (crawl_id, run, announced, sent_seq) = ($1, $2, $3, $4)`,
		run.CrawlID, run.Run, run.Announced, run.SentSeq, to.Announced, to.SentSeq, webhookRecheck,
	).Exec(func(tag pgconn.CommandTag) error {
		moved = tag.RowsAffected() > 0
		return nil
	})
	if err := s.db.Pool.SendBatch(ctx, batch).Close(); err != nil {
		return fmt.Errorf("move a webhook's cursor: %w", err)
	}
	if !moved {
		return ErrOvertaken
	}
	run.WebhookCursor = to
	return nil
}

// Finish forgets a run whose last event was delivered.
func (s *Webhooks) Finish(ctx context.Context, run *WebhookRun) error {
	return pg.Exec(ctx, s.db, "finish a webhook", `DELETE FROM webhook_runs WHERE crawl_id = $1 AND run = $2`, run.CrawlID, run.Run)
}

// Postpone keeps Due off a delivery that waits to try again, since
// dead receivers can be many, for days.
func (s *Webhooks) Postpone(ctx context.Context, id uuid.UUID, pause time.Duration) error {
	return pg.Exec(ctx, s.db, "postpone a webhook", `UPDATE webhook_runs SET check_at = now() + $2::interval
		WHERE crawl_id = (SELECT id FROM crawls WHERE public_id = $1) AND check_at IS NOT NULL`, id, pause+webhookRecheck)
}

// GiveUp ends the attempts at a crawl's events. They are kept, and are
// owed again if it is resumed.
func (s *Webhooks) GiveUp(ctx context.Context, id uuid.UUID) error {
	return pg.Exec(ctx, s.db, "give up a webhook", `UPDATE webhook_runs SET check_at = NULL WHERE crawl_id = (SELECT id FROM crawls WHERE public_id = $1)`, id)
}

// Due returns crawls that have an event to send and may lack a workflow
// for it. It gives each to one caller, and again a few seconds later.
func (s *Webhooks) Due(ctx context.Context) ([]*Crawl, error) {
	ids, err := pg.Values[int64](ctx, s.db, "take due webhooks", `
		UPDATE webhook_runs SET check_at = now() + $1::interval WHERE ctid = ANY(ARRAY(
			SELECT ctid FROM webhook_runs w WHERE check_at <= now()
				AND (SELECT NOT deleted AND (NOT announced OR ending IS NOT NULL OR last_seq > sent_seq) FROM crawls WHERE id = w.crawl_id)
			ORDER BY check_at LIMIT $2 FOR UPDATE SKIP LOCKED))
		RETURNING crawl_id`, webhookRecheck, dueBatch)
	if err != nil || len(ids) == 0 {
		return nil, err
	}
	return SelectCrawls(ctx, s.db, "read the crawls of due webhooks", `id = ANY($1)`, ids)
}
