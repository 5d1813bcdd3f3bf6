package activities

import (
	"context"
	"errors"
	"testing"
	"time"

	"github.com/google/uuid"
	"go.temporal.io/sdk/temporal"

	"github.com/drover/drover/internal/webhook"
)

func TestWebhookTriesLastThreeDays(t *testing.T) {
	var total time.Duration
	for attempt := range int32(WebhookTries - 1) {
		total += webhookPause(attempt + 1)
	}
	if total.Truncate(time.Hour) != 72*time.Hour {
		t.Errorf("the pauses add up to %s", total)
	}
}

// scriptedOutbox gives one answer, and notes what else it is asked.
type scriptedOutbox struct {
	delivery          webhook.Delivery
	sendErr, storeErr error
	postponed         time.Duration
}

func (o *scriptedOutbox) Send(context.Context, uuid.UUID) (webhook.Delivery, error) {
	return o.delivery, o.sendErr
}

func (o *scriptedOutbox) Postpone(_ context.Context, _ uuid.UUID, pause time.Duration) error {
	o.postponed = pause
	return o.storeErr
}

func (o *scriptedOutbox) GiveUp(context.Context, uuid.UUID) error { return o.storeErr }

func TestDeliverEvents(t *testing.T) {
	refused := &webhook.Refusal{Reason: "refused"}
	busy := &webhook.Refusal{Reason: "busy", RetryAfter: time.Minute}
	for name, test := range map[string]struct {
		outbox  scriptedOutbox
		want    webhook.Delivery
		failure string
		final   bool
		retryIn time.Duration
	}{
		"all taken":                 {outbox: scriptedOutbox{delivery: webhook.Delivery{Sent: 2, More: true}}, want: webhook.Delivery{Sent: 2, More: true}},
		"a later event is refused":  {outbox: scriptedOutbox{delivery: webhook.Delivery{Sent: 1}, sendErr: busy}, want: webhook.Delivery{Sent: 1, Pause: time.Minute}},
		"the first is refused":      {outbox: scriptedOutbox{sendErr: refused}, failure: "refused", retryIn: WebhookFirstPause},
		"the receiver names a time": {outbox: scriptedOutbox{sendErr: busy}, failure: "busy", retryIn: time.Minute},
		"the receiver is gone":      {outbox: scriptedOutbox{sendErr: &webhook.Refusal{Reason: "gone", Final: true}}, failure: "gone", final: true},
		"the store fails":           {outbox: scriptedOutbox{sendErr: errDiskFull}, failure: errDatabaseAway.Error()},
	} {
		t.Run(name, func(t *testing.T) {
			webhooks := NewWebhooks(&test.outbox, quiet)
			env := activityEnvironment()
			env.RegisterActivity(webhooks)
			result, err := env.ExecuteActivity(webhooks.DeliverEvents, uuid.New())
			equal(t, "postponed", test.outbox.postponed, test.retryIn)
			if test.failure == "" {
				check(t, err)
				var got webhook.Delivery
				check(t, result.Get(&got))
				equal(t, "delivery", got, test.want)
				return
			}
			failure, ok := errors.AsType[*temporal.ApplicationError](err)
			if !ok {
				t.Fatalf("got %v", err)
			}
			equal(t, "message", failure.Message(), test.failure)
			equal(t, "final", failure.NonRetryable(), test.final)
			equal(t, "the next try", failure.NextRetryDelay(), test.retryIn)
		})
	}
}

func TestGivingUpFailsUntilItIsStored(t *testing.T) {
	outbox := &scriptedOutbox{storeErr: errDiskFull}
	webhooks := NewWebhooks(outbox, quiet)
	equal(t, "in an outage", webhooks.ShelveEvents(t.Context(), uuid.New()), errDatabaseAway)
	outbox.storeErr = nil
	check(t, webhooks.ShelveEvents(t.Context(), uuid.New()))
}
