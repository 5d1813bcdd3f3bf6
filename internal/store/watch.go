package store

import (
	"context"
	"strconv"
	"sync"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"github.com/drover/drover/api"
	"github.com/drover/drover/internal/store/pg"
)

const (
	notifyChannel = "drover"
	policyTopic   = "policy"
)

// watchers fans Postgres notifications out within a process. They only cut
// latency: one can be lost, so every watcher also polls.
type watchers struct {
	mu      sync.Mutex
	byTopic map[string]map[chan struct{}]bool
}

func (w *watchers) watch(topic string) (<-chan struct{}, func()) {
	signal := make(chan struct{}, 1)
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.byTopic == nil {
		w.byTopic = map[string]map[chan struct{}]bool{}
	}
	if w.byTopic[topic] == nil {
		w.byTopic[topic] = map[chan struct{}]bool{}
	}
	w.byTopic[topic][signal] = true
	return signal, func() {
		w.mu.Lock()
		defer w.mu.Unlock()
		delete(w.byTopic[topic], signal)
		if len(w.byTopic[topic]) == 0 {
			delete(w.byTopic, topic)
		}
	}
}

func (w *watchers) notify(topic string) {
	w.mu.Lock()
	defer w.mu.Unlock()
	for signal := range w.byTopic[topic] {
		select {
		case signal <- struct{}{}:
		default:
		}
	}
}

func crawlTopic(id int64) string { return strconv.FormatInt(id, 10) }

// Watch signals when a crawl ends or is asked to stop, until cancelled.
func (s *Crawls) Watch(id int64) (changed <-chan struct{}, cancel func()) {
	return s.watchers.watch(crawlTopic(id))
}

// AwaitEnd returns a tenant's crawl as soon as it is not running, or after limit.
func (s *Crawls) AwaitEnd(ctx context.Context, tenant string, id uuid.UUID, limit time.Duration) (*Crawl, error) {
	deadline := time.Now().Add(limit)
	c, err := s.Get(ctx, tenant, id)
	if err != nil || c.State != api.StateRunning || limit <= 0 {
		return c, err
	}
	changed, cancel := s.Watch(c.ID)
	defer cancel()
	for {
		c, err = s.Get(ctx, tenant, id)
		if err != nil || c.State != api.StateRunning || time.Now().After(deadline) {
			return c, err
		}
		select {
		case <-changed:
		case <-time.After(min(time.Second, time.Until(deadline))):
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
}

// NotifyCrawl signals the watchers of a crawl in every process, when tx commits.
func NotifyCrawl(ctx context.Context, tx pgx.Tx, id int64) error {
	return notify(ctx, tx, crawlTopic(id))
}

func notify(ctx context.Context, q pg.Querier, topic string) error {
	return pg.Exec(ctx, q, "notify", `SELECT pg_notify($1, $2)`, notifyChannel, topic)
}

// Listen feeds the watchers until ctx ends.
func (s *Store) Listen(ctx context.Context) {
	for ctx.Err() == nil {
		err := s.listen(ctx)
		s.log.Debug("listening for changes ended", "error", err)
		sleep(ctx, time.Second)
	}
}

func (s *Store) listen(ctx context.Context) error {
	conn, err := connect(ctx, s.pools.Callers)
	if err != nil {
		return err
	}
	defer conn.Close(context.WithoutCancel(ctx))
	if err := pg.Exec(ctx, conn, "listen", "LISTEN "+notifyChannel); err != nil {
		return err
	}
	for {
		notification, err := conn.WaitForNotification(ctx)
		if err != nil {
			return err
		}
		s.watchers.notify(notification.Payload)
	}
}
