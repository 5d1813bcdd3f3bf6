package pace

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/drover/drover/internal/fair"
)

const (
	// retryEvery is how often a worker asks again for what others hold.
	retryEvery = 100 * time.Millisecond
	// syncSpacing gathers the needs of many hosts into one transaction.
	syncSpacing = 5 * time.Millisecond
	forgetAfter = 10 * time.Minute
)

// Run keeps the pacer's leases until ctx ends, and then gives them back.
func (p *Pacer) Run(ctx context.Context) {
	forget := time.NewTicker(time.Minute)
	defer forget.Stop()
	for ctx.Err() == nil {
		p.sync(ctx, time.Now().Add(syncSpacing))
		time.Sleep(syncSpacing)
		select {
		case <-ctx.Done():
		case <-p.wake:
		case <-time.After(p.untilNextSync()):
		case <-forget.C:
			p.forget()
		}
	}
	p.sync(context.WithoutCancel(ctx), time.Now().Add(forgetAfter))
}

// syncBy asks for a visit to the store no later than at.
func (p *Pacer) syncBy(q *hostQueue, at time.Time) {
	at = latest(at, time.Now())
	if q.syncAt.IsZero() || at.Before(q.syncAt) {
		q.syncAt = at
		select {
		case p.wake <- struct{}{}:
		default:
		}
	}
}

func (p *Pacer) untilNextSync() time.Duration {
	p.mu.Lock()
	defer p.mu.Unlock()
	wait := forgetAfter
	for _, q := range p.queues {
		if !q.syncAt.IsZero() {
			wait = min(wait, time.Until(q.syncAt))
		}
	}
	return wait
}

func (p *Pacer) forget() {
	p.mu.Lock()
	defer p.mu.Unlock()
	maps.DeleteFunc(p.queues, func(_ string, q *hostQueue) bool {
		maps.DeleteFunc(q.served, func(_ fair.Key, at time.Time) bool { return time.Since(at) > forgetAfter })
		return !q.busy() && q.syncAt.IsZero() && len(q.served) == 0
	})
}

// sync renews, in one transaction, every lease that is due by the given time.
func (p *Pacer) sync(ctx context.Context, by time.Time) {
	if queues, leases := p.due(by); len(queues) > 0 {
		p.renew(ctx, queues, leases)
	}
}

func (p *Pacer) renew(ctx context.Context, queues []*hostQueue, leases []lease) {
	began := time.Now()
	renewed, err := p.exchange(ctx, queues, leases)
	rejected := err != nil && p.store.Rejects(err)
	// One bad host must not keep the others from their leases.
	if half := len(queues) / 2; rejected && half > 0 {
		p.renew(ctx, queues[:half], leases[:half])
		p.renew(ctx, queues[half:], leases[half:])
		return
	}
	failing := err != nil && !rejected
	if wasFailing := p.failing.Swap(failing); failing && !wasFailing && ctx.Err() == nil {
		p.log.Warn("no request can start, because the hosts' leases cannot be renewed", "hosts", len(queues), "error", err)
	}

	p.mu.Lock()
	defer p.mu.Unlock()
	for i, q := range queues {
		switch {
		case rejected:
			q.refuse(fmt.Errorf("leasing the host: %w", err))
		case failing:
			q.retryAt = time.Now().Add(renewEvery / 2)
			p.syncBy(q, q.retryAt)
		default:
			if renewed[i].busy {
				p.accept(q, renewed[i], began)
			}
			p.dispatch(q)
		}
	}
}

// exchange gives the store what the queues hold, and returns what they may use.
func (p *Pacer) exchange(ctx context.Context, queues []*hostQueue, held []lease) ([]lease, error) {
	hosts := make([]string, len(queues))
	for i, q := range queues {
		hosts[i] = q.host
	}
	leases := slices.Clone(held)
	ctx, cancel := context.WithTimeout(ctx, leaseSpan)
	defer cancel()
	return leases, p.store.UpdateHosts(ctx, hosts, func(now time.Time, states [][]byte) error {
		local := time.Now()
		for i := range states {
			var host hostState
			if err := json.Unmarshal(states[i], &host); err != nil {
				p.log.Warn("a host's stored pace is damaged, and starts afresh", "host", hosts[i], "error", err)
				host = hostState{}
			}
			leases[i].shift(local, now)
			host.renew(p.worker, &leases[i], now)
			leases[i].shift(now, local)
			encoded, err := json.Marshal(host)
			if err != nil {
				return err
			}
			states[i] = encoded
		}
		return nil
	})
}

// due returns the queues to renew, sorted by host, and what each holds.
func (p *Pacer) due(by time.Time) (queues []*hostQueue, leases []lease) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, q := range p.queues {
		if !q.syncAt.IsZero() && !q.syncAt.After(by) {
			queues = append(queues, q)
		}
	}
	slices.SortFunc(queues, func(a, b *hostQueue) int { return strings.Compare(a.host, b.host) })
	for _, q := range queues {
		q.syncAt = time.Time{}
		if !q.busy() {
			// Given up here first, so that nothing starts on a lease being returned.
			q.slots = 0
			q.leaseUntil = time.Time{}
			q.windowEnd = time.Time{}
			q.retryAt = time.Time{}
		}
		leases = append(leases, lease{
			busy: q.busy(), concurrency: q.concurrency, gap: q.gap, slots: max(q.slots, q.active),
			lastStart: q.lastStart, othersEnd: q.othersEnd, windowEnd: q.windowEnd,
			pausedUntil: q.pausedUntil, slowdown: q.backoff.slowdown, slowdownAt: q.backoff.changedAt,
		})
	}
	return queues, leases
}

// accept takes up a renewed lease.
func (p *Pacer) accept(q *hostQueue, l lease, began time.Time) {
	now := time.Now()
	renewAt := now.Add(renewEvery)
	if l.slots < max(q.slots, q.active) {
		renewAt = now.Add(retryEvery) // another worker is waiting for what we now give up
	}
	q.slots = l.slots
	q.leaseUntil = began.Add(leaseSpan)
	q.othersEnd = l.othersEnd
	q.windowEnd = l.windowEnd
	q.pausedUntil = latest(q.pausedUntil, l.pausedUntil)
	if l.slowdownAt.After(q.backoff.changedAt) {
		q.backoff.slowdown = l.slowdown
		q.backoff.changedAt = l.slowdownAt
	}
	q.retryAt = now.Add(retryEvery)
	p.syncBy(q, renewAt)
}
