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

	"github.com/drover/drover/internal/webhook"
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

// Outbox is what the activities need of a webhook.Outbox.
type Outbox interface {
	// Send delivers a crawl's next events, in order, for some seconds. What it
	// returns is true even beside an error.
	Send(ctx context.Context, crawlID uuid.UUID) (webhook.Delivery, error)
	// Postpone notes that the next attempt comes after pause.
	Postpone(ctx context.Context, crawlID uuid.UUID, pause time.Duration) error
	// GiveUp ends the attempts at a crawl's events.
	GiveUp(ctx context.Context, crawlID uuid.UUID) error
}

// Webhooks are the activities of the Webhook workflow.
type Webhooks struct {
	outbox   Outbox
	log      *slog.Logger
	failures *failureLog
}

// NewWebhooks returns the activities that send what outbox holds.
func NewWebhooks(outbox Outbox, log *slog.Logger) *Webhooks {
	return &Webhooks{outbox: outbox, log: log, failures: newFailureLog(log)}
}

// DeliverEvents reports a refusal only of its first event, so that each event has
// all its tries.
func (w *Webhooks) DeliverEvents(ctx context.Context, crawlID uuid.UUID) (webhook.Delivery, error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	go heartbeatUntilDone(ctx)

	delivery, err := w.outbox.Send(ctx, crawlID)
	refusal, refused := errors.AsType[*webhook.Refusal](err)
	switch {
	case err == nil:
		return delivery, nil
	case refused && refusal.Final:
		return delivery, benign(refusal.Reason, temporal.ApplicationErrorOptions{NonRetryable: true})
	case ctx.Err() != nil:
		return delivery, benign("the delivery was interrupted", temporal.ApplicationErrorOptions{})
	case !refused:
		return delivery, w.failures.report(crawlID, err)
	case delivery.Sent > 0:
		return webhook.Delivery{Sent: delivery.Sent, Pause: refusal.RetryAfter}, nil
	}
	attempt := activity.GetInfo(ctx).Attempt
	if attempt == 1 {
		w.log.Warn("a webhook's receiver did not take an event, which will be sent again", "crawl", crawlID, "reason", refusal.Reason)
	}
	pause := max(refusal.RetryAfter, webhookPause(attempt))
	if err := w.outbox.Postpone(ctx, crawlID, pause); err != nil {
		return delivery, w.failures.report(crawlID, err)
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
	if err := w.outbox.GiveUp(ctx, crawlID); err != nil {
		return w.failures.report(crawlID, err)
	}
	w.log.Warn("gave up on a webhook's receiver; resuming the crawl sends what is owed", "crawl", crawlID)
	return nil
}

// webhookPause is how long Temporal waits after a failed attempt.
func webhookPause(attempt int32) time.Duration {
	return time.Duration(min(float64(WebhookFirstPause)*math.Pow(WebhookBackoff, float64(attempt-1)), float64(WebhookLastPause)))
}

func heartbeatUntilDone(ctx context.Context) {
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
