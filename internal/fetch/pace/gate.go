package pace

import (
	"cmp"
	"slices"
	"time"

	"github.com/drover/drover/internal/fair"
)

// gate is one worker's view of one host. The Pacer's lock guards it.
type gate struct {
	host   string
	queues map[fair.Key][]*Permit
	// served is when each job last started a request, and under a key with no job, each tenant.
	served map[fair.Key]time.Time
	active int
	// starved is set while the request of starvedKey waits for the worker's capacity.
	starved    bool
	starvedKey fair.Key
	timer      *time.Timer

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
	return &gate{host: host, queues: map[fair.Key][]*Permit{}, served: map[fair.Key]time.Time{}}
}

func (g *gate) busy() bool { return g.active > 0 || len(g.queues) > 0 }

func (g *gate) nextStart() time.Time {
	if g.gap == 0 {
		return g.pausedUntil
	}
	return latest(latest(g.lastStart, g.othersEnd).Add(g.gap), g.pausedUntil)
}

func (g *gate) enqueue(t *Permit) { g.queues[t.request.Key] = append(g.queues[t.request.Key], t) }

// remove takes t out of line, and reports whether it was in it.
func (g *gate) remove(t *Permit) bool {
	party := t.request.Key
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

// next returns the first request of the tenant, and then the job, that was served longest ago.
func (g *gate) next() (best *Permit) {
	for _, queue := range g.queues {
		if best == nil || g.compare(queue[0], best) < 0 {
			best = queue[0]
		}
	}
	return best
}

func (g *gate) compare(a, b *Permit) int {
	return cmp.Or(
		g.served[a.tenantKey()].Compare(g.served[b.tenantKey()]),
		g.served[a.request.Key].Compare(g.served[b.request.Key]),
		a.arrived.Compare(b.arrived))
}

func (t *Permit) tenantKey() fair.Key { return fair.Key{Tenant: t.request.Key.Tenant} }

// refuse answers every waiting request with err.
func (g *gate) refuse(err error) {
	for t := g.next(); t != nil; t = g.next() {
		g.remove(t)
		t.answer <- err
	}
}

func (g *gate) start(t *Permit, now time.Time) {
	g.remove(t)
	g.active++
	g.lastStart, t.started = now, now
	g.served[t.request.Key], g.served[t.tenantKey()] = now, now
	t.answer <- nil
}
