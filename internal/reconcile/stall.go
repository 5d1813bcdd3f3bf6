package reconcile

import (
	"context"
	"fmt"

	"github.com/drover/drover/api"
)

// StallReporter returns a step that logs each crawl when it stalls, not for as long as it does.
func (r *Reconciler) StallReporter() func(context.Context) error {
	reported := map[int64]api.WaitCode{}
	return func(ctx context.Context) error {
		waiters, err := r.Frontier.Waiters(ctx)
		if err != nil {
			return fmt.Errorf("find the crawls that wait: %w", err)
		}
		stalled := map[int64]api.WaitCode{}
		for _, w := range waiters {
			if !w.IsStalled() {
				continue
			}
			stalled[w.ID] = w.On
			if reported[w.ID] != w.On {
				r.Log.Warn("a crawl is running and not advancing", "crawl", w.PublicID, "tenant", w.Tenant, "waitingOn", w.On, "seconds", int(w.Idle().Seconds()))
			}
		}
		reported = stalled
		return nil
	}
}
