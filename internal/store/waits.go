package store

import (
	"context"
	"time"

	"github.com/drover/drover/api"

	"github.com/drover/drover/internal/crawl"
)

// stepAge is how long what a lane told of its URLs is believed. A live one tells every second.
const stepAge = 5 * time.Second

// Idle is how long a running crawl has gone without advancing.
func (c *Crawl) Idle() time.Duration {
	p := c.Progress
	return seconds(c.Clock - max(p.RunStart, p.LastPage, p.Advanced))
}

func seconds(n float64) time.Duration { return time.Duration(n * float64(time.Second)) }

// WaitingOn returns what keeps a crawl from advancing, or "" if nothing does.
func (s *Store) WaitingOn(ctx context.Context, c *Crawl, workers Workers) api.WaitCode {
	p := c.Progress
	switch {
	case c.State != api.StateRunning:
		return ""
	case workers.Live == 0 || c.Spec.Renders() && workers.Rendering == 0:
		return api.WaitWorker
	case !c.Launched:
		return api.WaitTemporal
	}
	hasLane := seconds(c.Clock-p.StepAt) < stepAge
	// A pause that is long over explains nothing.
	if p.Waiting != nil && (hasLane || c.Now.Sub(p.Waiting.Until) < stepAge) {
		if p.Waiting.Down {
			return api.WaitHostDown
		}
		return api.WaitHostPaused
	}
	switch {
	case c.Idle() < crawl.IdleAfter:
		return ""
	case s.DiskFull(ctx):
		return api.WaitDisk
	case hasLane && p.Step != "":
		return p.Step
	}
	return api.WaitLane
}

// Waiter is a running crawl that is not advancing.
type Waiter struct {
	*Crawl
	On api.WaitCode
}

// IsStalled reports whether the wait is a fault for the operator to look into.
func (w Waiter) IsStalled() bool { return crawl.IsStall(w.On, w.Idle()) }

// Waiters returns all the running crawls that are not advancing, oldest first.
func (s *Store) Waiters(ctx context.Context) (waiters []Waiter, _ error) {
	workers, err := s.Workers(ctx)
	if err != nil {
		return nil, err
	}
	running, err := selectCrawls(ctx, s.pool, `state = 'running' ORDER BY id`)
	for _, c := range running {
		if on := s.WaitingOn(ctx, c, workers); on != "" {
			waiters = append(waiters, Waiter{c, on})
		}
	}
	return waiters, err
}
