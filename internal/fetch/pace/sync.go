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
		case <-p.kick:
		case <-time.After(p.untilNextSync()):
		case <-forget.C:
			p.forget()
		}
	}
	p.sync(context.WithoutCancel(ctx), time.Now().Add(forgetAfter))
}

// syncBy asks for a visit to the ledger no later than at.
func (p *Pacer) syncBy(g *gate, at time.Time) {
	at = latest(at, time.Now())
	if g.syncAt.IsZero() || at.Before(g.syncAt) {
		g.syncAt = at
		select {
		case p.kick <- struct{}{}:
		default:
		}
	}
}

func (p *Pacer) untilNextSync() time.Duration {
	p.mu.Lock()
	defer p.mu.Unlock()
	wait := forgetAfter
	for _, g := range p.gates {
		if !g.syncAt.IsZero() {
			wait = min(wait, time.Until(g.syncAt))
		}
	}
	return wait
}

func (p *Pacer) forget() {
	p.mu.Lock()
	defer p.mu.Unlock()
	maps.DeleteFunc(p.gates, func(_ string, g *gate) bool {
		maps.DeleteFunc(g.served, func(_ fair.Key, at time.Time) bool { return time.Since(at) > forgetAfter })
		return !g.busy() && g.syncAt.IsZero() && len(g.served) == 0
	})
}

// sync renews, in one transaction, every lease that is due by the given time.
func (p *Pacer) sync(ctx context.Context, by time.Time) {
	if gates, leases := p.due(by); len(gates) > 0 {
		p.renew(ctx, gates, leases)
	}
}

func (p *Pacer) renew(ctx context.Context, gates []*gate, leases []lease) {
	began := time.Now()
	renewed, err := p.exchange(ctx, gates, leases)
	rejected := err != nil && p.ledger.Rejects(err)
	// One bad host must not keep the others from their leases.
	if half := len(gates) / 2; rejected && half > 0 {
		p.renew(ctx, gates[:half], leases[:half])
		p.renew(ctx, gates[half:], leases[half:])
		return
	}
	failing := err != nil && !rejected
	if wasFailing := p.failing.Swap(failing); failing && !wasFailing && ctx.Err() == nil {
		p.log.Warn("no request can start, because the hosts' leases cannot be renewed", "hosts", len(gates), "error", err)
	}

	p.mu.Lock()
	defer p.mu.Unlock()
	for i, g := range gates {
		switch {
		case rejected:
			g.refuse(fmt.Errorf("leasing the host: %w", err))
		case failing:
			g.retryAt = time.Now().Add(renewEvery / 2)
			p.syncBy(g, g.retryAt)
		default:
			if renewed[i].busy {
				p.accept(g, renewed[i], began)
			}
			p.pump(g)
		}
	}
}

// exchange gives the ledger what the gates hold, and returns what they may use.
func (p *Pacer) exchange(ctx context.Context, gates []*gate, held []lease) ([]lease, error) {
	hosts := make([]string, len(gates))
	for i, g := range gates {
		hosts[i] = g.host
	}
	leases := slices.Clone(held)
	ctx, cancel := context.WithTimeout(ctx, leaseSpan)
	defer cancel()
	return leases, p.ledger.UpdateHosts(ctx, hosts, func(now time.Time, states [][]byte) error {
		local := time.Now()
		for i := range states {
			var host shared
			if err := json.Unmarshal(states[i], &host); err != nil {
				p.log.Warn("a host's stored pace is damaged, and starts afresh", "host", hosts[i], "error", err)
				host = shared{}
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

// due returns the gates to renew, sorted by host, and what each holds.
func (p *Pacer) due(by time.Time) (gates []*gate, leases []lease) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, g := range p.gates {
		if !g.syncAt.IsZero() && !g.syncAt.After(by) {
			gates = append(gates, g)
		}
	}
	slices.SortFunc(gates, func(a, b *gate) int { return strings.Compare(a.host, b.host) })
	for _, g := range gates {
		g.syncAt = time.Time{}
		if !g.busy() {
			// Given up here first, so that nothing starts on a lease being returned.
			g.slots, g.leaseUntil, g.windowEnd, g.retryAt = 0, time.Time{}, time.Time{}, time.Time{}
		}
		leases = append(leases, lease{
			busy: g.busy(), concurrency: g.concurrency, gap: g.gap, slots: max(g.slots, g.active),
			lastStart: g.lastStart, othersEnd: g.othersEnd, windowEnd: g.windowEnd,
			pausedUntil: g.pausedUntil, slowdown: g.strain.slowdown, slowdownAt: g.strain.changedAt,
		})
	}
	return gates, leases
}

// accept takes up a renewed lease.
func (p *Pacer) accept(g *gate, l lease, began time.Time) {
	now := time.Now()
	renewAt := now.Add(renewEvery)
	if l.slots < max(g.slots, g.active) {
		renewAt = now.Add(retryEvery) // another worker is waiting for what we now give up
	}
	g.slots, g.leaseUntil, g.othersEnd, g.windowEnd = l.slots, began.Add(leaseSpan), l.othersEnd, l.windowEnd
	g.pausedUntil = latest(g.pausedUntil, l.pausedUntil)
	if l.slowdownAt.After(g.strain.changedAt) {
		g.strain.slowdown, g.strain.changedAt = l.slowdown, l.slowdownAt
	}
	g.retryAt = now.Add(retryEvery)
	p.syncBy(g, renewAt)
}
