package node_test

import (
	"strings"
	"testing"

	"github.com/drover/drover/api"
	"github.com/drover/drover/internal/testing/drovertest"
	site "github.com/drover/drover/internal/testing/testsite"
)

func TestMetricsIncludeTemporalsAndNameNoOne(t *testing.T) {
	t.Parallel()
	server := drovertest.Start(t, nil)
	u := user{t, server, server}
	status := u.as(u.token(private)).crawl(api.StartArgs{URL: u.site(site.Routes{"/": site.Page("Home")}).URL})

	var metrics string
	u.until("the workflow to be counted", func() bool {
		_, metrics = u.request("GET", "/metrics", "Authorization", "Bearer "+server.Token)
		return strings.Contains(metrics, `temporal_workflow_completed_total{task_queue="drover",workflow_type="Crawl"} 1`)
	})
	u.contains("Drover's own", metrics, `drover_pages_total{status="stored"} 1`)
	u.contains("a lane's", metrics, `temporal_activity_schedule_to_start_latency_seconds_count{activity_type="Fetch",task_queue="own",workflow_type="Crawl"}`)
	for _, name := range []string{private, "127.0.0.1", status.CrawlID, server.Node.ID()} {
		if strings.Contains(metrics, name) {
			t.Errorf("the metrics hold %q", name)
		}
	}
}
