package fair

import (
	"cmp"
	"context"
	"slices"
	"sync"
	"sync/atomic"
	"time"
)

// Pool makes its users wait for their share. It is safe for concurrent use.
type Pool struct {
	holds atomic.Int64

	mu     sync.Mutex
	shares *Shares
	// waiting has each job's waiters, oldest hold first: what is nearest to done gets to finish.
	waiting map[Key][]*waiter
	// With mayExceed, one hold at a time, the exceeding one, may pass the limits.
	mayExceed bool
	exceeding *Hold
}

type waiter struct {
	hold    *Hold
	n       int64
	granted chan struct{}
}

// NewSlots returns a pool of things that are taken one at a time, with Acquire.
func NewSlots(shared int) *Pool {
	return &Pool{shares: NewShares(Limits{Shared: int64(shared), Reserve: 1}), waiting: map[Key][]*waiter{}}
}

// NewBudget returns a pool of bytes, which are taken as the need for them shows.
// All its users could then be waiting for each other, so one at a time may pass
// the limits: the most in use is limits.Most plus the largest hold.
func NewBudget(limits Limits) *Pool {
	return &Pool{shares: NewShares(limits), waiting: map[Key][]*waiter{}, mayExceed: true}
}

// Acquire waits for one slot. Its error is ctx's.
func (p *Pool) Acquire(ctx context.Context, key Key) (release func(), err error) {
	hold := p.Hold(key)
	if err := hold.Grow(ctx, 1); err != nil {
		return nil, err
	}
	return hold.Release, nil
}

// Used is how much is held now.
func (p *Pool) Used() int64 {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.exceeding != nil {
		return p.shares.total + p.exceeding.size
	}
	return p.shares.total
}

// Hold is what one piece of work has of a pool. A nil *Hold has no limit.
type Hold struct {
	pool  *Pool
	key   Key
	order int64
	size  int64
	// since is when it last was empty.
	since  time.Time
	closed bool
}

// Hold returns an empty hold.
func (p *Pool) Hold(key Key) *Hold { return &Hold{pool: p, key: key, order: p.holds.Add(1)} }

// Grow waits for n more. Its error is ctx's.
func (h *Hold) Grow(ctx context.Context, n int64) error {
	if h == nil || n <= 0 {
		return nil
	}
	p := h.pool
	p.mu.Lock()
	if h.closed {
		p.mu.Unlock()
		return context.Canceled
	}
	if p.exceeding == h || len(p.waiting) == 0 && p.shares.Fits(n) {
		p.resize(h, n)
		p.mu.Unlock()
		return nil
	}
	w := &waiter{hold: h, n: n, granted: make(chan struct{})}
	at, _ := slices.BinarySearchFunc(p.waiting[h.key], w, byAge)
	p.waiting[h.key] = slices.Insert(p.waiting[h.key], at, w)
	p.grant()
	p.mu.Unlock()

	select {
	case <-w.granted:
		return nil
	case <-ctx.Done():
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	if !p.dequeue(w) {
		return nil // it was granted meanwhile
	}
	p.grant()
	return ctx.Err()
}

// Size is how much is held.
func (h *Hold) Size() int64 {
	if h == nil {
		return 0
	}
	h.pool.mu.Lock()
	defer h.pool.mu.Unlock()
	return h.size
}

// Blocking returns for how long the hold has been in use if others are waiting, and otherwise 0.
func (h *Hold) Blocking() time.Duration {
	h.pool.mu.Lock()
	defer h.pool.mu.Unlock()
	if h.size == 0 || len(h.pool.waiting) == 0 {
		return 0
	}
	return time.Since(h.since)
}

// Keep gives back all but n.
func (h *Hold) Keep(n int64) { h.giveBack(func() int64 { return h.size - n }) }

// Shrink gives back n.
func (h *Hold) Shrink(n int64) { h.giveBack(func() int64 { return n }) }

// Release gives everything back. The hold may grow again.
func (h *Hold) Release() { h.Keep(0) }

// Close gives everything back for good, for an owner whose work may outlive it.
func (h *Hold) Close() {
	h.giveBack(func() int64 {
		h.closed = true
		return h.size
	})
}

// giveBack calls amount under the pool's lock.
func (h *Hold) giveBack(amount func() int64) {
	if h == nil {
		return
	}
	p := h.pool
	p.mu.Lock()
	defer p.mu.Unlock()
	p.resize(h, -min(max(amount(), 0), h.size))
	if p.exceeding == h && (h.size == 0 || p.shares.Fits(h.size)) {
		p.exceeding = nil
		p.shares.total += h.size
	}
	p.grant()
}

func (p *Pool) resize(h *Hold, by int64) {
	if h.size == 0 {
		h.since = time.Now()
	}
	h.size += by
	p.shares.Add(h.key, by)
	if p.exceeding == h {
		p.shares.total -= by // it counts against its tenant, but uses up no one's room
	}
}

func byAge(a, b *waiter) int { return cmp.Compare(a.hold.order, b.hold.order) }

func (p *Pool) dequeue(w *waiter) (found bool) {
	key := w.hold.key
	i := slices.Index(p.waiting[key], w)
	if i < 0 {
		return false
	}
	p.waiting[key] = slices.Delete(p.waiting[key], i, i+1)
	if len(p.waiting[key]) == 0 {
		delete(p.waiting, key)
	}
	return true
}

// grant serves waiters for as long as one can be served.
func (p *Pool) grant() {
	for w := p.next(); w != nil; w = p.next() {
		p.dequeue(w)
		if !w.hold.closed {
			p.resize(w.hold, w.n)
		}
		close(w.granted)
	}
}

// next returns a waiter to serve now, or nil. Only the first in line may take from
// the shared part, or small needs would keep a large one waiting for ever.
func (p *Pool) next() *waiter {
	var first, firstLight *waiter
	for key, queue := range p.waiting {
		if p.before(queue[0], first) {
			first = queue[0]
		}
		if p.shares.FitsReserve(key, queue[0].n) && p.before(queue[0], firstLight) {
			firstLight = queue[0]
		}
	}
	switch {
	case first == nil || p.shares.Fits(first.n):
		return first
	case firstLight != nil:
		return firstLight
	case first.hold.closed || first.hold == p.exceeding:
		return first
	case p.mayExceed && p.exceeding == nil:
		p.exceeding = first.hold
		p.shares.total -= first.hold.size
		return first
	}
	return nil
}

func (p *Pool) before(a, b *waiter) bool {
	return b == nil || cmp.Or(p.shares.Compare(a.hold.key, b.hold.key), byAge(a, b)) < 0
}
