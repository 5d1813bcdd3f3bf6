package store_test

import (
	"errors"
	"testing"
	"time"

	"github.com/drover/drover/api"
	"github.com/drover/drover/internal/store"
	"github.com/drover/drover/internal/testing/crawltest"
)

func TestAWebhooksCursorMovesOnce(t *testing.T) {
	f := crawltest.New(t)
	ctx := t.Context()
	sub := crawltest.Submission("/")
	sub.Spec.Webhook = true
	c := must(f.Create(ctx, sub))
	if due := must(f.Webhooks.Due(ctx)); len(due) != 1 || due[0].ID != c.ID {
		t.Fatalf("due: %v", ids(due))
	}
	run := must(f.Webhooks.OwedRun(ctx, c))
	stale := *run
	announced := store.WebhookCursor{Announced: true}
	if err := f.Webhooks.Advance(ctx, run, announced); err != nil || run.WebhookCursor != announced || run.Ending != nil {
		t.Fatalf("got %+v, %v", run, err)
	}
	if err := f.Webhooks.Advance(ctx, &stale, announced); !errors.Is(err, store.ErrOvertaken) {
		t.Errorf("a second attempt: %v", err)
	}
	if err := errors.Join(f.Stop(ctx, c.PublicID, c.Run, true), f.Webhooks.Postpone(ctx, c.PublicID, time.Hour)); err != nil {
		t.Fatal(err)
	}
	if ending := must(f.Webhooks.OwedRun(ctx, c)).Ending; ending.StoppedBy != api.StopRequest || len(must(f.Webhooks.Due(ctx))) != 0 {
		t.Errorf("a postponed delivery is due, or its ending is wrong: %+v", ending)
	}
	if err := f.Webhooks.GiveUp(ctx, c.PublicID); err != nil {
		t.Fatal(err)
	}
	if _, err := f.Webhooks.OwedRun(ctx, c); !errors.Is(err, store.ErrNotFound) || f.Count("webhook_runs") != 1 {
		t.Errorf("a delivery that was given up: %v", err)
	}
	if err := f.Webhooks.Finish(ctx, run); err != nil || f.Count("webhook_runs") != 0 {
		t.Errorf("finishing: %v", err)
	}
}
