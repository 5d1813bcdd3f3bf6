package activities

import (
	"context"
	"errors"
	"log/slog"
	"math"
	"time"

	"github.com/google/uuid"
	"go.temporal.io/sdk/activity"
	"go.temporal.io/sdk/temporal"
)

// The pauses between tries at one event, which add up to three days. Tries are
// counted rather than time, so an outage of Drover's own spends none.
const (
	WebhookFirstPause = time.Second
	WebhookBackoff    = 1.5
	WebhookLastPause  = 5 * time.Minute
	WebhookTries      = 878

	// WebhookHeartbeat is how long a delivery waits for a worker that died making it.
	WebhookHeartbeat = 6 * time.Second
)

// Outbox holds the events that crawls owe to their webhooks.
type Outbox interface {
	// Send delivers a crawl's next events, in order, for some seconds. What it
	// returns is true even beside an error.
	Send(ctx context.Context, crawlID uuid.UUID) (Delivery, error)
	// Postpone notes that the next attempt comes after pause.
	Postpone(ctx context.Context, crawlID uuid.UUID, pause time.Duration) error
	// Shelve ends the attempts at a crawl's events.
	Shelve(ctx context.Context, crawlID uuid.UUID) error
}

// Delivery is what one turn at a crawl's events came to.
type Delivery struct {
	Sent int `json:"sent"`
	// More is set when events wait now, and Finished when none will come.
	More     bool `json:"more,omitempty"`
	Finished bool `json:"finished,omitempty"`
	// Pause is what the receiver asked for before the next event.
	Pause time.Duration `json:"pause,omitempty"`
}

// Refusal is a receiver's failure to take an event.
type Refusal struct {
	// Reason holds nothing of the webhook's URL or of the answer's text.
	Reason     string
	RetryAfter time.Duration
	// Final is set when the receiver wants no more events.
	Final bool
}

func (r *Refusal) Error() string { return r.Reason }

// Webhooks are the activities of the Webhook workflow.
type Webhooks struct {
	Outbox Outbox
	Log    *slog.Logger
}

// DeliverEvents reports a refusal only of its first event, so that each event has
// all its tries.
func (w *Webhooks) DeliverEvents(ctx context.Context, crawlID uuid.UUID) (Delivery, error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	go beatUntilDone(ctx)

	delivery, err := w.Outbox.Send(ctx, crawlID)
	refusal, refused := errors.AsType[*Refusal](err)
	switch {
	case err == nil:
		return delivery, nil
	case refused && refusal.Final:
		return delivery, benign(refusal.Reason, temporal.ApplicationErrorOptions{NonRetryable: true})
	case ctx.Err() != nil:
		return delivery, benign("the delivery was interrupted", temporal.ApplicationErrorOptions{})
	case !refused:
		return delivery, w.private(crawlID, err)
	case delivery.Sent > 0:
		return Delivery{Sent: delivery.Sent, Pause: refusal.RetryAfter}, nil
	}
	attempt := activity.GetInfo(ctx).Attempt
	if attempt == 1 {
		w.Log.Warn("a webhook's receiver did not take an event, which will be sent again", "crawl", crawlID, "reason", refusal.Reason)
	}
	pause := max(refusal.RetryAfter, webhookPause(attempt))
	if err := w.Outbox.Postpone(ctx, crawlID, pause); err != nil {
		return delivery, w.private(crawlID, err)
	}
	return delivery, benign(refusal.Reason, temporal.ApplicationErrorOptions{NextRetryDelay: pause})
}

// benign keeps the SDK from logging each try at a tenant's receiver as an error of Drover's.
func benign(reason string, options temporal.ApplicationErrorOptions) error {
	options.Category = temporal.ApplicationErrorCategoryBenign
	return temporal.NewApplicationErrorWithOptions(reason, "Undelivered", options)
}

// ShelveEvents gives up on a receiver.
func (w *Webhooks) ShelveEvents(ctx context.Context, crawlID uuid.UUID) error {
	if err := w.Outbox.Shelve(ctx, crawlID); err != nil {
		return w.private(crawlID, err)
	}
	w.Log.Warn("gave up on a webhook's receiver; resuming the crawl sends what is owed", "crawl", crawlID)
	return nil
}

func (w *Webhooks) private(crawlID uuid.UUID, err error) error {
	return (&Activities{config: Config{Log: w.Log}}).private(crawlID, err)
}

// webhookPause is how long Temporal waits after a failed attempt.
func webhookPause(attempt int32) time.Duration {
	return time.Duration(min(float64(WebhookFirstPause)*math.Pow(WebhookBackoff, float64(attempt-1)), float64(WebhookLastPause)))
}

func beatUntilDone(ctx context.Context) {
	ticker := time.NewTicker(WebhookHeartbeat / 6)
	defer ticker.Stop()
	for {
		select {
		case <-ticker.C:
			activity.RecordHeartbeat(ctx)
		case <-ctx.Done():
			return
		}
	}
}
