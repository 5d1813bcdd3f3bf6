package store

import (
	"context"
	"errors"
	"time"

	"github.com/drover/drover/api"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"
)

// webhookRecheck is how long a delivery that was started, or has just moved, is
// taken to have a workflow.
const webhookRecheck = 4 * time.Second

// ErrOvertaken means another attempt has moved a webhook's cursor.
var ErrOvertaken = errors.New("the webhook's cursor has moved")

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
func (s *Store) OwedRun(ctx context.Context, c *Crawl) (*WebhookRun, error) {
	return first(collect(ctx, s.pool, pgx.RowToAddrOfStructByPos[WebhookRun], `
		SELECT crawl_id, run, announced, sent_seq, ending
		FROM (SELECT * FROM webhook_runs WHERE crawl_id = $1 ORDER BY run LIMIT 1) earliest WHERE check_at IS NOT NULL`, c.ID))
}

// AdvanceWebhook moves a run's cursor, or fails with ErrOvertaken.
func (s *Store) AdvanceWebhook(ctx context.Context, run *WebhookRun, to WebhookCursor) error {
	var batch pgx.Batch
	// Losing this write only repeats events, so it does not wait for the disk.
	batch.Queue(`SELECT set_config('synchronous_commit', 'off', true)`)
	batch.Queue(`UPDATE webhook_runs SET announced = $5, sent_seq = $6, check_at = now() + $7::interval
		WHERE (crawl_id, run, announced, sent_seq) = ($1, $2, $3, $4) RETURNING announced, sent_seq`,
		run.CrawlID, run.Run, run.Announced, run.SentSeq, to.Announced, to.SentSeq, webhookRecheck,
	).QueryRow(func(row pgx.Row) error { return row.Scan(&run.Announced, &run.SentSeq) })
	err := s.pool.SendBatch(ctx, &batch).Close()
	if errors.Is(err, pgx.ErrNoRows) {
		return ErrOvertaken
	}
	return err
}

// FinishWebhook forgets a run whose last event was delivered.
func (s *Store) FinishWebhook(ctx context.Context, run *WebhookRun) error {
	_, err := s.pool.Exec(ctx, `DELETE FROM webhook_runs WHERE crawl_id = $1 AND run = $2`, run.CrawlID, run.Run)
	return err
}

// PostponeWebhook keeps DueWebhooks off a delivery that waits to try again, since
// dead receivers can be many, for days.
func (s *Store) PostponeWebhook(ctx context.Context, id uuid.UUID, pause time.Duration) error {
	_, err := s.pool.Exec(ctx, `UPDATE webhook_runs SET check_at = now() + $2::interval
		WHERE crawl_id = (SELECT id FROM crawls WHERE public_id = $1) AND check_at IS NOT NULL`, id, pause+webhookRecheck)
	return err
}

// ShelveWebhook ends the attempts at a crawl's events. They are kept, and are
// owed again if it is resumed.
func (s *Store) ShelveWebhook(ctx context.Context, id uuid.UUID) error {
	_, err := s.pool.Exec(ctx, `UPDATE webhook_runs SET check_at = NULL WHERE crawl_id = (SELECT id FROM crawls WHERE public_id = $1)`, id)
	return err
}

// DueWebhooks returns crawls that have an event to send and may lack a workflow
// for it. It gives each to one caller, and again a few seconds later.
func (s *Store) DueWebhooks(ctx context.Context) ([]*Crawl, error) {
	ids, err := collect(ctx, s.pool, pgx.RowTo[int64], `
		UPDATE webhook_runs SET check_at = now() + $1::interval WHERE ctid = ANY(ARRAY(
			SELECT ctid FROM webhook_runs w WHERE check_at <= now()
				AND (SELECT NOT deleted AND (NOT announced OR ending IS NOT NULL OR last_seq > sent_seq) FROM crawls WHERE id = w.crawl_id)
			ORDER BY check_at LIMIT $2 FOR UPDATE SKIP LOCKED))
		RETURNING crawl_id`, webhookRecheck, reconcileBatch)
	if err != nil || len(ids) == 0 {
		return nil, err
	}
	return selectCrawls(ctx, s.pool, `id = ANY($1)`, ids)
}
