package activities

import (
	"context"
	"errors"
	"log/slog"

	"github.com/google/uuid"

	"github.com/drover/drover/internal/store"
)

// What Temporal's history is told of a failure. The cause itself can quote a URL.
var (
	errDatabaseAway = errors.New("the database is unavailable")
	errSeeLog       = errors.New("failed; the worker's log has the cause")
)

// failureLog keeps the causes of failed activities on the worker.
type failureLog struct{ log *slog.Logger }

// report logs an error, and returns one that is fit for Temporal's history.
func (f *failureLog) report(crawlID uuid.UUID, err error) error {
	if err == nil || errors.Is(err, context.Canceled) {
		return err
	}
	f.log.Warn("an activity failed", "crawl", crawlID, "error", err)
	if store.IsUnavailable(err) {
		return errDatabaseAway
	}
	return errSeeLog
}
