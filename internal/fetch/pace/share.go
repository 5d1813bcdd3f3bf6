package pace

import (
	"slices"
	"time"
)

const (
	leaseSpan = 4 * time.Second
	// leaseMargin keeps a lease in the store a little longer than its holder uses it.
	leaseMargin = time.Second
	renewEvery  = time.Second
	// windowSpan outlasts renewEvery, so a worker alone on a host never runs out.
	windowSpan = 1500 * time.Millisecond
)

// hostState is a host's state in the store. Its times are the database's.
type hostState struct {
	Shares []share `json:"shares,omitempty"`
	// Reserved is the end of the last window of start times, which Owner holds.
	Reserved    time.Time     `json:"reserved,omitzero"`
	Owner       string        `json:"owner,omitempty"`
	PausedUntil time.Time     `json:"pausedUntil,omitzero"`
	Slowdown    time.Duration `json:"slowdown,omitempty"`
	SlowdownAt  time.Time     `json:"slowdownAt,omitzero"`
}

// share is one worker's connections to a host. With none, it is a place in line.
type share struct {
	Worker string `json:"worker"`
	Slots  int    `json:"slots"`
	// Since is when the worker began to hold, or to wait.
	Since   time.Time `json:"since"`
	Expires time.Time `json:"expires"`
}

// lease is a worker's side of the exchange: what it holds and knows going in,
// and what it may use coming out.
type lease struct {
	busy        bool
	concurrency int
	gap         time.Duration
	slots       int

	lastStart, othersEnd, windowEnd time.Time
	pausedUntil                     time.Time
	slowdown                        time.Duration
	slowdownAt                      time.Time
}

// shift moves the lease's times from one clock to another.
func (l *lease) shift(from, to time.Time) {
	for _, t := range []*time.Time{&l.lastStart, &l.othersEnd, &l.windowEnd, &l.pausedUntil, &l.slowdownAt} {
		if !t.IsZero() {
			*t = to.Add(t.Sub(from))
		}
	}
}

// renew merges what a worker knows into the host's state, and gives it its part.
func (h *hostState) renew(worker string, l *lease, now time.Time) {
	h.PausedUntil = latest(h.PausedUntil, l.pausedUntil)
	if l.slowdownAt.After(h.SlowdownAt) {
		h.Slowdown = l.slowdown
		h.SlowdownAt = l.slowdownAt
	}
	l.gap += h.Slowdown - l.slowdown
	l.pausedUntil = h.PausedUntil
	l.slowdown = h.Slowdown
	l.slowdownAt = h.SlowdownAt

	own := share{Worker: worker, Since: now}
	h.Shares = slices.DeleteFunc(h.Shares, func(s share) bool {
		if s.Worker == worker {
			own = s
		}
		return s.Worker == worker || s.Expires.Before(now)
	})
	if !l.busy {
		if h.Owner == worker {
			h.Reserved = l.othersEnd
			h.Owner = ""
		}
		h.Reserved = latest(h.Reserved, l.lastStart)
		return
	}
	h.allotSlots(own, l, now)
	h.reserve(worker, l, now)
}

// allotSlots gives the worker its fair part of the connections that others do not hold.
func (h *hostState) allotSlots(own share, l *lease, now time.Time) {
	free := l.concurrency
	later := 0
	yield := false
	for _, other := range h.Shares {
		free -= other.Slots
		if other.Worker > own.Worker {
			later++
		}
		if other.Slots > 0 {
			continue
		}
		// With more workers than connections, they take turns.
		if own.Slots == 0 && other.Since.Before(own.Since) {
			free--
		}
		hadTurn := own.Slots > 0 && now.Sub(own.Since) > windowSpan && l.lastStart.After(own.Since)
		yield = yield || hadTurn && len(h.Shares) >= l.concurrency
	}
	// The parts add up to the limit: what does not divide goes to the first by name.
	granted := max(0, min(free, max(1, (l.concurrency+later)/(len(h.Shares)+1))))
	if yield {
		granted = 0
	}
	// The worker goes on using what it held until it hears of this, so the
	// store frees that only at the next renewal.
	held := max(granted, l.slots)
	if (held == 0) != (own.Slots == 0) {
		own.Since = now
	}
	own.Slots = held
	own.Expires = now.Add(leaseSpan + leaseMargin)
	l.slots = granted
	h.Shares = append(h.Shares, own)
}

// reserve extends the worker's window of start times, or gives it the next one
// once its own is used up.
func (h *hostState) reserve(worker string, l *lease, now time.Time) {
	nextStart := func() time.Time { return latest(now, l.pausedUntil, latest(l.lastStart, l.othersEnd).Add(l.gap)) }
	if h.Owner != worker {
		if l.gap > 0 && !nextStart().After(l.windowEnd) {
			return
		}
		l.othersEnd = h.Reserved
		l.windowEnd = time.Time{}
	}
	// A start that waits on a long gap or a pause may never be made, and would hold others up.
	next := nextStart()
	if soon := min(l.gap, next.Sub(now)) <= MaxWait && l.pausedUntil.Sub(now) <= MaxWait; soon && l.gap > 0 && l.slots > 0 {
		l.windowEnd = latest(l.windowEnd, next.Add(windowSpan))
		h.Reserved = l.windowEnd
		h.Owner = worker
	}
}
