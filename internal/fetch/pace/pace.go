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
	"sync/atomic"
	"time"

	"github.com/drover/drover/internal/fair"
)

// Patience is the longest pause worth waiting out in memory.
const Patience = 5 * time.Second

// reserveShare is the part of a worker's capacity that makes one reserve; see fair.Limits.
const reserveShare = 32

// Ledger stores the state that workers share.
type Ledger interface {
	// UpdateHosts locks the states of hosts, which are sorted, and saves update's edits.
	UpdateHosts(ctx context.Context, hosts []string, update func(now time.Time, states [][]byte) error) error
	// Rejects reports whether an error of UpdateHosts is about one of the hosts, so that the others could succeed.
	Rejects(err error) bool
}

// Request asks to start one request.
type Request struct {
	Host string
	// Tenants and their jobs take turns on a host, so a large crawl does not hold up a small one.
	Key fair.Key
	// Concurrency is the host's limit, and Gap the least time since its last start.
	Concurrency int
	Gap         time.Duration
	// MustWait waits out a Gap of any length, though not a pause. It is for a
	// request that cannot be taken up again later, such as a redirect's second hop.
	MustWait bool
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
	// failing is set while the ledger cannot be reached, and so nothing may start.
	failing atomic.Bool

	mu    sync.Mutex
	gates map[string]*gate
	// inFlight is the use of the worker's capacity; starved gates wait in line for it.
	inFlight *fair.Shares
	starved  []*gate
}

// New returns a pacer that has at most capacity requests in flight. It grants
// nothing unless Run is running.
func New(ledger Ledger, worker string, capacity int, log *slog.Logger) *Pacer {
	limits := fair.Limits{Reserve: int64(capacity / reserveShare)}
	limits.Shared = int64(capacity) - limits.Most()
	return &Pacer{ledger: ledger, worker: worker, log: log, inFlight: fair.NewShares(limits), gates: map[string]*gate{}, kick: make(chan struct{}, 1)}
}

// Failing reports whether requests are held up because the ledger cannot be reached.
func (p *Pacer) Failing() bool { return p.failing.Load() }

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

// Acquire waits for a request's turn. Its error is ctx's, a *Later, or the ledger's rejection of the host.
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
		p.inFlight.Add(t.request.Key, -1)
	}
	for next := p.nextStarved(); next != nil; next = p.nextStarved() {
		p.pump(next)
	}
	p.pump(g)
}

func (p *Pacer) hasRoom(key fair.Key) bool {
	return p.inFlight.Fits(1) || p.inFlight.FitsReserve(key, 1)
}

// nextStarved takes out of line the gate that has room and whose tenant has least in flight, if any has.
func (p *Pacer) nextStarved() *gate {
	best := -1
	for i, g := range p.starved {
		if i > 0 && g.starvedKey == p.starved[i-1].starvedKey {
			continue // most of a long line is one crawl's
		}
		if p.hasRoom(g.starvedKey) && (best < 0 || p.inFlight.Compare(g.starvedKey, p.starved[best].starvedKey) < 0) {
			best = i
		}
	}
	if best < 0 {
		return nil
	}
	g := p.starved[best]
	p.starved, g.starved = slices.Delete(p.starved, best, best+1), false
	return g
}

// Pause holds back every request to the host for d, as Retry-After asks.
func (t *Permit) Pause(d time.Duration) {
	t.pacer.mu.Lock()
	defer t.pacer.mu.Unlock()
	t.gate.pausedUntil = latest(t.gate.pausedUntil, time.Now().Add(d))
	t.pacer.syncBy(t.gate, time.Now())
}

// IsPaused reports whether the host has asked for a pause that is not over.
func (t *Permit) IsPaused() bool {
	t.pacer.mu.Lock()
	defer t.pacer.mu.Unlock()
	return time.Now().Before(t.gate.pausedUntil)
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
		case g.pausedUntil.Sub(now) > Patience || min(g.gap, at.Sub(now)) > Patience && !next.request.MustWait:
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
		case !next.request.Spacer && !p.hasRoom(next.request.Key):
			g.starvedKey = next.request.Key
			if !g.starved {
				g.starved, p.starved = true, append(p.starved, g)
			}
			return
		}
		if !next.request.Spacer {
			p.inFlight.Add(next.request.Key, 1)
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
