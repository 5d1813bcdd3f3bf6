// Package webhook delivers a crawl's events: at least once, in order, and apart
// from the crawl itself, which never waits for a receiver.
package webhook

import (
	"context"
	"errors"
	"time"

	"github.com/google/uuid"

	"github.com/drover/drover/internal/fair"
	"github.com/drover/drover/internal/fetch"
	"github.com/drover/drover/internal/node/secret"
	"github.com/drover/drover/internal/store"
)

// sendSpan is how long one call of Send goes on.
const sendSpan = 10 * time.Second

// Outbox derives a crawl's events from what the store has committed.
type Outbox struct {
	Webhooks *store.Webhooks
	Crawls   *store.Crawls
	Pages    *store.Pages
	Blobs    *store.Blobs
	Secrets  *secret.Box
	Client   *fetch.Client
	// Memory is the process's budget.
	Memory *fair.Pool
}

// Delivery is what one call of Send came to.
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

// Send delivers a crawl's next events, in order, for some seconds. The Delivery
// is true even beside an error.
func (o *Outbox) Send(ctx context.Context, crawlID uuid.UUID) (Delivery, error) {
	s := &sender{Outbox: o, until: time.Now().Add(sendSpan)}
	err := s.sendOwed(ctx, crawlID)
	switch {
	case errors.Is(err, errNothingOwed):
		s.Finished = true
	case errors.Is(err, store.ErrOvertaken):
		// An attempt that Temporal had timed out is still sending. Stand back.
	default:
		return s.Delivery, err
	}
	return s.Delivery, nil
}

// Postpone notes that the next attempt comes after pause.
func (o *Outbox) Postpone(ctx context.Context, crawlID uuid.UUID, pause time.Duration) error {
	return o.Webhooks.Postpone(ctx, crawlID, pause)
}

// GiveUp ends the attempts at a crawl's events, until it is resumed.
func (o *Outbox) GiveUp(ctx context.Context, crawlID uuid.UUID) error {
	return o.Webhooks.GiveUp(ctx, crawlID)
}

var errNothingOwed = errors.New("the crawl owes no event, or is deleted")
