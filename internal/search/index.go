// Package search keeps a full-text index of stored pages in Postgres, and finds
// the passages that answer a query.
package search

import (
	"cmp"
	"context"
	"log/slog"
	"time"

	"github.com/drover/drover/internal/store"
)

const (
	pollInterval = 250 * time.Millisecond
	errorPause   = 2 * time.Second
	// roundLength is how long small crawls are served before the list is read again.
	roundLength = 500 * time.Millisecond
)

// Index searches stored pages, and in a worker indexes them.
type Index struct {
	store *store.SearchIndex
	blobs *store.Blobs
	log   *slog.Logger
}

// New returns an Index, which is safe for concurrent use.
func New(tables *store.SearchIndex, blobs *store.Blobs, log *slog.Logger) *Index {
	return &Index{store: tables, blobs: blobs, log: log}
}

// Run indexes stored pages and frees the index of deleted ones, until ctx ends.
// It gives way while pagesCommitted, this worker's running total, rises fast.
func (x *Index) Run(ctx context.Context, pagesCommitted func() int64) {
	w := &indexer{Index: x, throttle: throttle{pagesCommitted: pagesCommitted}}
	for ctx.Err() == nil {
		pause := pollInterval
		switch worked, err := w.round(ctx); {
		case err != nil && ctx.Err() == nil:
			x.log.Warn("search indexing failed, and will be tried again", "error", err)
			pause = errorPause
		case worked:
			continue
		default:
			w.splitter = splitter{} // an idle worker keeps no caches
		}
		select {
		case <-ctx.Done():
		case <-time.After(pause):
		}
	}
}

type indexer struct {
	*Index
	throttle throttle
	splitter splitter
	tenants  roundRobin
}

// round gives each tenant an equal part of its time, and then serves deleted
// crawls. A failure stops no other's turn.
func (w *indexer) round(ctx context.Context) (worked bool, failure error) {
	if _, ok := w.throttle.allow(time.Now(), 0); !ok {
		return false, nil
	}
	backlogs, err := w.store.Backlogs(ctx)
	if err != nil {
		return false, err
	}
	attempt := func(backlogPages int64, work func(store.BatchSize) (bool, error)) {
		start := time.Now()
		if size, ok := w.throttle.allow(start, backlogPages); ok {
			did, err := work(size)
			w.throttle.spend(time.Since(start))
			worked = worked || did && err == nil
			failure = cmp.Or(failure, err)
		}
	}
	tenants := w.tenants.order(backlogs)
	for _, own := range tenants {
		var deadline time.Time
		for i, backlog := range own {
			attempt(backlog.Rows, func(size store.BatchSize) (bool, error) {
				w.tenants.served(backlog.Tenant)
				return w.store.Index(ctx, backlog, size, w.splitter.split)
			})
			if i == 0 {
				deadline = time.Now().Add(roundLength / time.Duration(len(tenants)))
			} else if time.Now().After(deadline) {
				break
			}
		}
	}
	attempt(smallBacklog+1, func(store.BatchSize) (bool, error) { return w.store.Sweep(ctx) })
	return worked, failure
}
