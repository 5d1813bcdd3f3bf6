package workflows

import (
	"errors"
	"time"

	"github.com/google/uuid"
	"go.temporal.io/sdk/temporal"
	"go.temporal.io/sdk/workflow"

	"github.com/drover/drover/activities"
	"github.com/drover/drover/internal/webhook"
)

// The pause before looking for new events doubles while there are none. Past
// the last, the workflow ends, and the reconciler starts another when one is owed.
const (
	firstEventPause = 250 * time.Millisecond
	lastEventPause  = 2 * time.Second
)

var webhooks *activities.Webhooks

// Webhook delivers a crawl's events for as long as they keep coming. The cursor
// is in Postgres, so any later execution goes on where this one ended.
func Webhook(ctx workflow.Context, crawlID uuid.UUID) error {
	retried := workflow.WithActivityOptions(ctx, workflow.ActivityOptions{
		Summary:             "Send the next events",
		StartToCloseTimeout: 5 * time.Minute,
		HeartbeatTimeout:    activities.WebhookHeartbeat,
		RetryPolicy: &temporal.RetryPolicy{
			InitialInterval:    activities.WebhookFirstPause,
			BackoffCoefficient: activities.WebhookBackoff,
			MaximumInterval:    activities.WebhookLastPause,
			MaximumAttempts:    activities.WebhookTries,
		},
	})
	pause := firstEventPause
	for workflow.GetInfo(ctx).GetCurrentHistoryLength() <= maxHistory {
		var delivery webhook.Delivery
		err := workflow.ExecuteActivity(retried, webhooks.DeliverEvents, crawlID).Get(ctx, &delivery)
		if temporal.IsCanceledError(err) {
			return err
		}
		if err != nil {
			return errors.Join(err, workflow.ExecuteLocalActivity(withDatabaseRetries(ctx, "Give up"), webhooks.ShelveEvents, crawlID).Get(ctx, nil))
		}
		pause *= 2
		if delivery.Sent > 0 || delivery.More {
			pause = firstEventPause
		}
		switch {
		case delivery.Finished || pause > lastEventPause:
			return nil
		case delivery.More:
			continue
		}
		if err := workflow.Sleep(ctx, max(pause, delivery.Pause)); err != nil {
			return err
		}
	}
	return workflow.NewContinueAsNewError(ctx, Webhook, crawlID)
}
