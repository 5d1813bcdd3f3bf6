package node_test

import (
	"net/http"
	"testing"
	"time"

	"go.temporal.io/sdk/client"

	"github.com/drover/drover/api"
	"github.com/drover/drover/internal/testing/temporaltest"
	site "github.com/drover/drover/internal/testing/testsite"
)

const private = "hushhush"

func (u user) startPrivately(s *site.Site) api.Status {
	return do(u, api.Start, api.StartArgs{URL: s.URL + "/" + private + "?key=" + private,
		ContentArgs: api.ContentArgs{Options: api.Options{Headers: map[string]string{"Key": private}}}})
}

// midway ends a crawl whose lane is waiting for a page.
func midway(name string, end func(user, api.Status)) func(user) {
	return func(u user) {
		s := u.site(site.Routes{"/slow": site.Slow(time.Hour, nil), "*": site.Page(private, "/slow")})
		status := u.startPrivately(s)
		u.until("the slow page", func() bool { return len(s.Hits("/slow")) > 0 })
		end(u, status)
		temporaltest.CheckHistory(u, u.temporal(), workflowID(status), name, private)
	}
}

// Each case takes a workflow down another path, and can record it for the replay test.
func TestHistoriesHoldNoURLOrSecret(t *testing.T) {
	together(t, nil, map[string]func(user){
		"paused": func(u user) {
			s := u.site(site.Routes{"/busy": site.Reply(http.StatusTooManyRequests, "", "Retry-After", "8"), "*": site.Page(private, "/busy")})
			status := u.startPrivately(s)
			u.until("the refusal", func() bool { return len(s.Hits("/busy")) > 0 })
			s.Set("/busy", site.Page("Free"))
			temporaltest.CheckHistory(u, u.temporal(), workflowID(status), "paused", private)
			equal(u, "counts", u.status(status.CrawlID).Counts, api.Counts{Stored: 2})
		},
		"stopped": midway("stopped", func(u user, s api.Status) { do(u, api.Stop, api.CrawlArgs{CrawlID: s.CrawlID}) }),
		"cancelled": midway("cancelled", func(u user, s api.Status) {
			equal(u, "error", u.temporal().CancelWorkflow(u.Context(), workflowID(s), ""), nil)
		}),
		"scheduled": func(u user) {
			id := u.wait(u.startPrivately(u.site(site.Routes{"*": site.Page(private)}))).CrawlID
			do(u, api.Refresh, api.RefreshArgs{CrawlID: id, Every: "2s"})
			defer do(u, api.Refresh, api.RefreshArgs{CrawlID: id, Every: "off"})
			var ran []client.ScheduleActionResult
			u.until("a scheduled refresh", func() bool {
				schedule, err := u.temporal().ScheduleClient().GetHandle(u.Context(), "every_127.0.0.1_local_"+id).Describe(u.Context())
				if err == nil {
					ran = schedule.Info.RecentActions
				}
				return len(ran) > 0
			})
			temporaltest.CheckHistory(u, u.temporal(), ran[0].StartWorkflowResult.WorkflowID, "scheduled", private)
		},
	})
}
