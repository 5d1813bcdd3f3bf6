package search

import (
	"slices"
	"time"

	"github.com/drover/drover/internal/store"
)

const (
	// A worker is busy if it committed more than busyRate pages a second over any
	// part of the last busyWindow, and more than a polite crawl's burst.
	busyRate   = 100
	busyBurst  = 30
	busyWindow = 1500 * time.Millisecond

	// While it is, indexing gets one part in busyShare of the time. That is wall
	// time, so it covers the work of Postgres too.
	busyShare = 100
	// A crawl with at most smallBacklog pages to index may run up to maxDebt past
	// its share, but only once busyGrace has passed: a fast crawl also starts small.
	smallBacklog = 100
	maxDebt      = 500 * time.Millisecond
	busyGrace    = time.Second
)

var (
	fullBatch = store.BatchSize{Rows: 256, Length: 1 << 19, Memory: 12 << 20}
	busyBatch = store.BatchSize{Rows: 16, Length: 1 << 15, Memory: 2 << 20}
)

// throttle makes indexing yield to crawling.
type throttle struct {
	pagesCommitted func() int64
	samples        []sample
	// busySince is zero while the worker is not busy.
	busySince time.Time
	// repaidAt is when the time spent so far will have been earned.
	repaidAt time.Time
}

type sample struct {
	at    time.Time
	pages int64
}

// allow returns how much may be done now for a crawl with backlogPages still to index.
func (t *throttle) allow(now time.Time, backlogPages int64) (store.BatchSize, bool) {
	if !t.busy(now) {
		t.busySince = time.Time{}
		t.repaidAt = now
		return fullBatch, true
	}
	if t.busySince.IsZero() {
		t.busySince = now
	}
	if t.repaidAt.Before(now) {
		t.repaidAt = now
	}
	debt := t.repaidAt.Sub(now) / busyShare
	return busyBatch, now.Sub(t.busySince) >= busyGrace && (debt == 0 || backlogPages <= smallBacklog && debt < maxDebt)
}

// spend records the time that allowed work took.
func (t *throttle) spend(took time.Duration) {
	if !t.busySince.IsZero() {
		t.repaidAt = t.repaidAt.Add(took * busyShare)
	}
}

func (t *throttle) busy(now time.Time) bool {
	pages := t.pagesCommitted()
	// The latest sample stays however old it is, since a batch can outlast the window.
	for len(t.samples) > 1 && now.Sub(t.samples[0].at) > busyWindow {
		t.samples = t.samples[1:]
	}
	busy := slices.ContainsFunc(t.samples, func(s sample) bool {
		return float64(pages-s.pages) > max(busyBurst, busyRate*now.Sub(s.at).Seconds())
	})
	if n := len(t.samples); n == 0 || now.Sub(t.samples[n-1].at) >= pollInterval/2 {
		t.samples = append(t.samples, sample{now, pages})
	}
	return busy
}
