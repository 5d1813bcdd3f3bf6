package activities

import (
	"context"
	"errors"
	"log/slog"
	"sync"
	"time"

	"github.com/google/uuid"
	"github.com/hashicorp/golang-lru/v2/simplelru"

	"github.com/drover/drover/internal/store"
)

// What Temporal's history is told of a failure. The cause itself can quote a URL.
var (
	errDatabaseAway = errors.New("the database is unavailable")
	errSeeLog       = errors.New("failed; the worker's log has the cause")
)

const (
	// repeatWarningAfter spaces the warnings of one failure. Plan is retried every
	// few seconds, for each crawl, for as long as it fails.
	repeatWarningAfter = time.Minute
	rememberedFailures = 1024
)

// failureLog keeps the causes of failed activities on the worker.
type failureLog struct {
	log *slog.Logger

	mu       sync.Mutex
	warnedAt *simplelru.LRU[failure, time.Time]
}

// failure tells a repeat from news. The zero value is an outage, which is the same for all crawls.
type failure struct {
	crawlID uuid.UUID
	cause   string
}

func newFailureLog(log *slog.Logger) *failureLog {
	warnedAt, _ := simplelru.NewLRU[failure, time.Time](rememberedFailures, nil) // fails only for a size below 1
	return &failureLog{log: log, warnedAt: warnedAt}
}

// report logs an error, and returns one that is fit for Temporal's history.
func (f *failureLog) report(crawlID uuid.UUID, err error) error {
	if err == nil || errors.Is(err, context.Canceled) {
		return err
	}
	if store.IsUnavailable(err) {
		if f.due(failure{}) {
			f.log.Warn("crawls wait for the database", "error", err)
		}
		return errDatabaseAway
	}
	if f.due(failure{crawlID: crawlID, cause: err.Error()}) {
		f.log.Warn("an activity failed", "crawl", crawlID, "error", err)
	}
	return errSeeLog
}

// due reports whether to warn of a failure now, and if so notes that it was done.
func (f *failureLog) due(key failure) bool {
	f.mu.Lock()
	defer f.mu.Unlock()
	last, warned := f.warnedAt.Get(key)
	if warned && time.Since(last) < repeatWarningAfter {
		return false
	}
	f.warnedAt.Add(key, time.Now())
	return true
}
