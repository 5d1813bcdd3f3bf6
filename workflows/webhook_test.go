package workflows_test

import (
	"context"
	"errors"
	"testing"
	"time"

	"github.com/google/uuid"
	"go.temporal.io/sdk/temporal"
	"go.temporal.io/sdk/workflow"

	"github.com/drover/drover/activities"
	"github.com/drover/drover/internal/webhook"
	"github.com/drover/drover/workflows"
)

// answer is what one try at a delivery comes to.
type answer struct {
	webhook.Delivery
	err error
}

var (
	idle     = answer{}
	sent     = answer{Delivery: webhook.Delivery{Sent: 1}}
	more     = answer{Delivery: webhook.Delivery{More: true}}
	finished = answer{Delivery: webhook.Delivery{Finished: true}}
	busy     = answer{Delivery: webhook.Delivery{Sent: 1, Pause: time.Hour}}
	refused  = answer{err: errors.New("refused")}
	gone     = answer{err: temporal.NewNonRetryableApplicationError("gone", "Undelivered", nil)}
)

// scriptedWebhook gives its answers in turn, and the last one from then on.
type scriptedWebhook struct {
	environment
	tries  int
	gaveUp bool
}

func newScriptedWebhook(answers ...answer) *scriptedWebhook {
	w := &scriptedWebhook{environment: newEnvironment()}
	w.activity("DeliverEvents", func(context.Context, uuid.UUID) (webhook.Delivery, error) {
		next := answers[min(w.tries, len(answers)-1)]
		w.tries++
		return next.Delivery, next.err
	})
	w.activity("ShelveEvents", func(context.Context, uuid.UUID) error {
		w.gaveUp = true
		return nil
	})
	return w
}

func (w *scriptedWebhook) execute() error {
	w.ExecuteWorkflow(workflows.Webhook, run.CrawlID)
	return w.GetWorkflowError()
}

func TestWebhookDeliveries(t *testing.T) {
	for name, test := range map[string]struct {
		answers []answer
		tries   int
		waited  time.Duration
		givesUp bool
	}{
		"waiting events follow at once":  {answers: []answer{more, more, finished}, tries: 3},
		"it ends when no events come":    {answers: []answer{idle}, tries: 4, waited: 3500 * time.Millisecond},
		"an event makes it look sooner":  {answers: []answer{idle, idle, sent, finished}, tries: 4, waited: 1750 * time.Millisecond},
		"the receiver's pause is kept":   {answers: []answer{busy, finished}, tries: 2, waited: time.Hour},
		"a refusal is retried":           {answers: []answer{refused, refused, finished}, tries: 3, waited: 2500 * time.Millisecond},
		"a receiver that is gone is not": {answers: []answer{gone}, tries: 1, givesUp: true},
	} {
		t.Run(name, func(t *testing.T) {
			w := newScriptedWebhook(test.answers...)
			equal(t, "failed", w.execute() != nil, test.givesUp)
			equal(t, "gave up", w.gaveUp, test.givesUp)
			equal(t, "tries", w.tries, test.tries)
			equal(t, "waited", w.elapsed(), test.waited)
		})
	}
}

func TestAWebhookGivesUpAfterThreeDays(t *testing.T) {
	w := newScriptedWebhook(refused)
	equal(t, "failed", w.execute() != nil, true)
	equal(t, "gave up", w.gaveUp, true)
	equal(t, "tries", w.tries, activities.WebhookTries)
	equal(t, "waited", w.elapsed().Truncate(time.Hour), 72*time.Hour)
}

func TestACancelledWebhookStillOwesItsEvents(t *testing.T) {
	for _, waiting := range []answer{busy, refused} {
		w := newScriptedWebhook(waiting)
		w.RegisterDelayedCallback(w.CancelWorkflow, time.Minute)
		equal(t, "cancelled", temporal.IsCanceledError(w.execute()), true)
		equal(t, "gave up", w.gaveUp, false)
	}
}

func TestABusyWebhookContinuesAsNew(t *testing.T) {
	w := newScriptedWebhook(sent)
	w.RegisterDelayedCallback(func() { w.SetCurrentHistoryLength(1001) }, time.Second)
	equal(t, "continued", workflow.IsContinueAsNewError(w.execute()), true)
}
