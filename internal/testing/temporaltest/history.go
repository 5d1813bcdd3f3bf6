package temporaltest

import (
	"bytes"
	"os"
	"path/filepath"
	"testing"

	"go.temporal.io/api/enums/v1"
	"go.temporal.io/api/history/v1"
	"go.temporal.io/api/temporalproto"
	"go.temporal.io/sdk/client"
)

// recordInto names a folder for CheckHistory's files. Those in workflows/testdata were made so.
const recordInto = "DROVER_TEST_RECORD"

// CheckHistory waits for a workflow to close, and fails if its history holds any of private.
func CheckHistory(t testing.TB, temporal client.Client, workflowID, name string, private ...string) {
	t.Helper()
	var all history.History
	for rest := temporal.GetWorkflowHistory(t.Context(), workflowID, "", true, enums.HISTORY_EVENT_FILTER_TYPE_ALL_EVENT); rest.HasNext(); {
		event, err := rest.Next()
		if err != nil {
			t.Fatal(err)
		}
		all.Events = append(all.Events, event)
	}
	raw, err := all.Marshal()
	if err != nil {
		t.Fatal(err)
	}
	for _, text := range private {
		if bytes.Contains(raw, []byte(text)) {
			t.Errorf("the history of %s holds %q", name, text)
		}
	}
	if folder := os.Getenv(recordInto); folder != "" {
		text, err := temporalproto.CustomJSONMarshalOptions{}.Marshal(&all)
		if err == nil {
			err = os.WriteFile(filepath.Join(folder, name+".json"), text, 0o644)
		}
		if err != nil {
			t.Fatal(err)
		}
	}
}
