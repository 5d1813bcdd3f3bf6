package activities

import (
	"testing"

	"github.com/google/uuid"

	"github.com/drover/drover/internal/testing/testsite"
)

func TestAMissingCrawlFailsNoActivity(t *testing.T) {
	f := newFixture(t, 1, testsite.Routes{})
	f.run = Run{CrawlID: uuid.New(), Number: 1}
	equal(t, "the plan ends", f.plan().Ended, true)
	equal(t, "a lane", must(f.Fetch(t.Context(), LaneGrant{Run: f.run})), LaneTotals{})
	check(t, f.Stop(t.Context(), f.run))
	check(t, f.Refresh(t.Context(), f.run.CrawlID))
}

func TestAScheduledRefreshWaitsForTheLastCrawlOfItsSeries(t *testing.T) {
	f := newFixture(t, 1, testsite.Routes{"/": testsite.Page("Home")})
	f.submit(nil, "/")
	check(t, f.Refresh(t.Context(), f.run.CrawlID))
	equal(t, "crawls while the first runs", f.count("crawls"), 1)
	f.startLane().wait()
	for range 2 {
		check(t, f.Refresh(t.Context(), f.run.CrawlID))
		equal(t, "crawls after it", f.count("crawls"), 2)
	}
}
