// Package activities holds what the workflows call. Inputs and results are ids
// and counts: no URL, page or secret enters Temporal's history.
package activities

import (
	"context"
	"errors"
	"log/slog"
	"maps"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/google/uuid"
	lru "github.com/hashicorp/golang-lru/v2"

	"github.com/drover/drover/internal/node/metrics"
	"github.com/drover/drover/internal/node/secret"
	"github.com/drover/drover/internal/store"
	"github.com/drover/drover/internal/visit"
)

// jobCacheSize is how many runs a worker remembers between their lanes.
const jobCacheSize = 2048

// Run names one start or resume of a crawl.
type Run struct {
	CrawlID uuid.UUID `json:"crawlId"`
	Number  int       `json:"run"`
}

// Config is what the activities work with.
type Config struct {
	Store   *store.Store
	Visitor *visit.Visitor
	Secrets *secret.Box
	Metrics *metrics.Metrics
	Log     *slog.Logger
	// LanesPerHost is how many workers one host can keep busy.
	LanesPerHost int
	// RefreshGuard reloads what the operator has opened.
	RefreshGuard func(context.Context) error
}

// Activities are those of one worker.
type Activities struct {
	config Config
	jobs   *lru.Cache[Run, *visit.Job]
	pages  atomic.Int64
	// claims counts the URLs that all lanes hold.
	claims atomic.Int64

	mu    sync.Mutex
	lanes map[int64]*leaseClock
}

// New returns a worker's activities.
func New(config Config) *Activities {
	jobs, _ := lru.New[Run, *visit.Job](jobCacheSize) // fails only for a size below 1
	return &Activities{config: config, jobs: jobs, lanes: map[int64]*leaseClock{}}
}

// Beat renews the leases of the process, and of the lanes now running in it.
func (a *Activities) Beat(ctx context.Context, process store.Process) error {
	a.mu.Lock()
	leases := maps.Clone(a.lanes)
	a.mu.Unlock()
	began := time.Now()
	renewed, err := a.config.Store.Beat(ctx, process, slices.Collect(maps.Keys(leases)))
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

// Pages counts the pages that this worker has committed.
func (a *Activities) Pages() int64 { return a.pages.Load() }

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

// Stop ends a run, and leaves its crawl ready to resume.
func (a *Activities) Stop(ctx context.Context, run Run) error {
	return a.private(run.CrawlID, a.config.Store.StopAndWait(ctx, run.CrawlID, run.Number))
}

// Refresh creates the next crawl of a scheduled series, unless the last one is
// still running. The patrol then starts its workflow.
func (a *Activities) Refresh(ctx context.Context, crawlID uuid.UUID) error {
	scheduled, err := a.config.Store.Crawl(ctx, store.AnyTenant, crawlID)
	if errors.Is(err, store.ErrNotFound) {
		return nil
	} else if err != nil {
		return a.private(crawlID, err)
	}
	latest, err := a.config.Store.Latest(ctx, scheduled.SeriesID)
	if err == nil {
		_, err = a.config.Store.Refresh(ctx, latest.PublicID, latest.Spec.Bounds)
	}
	if errors.Is(err, store.ErrRunning) {
		return nil
	}
	return a.private(crawlID, err)
}

// private logs an error, and returns one that is fit for Temporal's history: a
// database error can quote a URL.
func (a *Activities) private(crawlID uuid.UUID, err error) error {
	if err == nil || errors.Is(err, context.Canceled) {
		return err
	}
	a.config.Log.Warn("an activity failed", "crawl", crawlID, "error", err)
	if store.IsUnavailable(err) {
		return errors.New("the database is unavailable")
	}
	return errors.New("failed; the worker's log has the cause")
}
