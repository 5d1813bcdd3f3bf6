package node

import (
	"context"
	"time"

	"github.com/drover/drover/internal/frontier"
	"github.com/drover/drover/internal/node/metrics"
	"github.com/drover/drover/internal/store"
)

// gaugeLimit is how long a scrape of the metrics waits for the database.
const gaugeLimit = 2 * time.Second

// addGauges reports on the whole installation, or -1 while the database is away.
func (n *Node) addGauges(m *metrics.Metrics) {
	gauge := func(name, help string, read func(context.Context) (int64, error)) {
		m.Gauge(name, help, func() float64 {
			ctx, cancel := context.WithTimeout(context.Background(), gaugeLimit)
			defer cancel()
			value, err := read(ctx)
			if err != nil {
				return -1
			}
			return float64(value)
		})
	}
	health := func(value func(store.Health) int64) func(context.Context) (int64, error) {
		return func(ctx context.Context) (int64, error) {
			h, err := n.store.Monitor.Health(ctx)
			return value(h), err
		}
	}
	waiters := func(counts func(frontier.Waiter) bool) func(context.Context) (int64, error) {
		return func(ctx context.Context) (count int64, _ error) {
			all, err := n.frontier.Waiters(ctx)
			for _, w := range all {
				if counts(w) {
					count++
				}
			}
			return count, err
		}
	}
	gauge("drover_workers", "Live workers in the installation.", health(func(h store.Health) int64 { return h.Workers }))
	gauge("drover_running_crawls", "Running crawls in the installation.", health(func(h store.Health) int64 { return h.Running }))
	gauge("drover_database_bytes", "Size of the database.", health(func(h store.Health) int64 { return h.DatabaseBytes }))
	gauge("drover_waiting_crawls", "Running crawls that are not advancing, for any reason.", waiters(func(frontier.Waiter) bool { return true }))
	gauge("drover_stalled_crawls", "Running crawls that are not advancing, for a reason other than their sites.", waiters(frontier.Waiter.IsStalled))
	m.Gauge("drover_reserved_bytes", "Memory that bodies, conversions and reads hold in this process.", func() float64 { return float64(n.visitor.Memory.Used()) })
}
