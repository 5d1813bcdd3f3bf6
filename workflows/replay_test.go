package workflows_test

import (
	"path/filepath"
	"testing"

	"go.temporal.io/sdk/worker"

	"github.com/drover/drover/workflows"
)

// A failure here means that running workflows would not survive an upgrade. Put
// the change behind workflow.GetVersion; a released history is never recorded anew.
func TestRecordedHistoriesReplay(t *testing.T) {
	files, _ := filepath.Glob("testdata/*/*.json") // the pattern is valid
	if len(files) == 0 {
		t.Fatal("no history is recorded")
	}
	for _, file := range files {
		replayer := worker.NewWorkflowReplayer()
		replayer.RegisterWorkflow(workflows.Crawl)
		replayer.RegisterWorkflow(workflows.Refresh)
		replayer.RegisterWorkflow(workflows.Webhook)
		if err := replayer.ReplayWorkflowHistoryFromJSONFile(nil, file); err != nil {
			t.Errorf("%s: %v", file, err)
		}
	}
}
