package activities

import (
	"context"
	"maps"
	"slices"
	"sync/atomic"
	"time"

	"github.com/drover/drover/internal/store"
)

// RenewLeases renews the leases of the process, and of the lanes now running in it.
func (a *Activities) RenewLeases(ctx context.Context, process store.Process) error {
	a.mu.Lock()
	leases := maps.Clone(a.lanes)
	a.mu.Unlock()
	began := time.Now()
	renewed, err := a.config.Processes.Beat(ctx, process, slices.Collect(maps.Keys(leases)))
	if err != nil {
		return err
	}
	for _, id := range renewed {
		leases[id].renewed(began)
	}
	return nil
}

// leaseClock says whether a lane's lease can still be relied on. A lane that
// wakes from a freeze must not request what another has fetched meanwhile.
type leaseClock struct{ at atomic.Pointer[time.Time] }

func (c *leaseClock) renewed(at time.Time) { c.at.Store(&at) }

func (c *leaseClock) lapsed() bool {
	at := c.at.Load()
	return at == nil || time.Since(*at) > store.LeaseSpan-store.BeatInterval
}

// hold has a lane's lease renewed until it is released.
func (a *Activities) hold(lane int64, clock *leaseClock) (release func()) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.lanes[lane] = clock
	a.config.Metrics.Lanes.Inc()
	return func() {
		a.mu.Lock()
		defer a.mu.Unlock()
		delete(a.lanes, lane)
		a.config.Metrics.Lanes.Dec()
	}
}
