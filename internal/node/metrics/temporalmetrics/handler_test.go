package temporalmetrics

import (
	"net/http"
	"net/http/httptest"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/drover/drover/internal/node/metrics"
)

func scrape(t *testing.T, m *metrics.Metrics) string {
	t.Helper()
	answer := httptest.NewRecorder()
	m.Handler().ServeHTTP(answer, httptest.NewRequest(http.MethodGet, "/metrics", nil))
	if answer.Code != http.StatusOK {
		t.Fatalf("the scrape failed: %s", answer.Body)
	}
	return answer.Body.String()
}

func TestSeriesAreNamedAndLabelled(t *testing.T) {
	m := metrics.New()
	m.Gauge("drover_example", "One of Drover's own.", func() float64 { return 7 })
	root := New(m.Registerer(), "shared").WithTags(map[string]string{"namespace": "private", "workflow_type": "none"})
	crawl := root.WithTags(map[string]string{"workflow_type": "Crawl", "task_queue": "shared"})
	root.Counter("temporal_request").Inc(1)
	crawl.Counter("temporal_request").Inc(2)
	crawl.Counter("temporal_request").Inc(3)
	crawl.WithTags(map[string]string{"task_queue": "none"}).Counter("temporal_local_activity_total").Inc(1)
	root.WithTags(map[string]string{"task_queue": "shared-private-machine"}).Gauge("temporal_num_pollers").Update(4)
	root.Timer("temporal_request_latency").Record(1500 * time.Millisecond)

	text := scrape(t, m)
	for _, line := range []string{
		`drover_example 7`,
		`temporal_request_total 1`,
		`temporal_request_total{task_queue="shared",workflow_type="Crawl"} 5`,
		`temporal_local_activity_total{workflow_type="Crawl"} 1`,
		`temporal_num_pollers{task_queue="own"} 4`,
		`temporal_request_latency_seconds_sum 1.5`,
	} {
		if !strings.Contains(text, "\n"+line+"\n") {
			t.Errorf("no line %s", line)
		}
	}
	if strings.Contains(text, "private") {
		t.Errorf("a label holds the namespace or the machine's name:\n%s", text)
	}
}

func TestSeriesAreBounded(t *testing.T) {
	m := metrics.New()
	root := New(m.Registerer(), "shared")
	for i := range 2 * maxSeries {
		root.WithTags(map[string]string{"workflow_type": strconv.Itoa(i)}).Counter("temporal_request").Inc(1)
	}
	root.WithTags(map[string]string{"workflow_type": "0"}).Counter("temporal_request").Inc(1)

	text := scrape(t, m)
	if got := strings.Count(text, "\ntemporal_request_total{"); got != maxSeries {
		t.Errorf("%d series, want %d", got, maxSeries)
	}
	if !strings.Contains(text, `temporal_request_total{workflow_type="0"} 2`) {
		t.Error("a series from before the limit has stopped counting")
	}
}
