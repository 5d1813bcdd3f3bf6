package visit

import (
	"context"
	"net/http"
	"time"

	"github.com/drover/drover/api"

	"github.com/drover/drover/internal/fetch"
	"github.com/drover/drover/internal/fetch/pace"
)

// tenantGateWidth, times the host's limit, lets that many workers through a tenant's own gate without taking turns.
const tenantGateWidth = 8

// wait takes a permit, after the caller's own delay.
func (t *trip) wait(ctx context.Context, turn pace.Request, anonymous bool) error {
	t.lane.Enter(api.WaitPace)
	defer t.lane.Leave(api.WaitPace)
	if delay := t.spec.Delay(); delay > 0 {
		// A gate of the crawl's own, so that its delay slows nobody else.
		spacer, err := t.Pacer.Acquire(ctx, pace.Request{
			Host: t.key.Job + " " + turn.Host, Key: turn.Key, Concurrency: 1, Gap: delay, MustWait: turn.MustWait, GapOnly: true})
		if err != nil {
			return err
		}
		defer spacer.Release()
	}
	t.tenantPermit = nil
	if !anonymous {
		return t.waitAsTenant(ctx, turn)
	}
	var err error
	t.permit, err = t.Pacer.Acquire(ctx, turn)
	return err
}

// waitAsTenant passes the tenant's own gate to the host, and then the host's. What
// a site says to one tenant's credentials holds back that tenant alone.
func (t *trip) waitAsTenant(ctx context.Context, turn pace.Request) error {
	gate := pace.Request{Host: "tenant " + t.key.Tenant + " " + turn.Host, Key: turn.Key,
		Concurrency: tenantGateWidth * turn.Concurrency, MustWait: turn.MustWait, GapOnly: true}
	for {
		own, err := t.Pacer.Acquire(ctx, gate)
		if err != nil {
			return err
		}
		t.permit, err = t.Pacer.Acquire(ctx, turn)
		own.Release()
		if err != nil || !own.IsPaused() {
			t.tenantPermit = own
			return err
		}
		t.release()
	}
}

// report tells the pacer how the host answered.
func (t *trip) report(resp *fetch.Response, isRobots bool) {
	addressee := t.permit
	if t.tenantPermit != nil && isTransient(resp.Status) {
		addressee = t.tenantPermit
	}
	switch {
	case isRobots:
	case resp.Status == http.StatusTooManyRequests:
		addressee.Observe(resp.Status, resp.Latency)
	default:
		// A 503 says that the host itself is in trouble, whoever asked.
		t.permit.Observe(resp.Status, resp.Latency)
		if t.tenantPermit != nil && !isTransient(resp.Status) {
			t.tenantPermit.Observe(resp.Status, 0)
		}
	}
	if pause := fetch.RetryAfter(resp.Header, time.Now()); pause > 0 && isTransient(resp.Status) {
		addressee.Pause(pause)
	}
}
