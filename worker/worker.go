// Package worker builds and runs a Temporal worker.
package worker

import (
	"sync"
	"time"

	"go.temporal.io/sdk/client"
	temporal "go.temporal.io/sdk/worker"

	"github.com/drover/drover/activities"
	"github.com/drover/drover/workflows"
)

const (
	// A lane that waits for its host is a few goroutines, so there can be many.
	// DROVER_WORKER_FETCHES bounds the real work.
	maxLanes = 4096
	// stopLimit is the time for lanes to commit what they have at shutdown.
	stopLimit = 5 * time.Second
	// Lanes are fenced and replaced by their leases in Postgres, so Temporal need
	// not hear from them often.
	heartbeatEvery = 10 * time.Second
	// stickyLimit is how long a workflow waits for the worker that last ran it.
	stickyLimit = 2 * time.Second
)

// Worker polls the shared queue for workflows, and its own for lanes.
type Worker struct{ shared, own temporal.Worker }

// New returns the worker with this id.
func New(c client.Client, id string, a *activities.Activities, webhooks *activities.Webhooks) *Worker {
	w := &Worker{
		shared: temporal.New(c, workflows.Queue, temporal.Options{
			Identity: id, WorkerStopTimeout: time.Second, StickyScheduleToStartTimeout: stickyLimit,
			// A busy machine is not a deadlocked workflow.
			DeadlockDetectionTimeout: 10 * time.Second,
		}),
		own: temporal.New(c, workflows.LaneQueue(id), temporal.Options{
			Identity: id, WorkerStopTimeout: stopLimit, DisableWorkflowWorker: true,
			MaxConcurrentActivityExecutionSize: maxLanes, MaxHeartbeatThrottleInterval: heartbeatEvery,
		}),
	}
	w.shared.RegisterWorkflow(workflows.Crawl)
	w.shared.RegisterWorkflow(workflows.Refresh)
	w.shared.RegisterWorkflow(workflows.Webhook)
	w.shared.RegisterActivity(a.Plan)
	w.shared.RegisterActivity(a.Stop)
	w.shared.RegisterActivity(a.Refresh)
	w.shared.RegisterActivity(webhooks)
	w.own.RegisterActivity(a.Fetch)
	return w
}

// Start begins polling.
func (w *Worker) Start() error {
	if err := w.own.Start(); err != nil {
		return err
	}
	return w.shared.Start()
}

// Stop ends polling, and waits for lanes to hand their work back.
func (w *Worker) Stop() {
	var stopped sync.WaitGroup
	stopped.Go(w.shared.Stop)
	stopped.Go(w.own.Stop)
	stopped.Wait()
}
