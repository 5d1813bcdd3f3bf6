// Package pace decides when each request may start. A host's limits hold over
// all workers: each leases some of its connections and a window of start times
// from Postgres, and deals them out in memory.
package pace

import (
	"context"
	"log/slog"
	"net/http"
	"slices"
	"sync"
	"time"
)

// Patience is the longest pause worth waiting out in memory.
const Patience = 5 * time.Second

// Ledger stores the state that workers share.
type Ledger interface {
	// UpdateHosts locks the states of hosts, which are sorted, and saves update's edits.
	UpdateHosts(ctx context.Context, hosts []string, update func(now time.Time, states [][]byte) error) error
}

// Request asks to start one request.
type Request struct {
	Host string
	// Parties take turns on a host, so a large crawl does not hold up a small one.
	Party string
	// Concurrency is the host's limit, and Gap the least time since its last start.
	Concurrency int
	Gap         time.Duration
	// Insist waits out a Gap of any length, though not a pause. It is for a
	// request that cannot be taken up again later, such as a redirect's second hop.
	Insist bool
	// Spacer permits only space out other permits: they take none of the
	// worker's capacity, and their gap runs from their release.
	Spacer bool
}

// Later is the error for a request that could not start soon.
type Later struct{ Until time.Time }

func (l *Later) Error() string { return "the host is paused until " + l.Until.Format(time.RFC3339) }

// Pacer paces the requests of one worker.
type Pacer struct {
	ledger Ledger
	worker string
	log    *slog.Logger
	kick   chan struct{}

	mu    sync.Mutex
	gates map[string]*gate
	// free is the worker's unused capacity; starved gates wait in line for it.
	free    int
	starved []*gate
}

// New returns a pacer that has at most capacity requests in flight. It grants
// nothing unless Run is running.
func New(ledger Ledger, worker string, capacity int, log *slog.Logger) *Pacer {
	return &Pacer{ledger: ledger, worker: worker, log: log, free: capacity, gates: map[string]*gate{}, kick: make(chan struct{}, 1)}
}

// Permit is leave to make one request now.
type Permit struct {
	pacer    *Pacer
	gate     *gate
	request  Request
	arrived  time.Time
	started  time.Time
	answer   chan error
	released bool
}

// Acquire waits for a request's turn. Its error is ctx's, or a *Later.
func (p *Pacer) Acquire(ctx context.Context, request Request) (*Permit, error) {
	permit := &Permit{pacer: p, request: request, arrived: time.Now(), answer: make(chan error, 1)}
	p.mu.Lock()
	g := p.gates[request.Host]
	if g == nil {
		g = newGate(request.Host)
		p.gates[request.Host] = g
	}
	permit.gate = g
	g.enqueue(permit)
	p.pump(g)
	p.mu.Unlock()

	select {
	case err := <-permit.answer:
		if err != nil {
			return nil, err
		}
		return permit, nil
	case <-ctx.Done():
		p.mu.Lock()
		waiting := g.remove(permit)
		p.mu.Unlock()
		if !waiting && <-permit.answer == nil {
			permit.Release()
		}
		return nil, context.Cause(ctx)
	}
}

// Release ends the request. Further calls do nothing.
func (t *Permit) Release() {
	p, g := t.pacer, t.gate
	p.mu.Lock()
	defer p.mu.Unlock()
	if t.released {
		return
	}
	t.released = true
	g.active--
	if t.request.Spacer {
		g.lastStart = time.Now()
	} else {
		p.free++
	}
	for p.free > 0 && len(p.starved) > 0 {
		next := p.starved[0]
		p.starved, next.starved = slices.Delete(p.starved, 0, 1), false
		p.pump(next)
	}
	p.pump(g)
}

// Pause holds back every request to the host for d, as Retry-After asks.
func (t *Permit) Pause(d time.Duration) {
	t.pacer.mu.Lock()
	defer t.pacer.mu.Unlock()
	t.gate.pausedUntil = latest(t.gate.pausedUntil, time.Now().Add(d))
	t.pacer.syncBy(t.gate, time.Now())
}

// Observe tells the pacer how the host answered.
func (t *Permit) Observe(status int, latency time.Duration) {
	t.pacer.mu.Lock()
	defer t.pacer.mu.Unlock()
	now := time.Now()
	if status == http.StatusTooManyRequests || status == http.StatusServiceUnavailable {
		t.gate.strain.refused(t.started, now)
		t.pacer.syncBy(t.gate, now)
	} else {
		t.gate.strain.answered(latency, now)
	}
}

// pump starts what may start, and arranges to be called when more may.
func (p *Pacer) pump(g *gate) {
	for next := g.next(); next != nil; next = g.next() {
		now := time.Now()
		g.concurrency, g.gap = next.request.Concurrency, next.request.Gap+g.strain.slowdown
		at := latest(now, g.nextStart())
		switch {
		case now.After(g.leaseUntil):
			p.syncBy(g, g.retryAt)
			return
		case g.pausedUntil.Sub(now) > Patience || min(g.gap, at.Sub(now)) > Patience && !next.request.Insist:
			g.remove(next)
			next.answer <- &Later{Until: at}
			continue
		case g.slots == 0 || g.gap > 0 && at.After(g.windowEnd):
			p.syncBy(g, latest(g.retryAt, at.Add(-Patience))) // a window is not reserved long before
			return
		case g.active >= min(g.slots, g.strain.limit(g.concurrency)):
			return
		case at.After(now):
			p.wakeAfter(g, at.Sub(now))
			return
		case p.free == 0 && !next.request.Spacer:
			if !g.starved {
				g.starved, p.starved = true, append(p.starved, g)
			}
			return
		}
		if !next.request.Spacer {
			p.free--
		}
		g.start(next, now)
	}
}

func (p *Pacer) wakeAfter(g *gate, d time.Duration) {
	if g.timer != nil {
		g.timer.Reset(d)
		return
	}
	g.timer = time.AfterFunc(d, func() {
		p.mu.Lock()
		defer p.mu.Unlock()
		p.pump(g)
	})
}

func latest(first time.Time, others ...time.Time) time.Time {
	for _, t := range others {
		if t.After(first) {
			first = t
		}
	}
	return first
}
