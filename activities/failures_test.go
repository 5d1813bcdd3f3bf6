package activities

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5/pgconn"
)

var errDiskFull = &pgconn.PgError{Code: "53100", Message: "no space for https://site.example/secret"}

func TestACauseGoesToTheLogAndNotToTheHistory(t *testing.T) {
	for _, test := range []struct {
		cause, want error
		logged      bool
	}{
		{nil, nil, false},
		{context.Canceled, context.Canceled, false},
		{fmt.Errorf("plan: %w", errDiskFull), errDatabaseAway, true},
		{errors.New("a bad https://site.example/secret"), errSeeLog, true},
	} {
		var log strings.Builder
		got := newFailureLog(slog.New(slog.NewTextHandler(&log, nil))).report(uuid.New(), test.cause)
		if !errors.Is(got, test.want) || strings.Contains(log.String(), "/secret") != test.logged {
			t.Errorf("%v: returned %v, and logged %q", test.cause, got, &log)
		}
	}
}

func TestALastingFailureIsLoggedOnceAMinute(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var log strings.Builder
		failures := newFailureLog(slog.New(slog.NewTextHandler(&log, nil)))
		crawls := []uuid.UUID{uuid.New(), uuid.New()}
		for range 60 { // three minutes of retries
			for _, id := range crawls {
				_ = failures.report(id, errDiskFull)
				_ = failures.report(id, errors.New("first fault"))
			}
			time.Sleep(3 * time.Second)
		}
		_ = failures.report(crawls[0], errors.New("second fault"))

		equal(t, "warnings of the outage, for all crawls", strings.Count(log.String(), "no space"), 3)
		equal(t, "warnings of a fault, for each crawl", strings.Count(log.String(), "first fault"), 6)
		equal(t, "warnings of a new fault", strings.Count(log.String(), "second fault"), 1)
	})
}
