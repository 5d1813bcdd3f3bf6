package workflows_test

import (
	"log/slog"
	"testing"
	"time"

	"go.temporal.io/sdk/activity"
	"go.temporal.io/sdk/log"
	"go.temporal.io/sdk/testsuite"
	"go.temporal.io/sdk/worker"
)

// environment runs one workflow on a clock that skips ahead whenever it waits.
type environment struct {
	*testsuite.TestWorkflowEnvironment
	began time.Time
}

func newEnvironment() environment {
	var suite testsuite.WorkflowTestSuite
	suite.SetLogger(log.NewStructuredLogger(slog.New(slog.DiscardHandler)))
	env := suite.NewTestWorkflowEnvironment()
	env.SetTestTimeout(time.Minute)
	env.SetWorkerOptions(worker.Options{DeadlockDetectionTimeout: time.Minute})
	return environment{env, env.Now()}
}

// activity puts run in the place of the activity with this name, which is a stored format.
func (e environment) activity(name string, run any) {
	e.RegisterActivityWithOptions(run, activity.RegisterOptions{Name: name})
}

func (e environment) elapsed() time.Duration { return e.Now().Sub(e.began) }

func equal[T comparable](t *testing.T, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s: got %+v, want %+v", what, got, want)
	}
}
