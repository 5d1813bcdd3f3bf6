package crawl

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/drover/drover/api"
	"github.com/drover/drover/internal/crawl/weburl"
)

func TestWhichBoundIsReached(t *testing.T) {
	bounds := api.Bounds{MaxPages: 10, MaxBytes: 100, MaxSeconds: 60, MaxDepth: new(2)}
	for _, c := range []struct {
		name     string
		progress Progress
		elapsed  float64
		want     api.StopCause
	}{
		{"just within each", Progress{Stored: 8, Failed: 1, Remaining: 1, Bytes: 99, Level: 2}, 59.9, ""},
		{"failed pages count", Progress{Stored: 8, Failed: 2, Remaining: 1}, 0, api.StopMaxPages},
		{"no page is waiting", Progress{Stored: 10, Listings: 1}, 0, ""},
		{"bytes", Progress{Bytes: 100}, 0, api.StopMaxBytes},
		{"the tenant's storage", Progress{Full: true}, 0, api.StopMaxBytes},
		{"time", Progress{}, 60, api.StopMaxSeconds},
		{"depth", Progress{Level: 3}, 0, api.StopMaxDepth},
		{"pages come first", Progress{Stored: 10, Remaining: 1, Bytes: 100, Level: 3}, 60, api.StopMaxPages},
	} {
		if got := c.progress.Reached(bounds, c.elapsed); got != c.want {
			t.Errorf("%s: got %q, want %q", c.name, got, c.want)
		}
	}
	if got := (Progress{Level: 1000}).Reached(DefaultBounds(), 0); got != "" {
		t.Errorf("the default bounds stop a deep crawl: %q", got)
	}
}

func TestACrawlIsPendingUntilAllIsFetchedAndDecided(t *testing.T) {
	for _, p := range []Progress{
		{}, {ScopeSettled: true, Remaining: 1}, {ScopeSettled: true, Listings: 1}, {ScopeSettled: true, RescopeAfter: new(int64(0))},
	} {
		if !p.Pending() {
			t.Errorf("%+v is not pending", p)
		}
	}
	if (Progress{ScopeSettled: true, Stored: 1}).Pending() {
		t.Error("a finished crawl is pending")
	}
}

func TestProblemsAreSortedAndLeaveOutWhatWasAskedFor(t *testing.T) {
	sitemap, err := weburl.Parse("https://site.test/map.xml?key=hush")
	if err != nil {
		t.Fatal(err)
	}
	p := Progress{
		SkippedBy:     map[api.Reason]int64{api.ReasonTrap: 2, api.ReasonTooLong: 3, api.ReasonScope: 40},
		ProblemCounts: map[api.Code]int64{api.CodeSitemapFailed: 1, api.CodeTimeout: 0, "UNKNOWN": 4},
		SitemapError:  SitemapError(sitemap, "it is\ncut"),
	}
	want := []api.Problem{
		{Code: api.CodeSitemapFailed, Count: 1, Message: problemMessages[api.CodeSitemapFailed] + " One of them: https://site.test/map.xml: it is cut"},
		{Code: api.CodeTrapSkipped, Count: 2, Message: problemMessages[api.CodeTrapSkipped]},
		{Code: "UNKNOWN", Count: 4, Message: "Pages failed."},
		{Code: api.CodeURLTooLong, Count: 3, Message: problemMessages[api.CodeURLTooLong]},
	}
	if got := p.Problems(); !slices.Equal(got, want) || p.Skipped() != 45 {
		t.Errorf("got %+v, and %d skipped", got, p.Skipped())
	}
	if got := (Progress{}).Problems(); got != nil {
		t.Errorf("a new crawl has the problems %+v", got)
	}
}

func TestWhichWaitIsAStall(t *testing.T) {
	for _, c := range []struct {
		code   api.WaitCode
		waited time.Duration
		want   bool
	}{
		{api.WaitHostPaused, time.Hour, false}, {api.WaitHostDown, time.Hour, false},
		{api.WaitWorker, 0, true}, {api.WaitDisk, 0, true},
		{api.WaitPace, 10 * time.Minute, false}, {api.WaitResponse, time.Minute, false}, {api.WaitBrowser, 11 * time.Minute, true},
		{"", 20 * time.Second, false}, {"", 21 * time.Second, true},
	} {
		if got := IsStall(c.code, c.waited); got != c.want {
			t.Errorf("%q for %v: got %v", c.code, c.waited, got)
		}
	}
}

func TestAWaitTellsWhyAndUntilWhenInUTC(t *testing.T) {
	wait := Wait{Host: "site.test", Until: time.Date(2024, 6, 20, 13, 0, 0, 0, time.FixedZone("", 3600))}
	if got := wait.String(); got != "host site.test, which asked for a pause, until 2024-06-20T12:00:00Z" {
		t.Errorf("paused: %s", got)
	}
	wait.Down = true
	if got := wait.String(); !strings.Contains(got, "which is down") {
		t.Errorf("down: %s", got)
	}
}
