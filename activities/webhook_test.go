package activities

import (
	"testing"
	"time"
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
