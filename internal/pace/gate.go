package pace

import (
	"slices"
	"time"
)

// gate is one worker's view of one host. The Pacer's lock guards it.
type gate struct {
	host   string
	queues map[string][]*Permit
	// served is when each party last started a request.
	served  map[string]time.Time
	active  int
	starved bool
	timer   *time.Timer

	// concurrency and gap are those of the request at the head of the line.
	concurrency int
	gap         time.Duration
	lastStart   time.Time
	pausedUntil time.Time
	strain      strain

	// The lease from the ledger: slots until leaseUntil, and starts from a gap
	// after othersEnd until windowEnd.
	slots                int
	leaseUntil           time.Time
	othersEnd, windowEnd time.Time
	// syncAt is the next visit to the ledger, or zero for none. retryAt is the
	// soonest that asking again could help.
	syncAt, retryAt time.Time
}

func newGate(host string) *gate {
	return &gate{host: host, queues: map[string][]*Permit{}, served: map[string]time.Time{}}
}

func (g *gate) busy() bool { return g.active > 0 || len(g.queues) > 0 }

func (g *gate) nextStart() time.Time {
	if g.gap == 0 {
		return g.pausedUntil
	}
	return latest(latest(g.lastStart, g.othersEnd).Add(g.gap), g.pausedUntil)
}

func (g *gate) enqueue(t *Permit) { g.queues[t.request.Party] = append(g.queues[t.request.Party], t) }

// remove takes t out of line, and reports whether it was in it.
func (g *gate) remove(t *Permit) bool {
	party := t.request.Party
	queue := g.queues[party]
	switch i := slices.Index(queue, t); {
	case i < 0:
		return false
	case len(queue) == 1:
		delete(g.queues, party)
	case i == 0:
		g.queues[party] = queue[1:]
	default:
		g.queues[party] = slices.Delete(queue, i, i+1)
	}
	return true
}

// next returns the first request of the party that was served longest ago.
func (g *gate) next() (best *Permit) {
	var bestServed time.Time
	for party, queue := range g.queues {
		served := g.served[party]
		if best == nil || served.Before(bestServed) || served.Equal(bestServed) && queue[0].arrived.Before(best.arrived) {
			best, bestServed = queue[0], served
		}
	}
	return best
}

func (g *gate) start(t *Permit, now time.Time) {
	g.remove(t)
	g.active++
	g.lastStart, g.served[t.request.Party], t.started = now, now, now
	t.answer <- nil
}
