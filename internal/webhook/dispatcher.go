// Package webhook delivers a crawl's events: at least once, in order, and apart
// from the crawl itself, which never waits for a receiver.
package webhook

import (
	"context"
	"fmt"
	"log/slog"
	"time"

	"go.temporal.io/api/enums/v1"
	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/worker"

	"github.com/drover/drover/activities"
	"github.com/drover/drover/internal/fair"
	"github.com/drover/drover/internal/fetch"
	"github.com/drover/drover/internal/node/secret"
	"github.com/drover/drover/internal/store"
	"github.com/drover/drover/workflows"
)

const (
	// callLimit bounds the calls to Temporal. What it cuts short, the next patrol finishes.
	callLimit = 3 * time.Second
	// taskLimit is how long a workflow task waits for a worker that died holding it.
	taskLimit = 5 * time.Second
)

// Config is what a Dispatcher works with.
type Config struct {
	Store    *store.Store
	Temporal client.Client
	Secrets  *secret.Box
	Client   *fetch.Client
	Log      *slog.Logger
	// Memory is the process's budget.
	Memory *fair.Pool
}

// Dispatcher keeps a workflow running for each crawl that has events to send.
type Dispatcher struct{ config Config }

// New returns a Dispatcher.
func New(config Config) *Dispatcher { return &Dispatcher{config} }

// Register adds the workflow and its activities to a worker of workflows.Queue.
func (d *Dispatcher) Register(registry worker.Registry) {
	registry.RegisterWorkflow(workflows.Webhook)
	registry.RegisterActivity(&activities.Webhooks{Outbox: outbox(d.config), Log: d.config.Log})
}

// Launch starts the delivery of c's events. If that fails, the patrol does it.
func (d *Dispatcher) Launch(ctx context.Context, c *store.Crawl) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), callLimit)
	defer cancel()
	if err := d.start(ctx, c); err != nil {
		d.config.Log.Warn("a webhook's workflow has not started yet", "crawl", c.PublicID, "error", err)
	}
}

// Reconcile starts each delivery that is owed and has no workflow. With nothing
// owed it costs one index lookup.
func (d *Dispatcher) Reconcile(ctx context.Context) error {
	due, err := d.config.Store.DueWebhooks(ctx)
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, callLimit)
	defer cancel()
	for _, c := range due {
		if err := d.start(ctx, c); err != nil {
			return err
		}
	}
	return nil
}

// WorkflowID names the workflow that delivers c's events. There is one for all
// its runs, which keeps their events in order.
func WorkflowID(c *store.Crawl) string { return fmt.Sprintf("webhook_%s_%s", c.Tenant, c.PublicID) }

func (d *Dispatcher) start(ctx context.Context, c *store.Crawl) error {
	_, err := d.config.Temporal.ExecuteWorkflow(ctx, client.StartWorkflowOptions{
		ID:                       WorkflowID(c),
		TaskQueue:                workflows.Queue,
		WorkflowTaskTimeout:      taskLimit,
		WorkflowIDConflictPolicy: enums.WORKFLOW_ID_CONFLICT_POLICY_USE_EXISTING,
		WorkflowIDReusePolicy:    enums.WORKFLOW_ID_REUSE_POLICY_ALLOW_DUPLICATE,
		StaticSummary:            fmt.Sprintf("The webhook of a crawl for tenant `%s`", c.Tenant),
	}, workflows.Webhook, c.PublicID)
	return err
}
