package webhook_test

import (
	"bytes"
	"flag"
	"net/http"
	"os"
	"testing"

	"go.temporal.io/api/enums/v1"
	"go.temporal.io/api/history/v1"
	"go.temporal.io/api/temporalproto"
	"go.temporal.io/sdk/worker"

	"github.com/drover/drover/internal/api"
	"github.com/drover/drover/internal/crawl"
	"github.com/drover/drover/internal/drovertest"
	"github.com/drover/drover/workflows"
)

const recordedHistory = "testdata/history.json"

var record = flag.Bool("record", false, "write "+recordedHistory+" anew")

// privateHistory takes the workflow down each of its paths: pages, a wait, a
// retry, and giving up.
func privateHistory(t *testing.T, server *drovertest.Server) {
	statuses := []int{http.StatusOK, http.StatusOK, http.StatusBadGateway, http.StatusBadGateway, http.StatusBadGateway, http.StatusOK, http.StatusGone}
	r := newReceiver(t, func(delivery) (status int) {
		status, statuses = statuses[0], statuses[1:]
		return status
	})
	status := call(t, server, api.Start, api.StartArgs{URL: chain(t, 2) + "/0",
		Webhook: &crawl.Webhook{URL: r.url, Headers: map[string]string{"X-Key": "secret-header"}}})
	eventually(t, "the last answer", func() bool { return len(r.all()) == 7 })
	temporal := temporalOf(t, server)
	var events history.History
	for rest := temporal.GetWorkflowHistory(t.Context(), workflowID(status), "", true, enums.HISTORY_EVENT_FILTER_TYPE_ALL_EVENT); rest.HasNext(); {
		event, err := rest.Next()
		if err != nil {
			t.Fatal(err)
		}
		events.Events = append(events.Events, event)
	}
	raw, err := events.Marshal()
	if err != nil {
		t.Fatal(err)
	}
	for _, private := range []string{"127.0.0.1", "secret-", "The text of page"} {
		if bytes.Contains(raw, []byte(private)) {
			t.Errorf("the history holds %q", private)
		}
	}
	if err := replayer().ReplayWorkflowHistory(nil, &events); err != nil {
		t.Error(err)
	}
	if *record {
		text, err := temporalproto.CustomJSONMarshalOptions{Indent: " "}.Marshal(&events)
		if err == nil {
			err = os.WriteFile(recordedHistory, text, 0o644)
		}
		if err != nil {
			t.Fatal(err)
		}
	}
}

func replayer() worker.WorkflowReplayer {
	r := worker.NewWorkflowReplayer()
	r.RegisterWorkflow(workflows.Webhook)
	return r
}

// A failure here means that deliveries in progress would not survive an upgrade.
func TestRecordedHistoryReplays(t *testing.T) {
	if err := replayer().ReplayWorkflowHistoryFromJSONFile(nil, recordedHistory); err != nil {
		t.Error(err)
	}
}
