package webhook

import (
	"context"
	"errors"
	"time"

	"github.com/google/uuid"

	"github.com/drover/drover/activities"
	"github.com/drover/drover/internal/server/firecrawl"
	"github.com/drover/drover/internal/store"
)

const (
	// turnSpan is how long one activity goes on sending.
	turnSpan = 10 * time.Second
	rowBatch = 100
)

// outbox derives a crawl's events from what the store has committed.
type outbox Config

// Send implements activities.Outbox.
func (o outbox) Send(ctx context.Context, crawlID uuid.UUID) (activities.Delivery, error) {
	t := &turn{outbox: o, until: time.Now().Add(turnSpan)}
	err := t.take(ctx, crawlID)
	switch {
	case errors.Is(err, errNothingOwed):
		t.Finished = true
	case errors.Is(err, store.ErrOvertaken):
		// An attempt that Temporal had timed out is still sending. Stand back.
	default:
		return t.Delivery, err
	}
	return t.Delivery, nil
}

// Postpone implements activities.Outbox.
func (o outbox) Postpone(ctx context.Context, crawlID uuid.UUID, pause time.Duration) error {
	return o.Store.PostponeWebhook(ctx, crawlID, pause)
}

// Shelve implements activities.Outbox.
func (o outbox) Shelve(ctx context.Context, crawlID uuid.UUID) error {
	return o.Store.ShelveWebhook(ctx, crawlID)
}

var errNothingOwed = errors.New("the crawl owes no event, or is deleted")

// turn is one activity's work on one crawl.
type turn struct {
	outbox
	activities.Delivery
	until    time.Time
	crawl    *store.Crawl
	run      *store.WebhookRun
	receiver *receiver
}

// take sends run after run, until it has caught up or its time is spent.
func (t *turn) take(ctx context.Context, crawlID uuid.UUID) error {
	for {
		if err := t.load(ctx, crawlID); errors.Is(err, store.ErrNotFound) {
			return errNothingOwed
		} else if err != nil {
			return err
		}
		var err error
		switch ending := t.run.Ending; {
		case t.run.Announced && t.run.SentSeq >= t.crawl.LastSeq && ending == nil:
			return nil
		case time.Now().After(t.until):
			t.More = true
			return nil
		case !t.run.Announced:
			err = t.sendStart(ctx)
		case t.run.SentSeq < t.crawl.LastSeq:
			err = t.sendPages(ctx)
		default:
			err = t.sendEnd(ctx, *ending)
		}
		if err != nil {
			return err
		}
	}
}

// load reads the crawl before its run: in the other order, a resume between the
// two reads would put the next run's pages before this one's end.
func (t *turn) load(ctx context.Context, crawlID uuid.UUID) (err error) {
	t.crawl, err = t.Store.Crawl(ctx, store.AnyTenant, crawlID)
	if err != nil {
		return err
	}
	t.run, err = t.Store.OwedRun(ctx, t.crawl)
	if err != nil {
		return err
	}
	if t.run.Ending != nil {
		t.crawl.LastSeq = t.run.Ending.LastSeq
	}
	if t.receiver == nil {
		t.receiver, err = t.receiverOf(ctx, t.crawl)
	}
	return err
}

func (t *turn) send(ctx context.Context, e event) error {
	if !t.receiver.wants(e.kind) {
		return nil
	}
	if err := t.receiver.post(ctx, e); err != nil {
		return err
	}
	t.Sent++
	return nil
}

func (t *turn) advance(ctx context.Context, seq int64) error {
	return t.Store.AdvanceWebhook(ctx, t.run, store.WebhookCursor{Announced: true, SentSeq: seq})
}

func (t *turn) sendStart(ctx context.Context) error {
	if err := t.send(ctx, startEvent(t.crawl, t.run.Run)); err != nil {
		return err
	}
	return t.advance(ctx, t.run.SentSeq)
}

func (t *turn) sendEnd(ctx context.Context, ending store.Ending) error {
	if err := t.send(ctx, endEvent(t.crawl, t.run.Run, ending)); err != nil {
		return err
	}
	return t.Store.FinishWebhook(ctx, t.run)
}

func (t *turn) sendPages(ctx context.Context) (err error) {
	var rows []store.Row
	if t.receiver.wants(page) {
		rows, err = t.Store.Pages(ctx, t.crawl, store.PageFilter{Gap: t.run.SentSeq, Limit: rowBatch})
		if err != nil {
			return err
		}
	}
	// Either they are unwanted, or retryFailed has removed the last ones.
	if len(rows) == 0 {
		return t.advance(ctx, t.crawl.LastSeq)
	}
	for _, row := range rows {
		if time.Now().After(t.until) {
			break
		}
		if err := t.sendPage(ctx, row); err != nil {
			return err
		}
		if err := t.advance(ctx, row.Seq); err != nil {
			return err
		}
	}
	return nil
}

func (t *turn) sendPage(ctx context.Context, row store.Row) error {
	memory := t.Memory.Hold(t.crawl.Share())
	defer memory.Release()
	for _, content := range row.Record.Contents {
		if err := memory.Grow(ctx, store.ReadMemory(content.Length)); err != nil {
			return err
		}
	}
	document, err := t.document(ctx, row.Record)
	if err != nil {
		return err
	}
	return t.send(ctx, pageEvent(t.crawl, row, document))
}

func (t *turn) document(ctx context.Context, record store.Record) (firecrawl.Document, error) {
	data, err := t.Store.ReadAll(ctx, record.Contents)
	if err != nil {
		return firecrawl.Document{}, err
	}
	contents := make([]firecrawl.Content, len(data))
	for i, stored := range record.Contents {
		contents[i] = firecrawl.Content{Format: stored.Format, Action: stored.Action, Data: data[i]}
	}
	return firecrawl.NewDocument(record.Page, t.crawl.Spec.Formats, contents), nil
}
