// Package reconcile keeps Temporal in step with Postgres: it starts a workflow for
// each run, and puts right any crawl that has lost its own.
package reconcile

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"regexp"
	"time"

	"go.temporal.io/api/enums/v1"
	"go.temporal.io/api/serviceerror"
	"go.temporal.io/sdk/client"

	"github.com/drover/drover/activities"
	"github.com/drover/drover/internal/crawl/weburl"
	"github.com/drover/drover/internal/store"
	"github.com/drover/drover/workflows"
)

const (
	// callLimit bounds a call to Temporal. What it cuts short, the patrol finishes.
	callLimit = 3 * time.Second
	// taskLimit is how long a workflow task waits for a worker that died holding it.
	taskLimit = 5 * time.Second
)

// Reconciler drives Temporal for a store's crawls.
type Reconciler struct {
	Temporal client.Client
	Store    *store.Store
	Log      *slog.Logger
}

// notHostname is what must not reach an id or the UI's Markdown from a URL's host.
var notHostname = regexp.MustCompile(`[^a-z0-9.:-]`)

func siteOf(c *store.Crawl) string {
	u, _ := weburl.Parse(c.URL) // it was parsed at submission
	site := notHostname.ReplaceAllString(u.Hostname(), "-")
	return site[:min(len(site), 100)]
}

func kindOf(c *store.Crawl) string {
	switch {
	case c.PreviousID.Valid:
		return "refresh"
	case c.Spec.Scrape:
		return "scrape"
	}
	return "crawl"
}

// WorkflowID names the workflow of c's current run.
func WorkflowID(c *store.Crawl) string {
	id := fmt.Sprintf("%s_%s_%s_%s", kindOf(c), siteOf(c), c.Tenant, c.PublicID)
	if c.Run > 1 {
		id += fmt.Sprintf("_run%d", c.Run)
	}
	return id
}

// Launch starts the workflow of c's current run, once however often it is
// called. If Temporal is away the crawl waits for the patrol, so nothing fails.
func (k *Reconciler) Launch(ctx context.Context, c *store.Crawl) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), callLimit)
	defer cancel()
	_, err := k.Temporal.ExecuteWorkflow(ctx, client.StartWorkflowOptions{
		ID:                       WorkflowID(c),
		TaskQueue:                workflows.Queue,
		WorkflowTaskTimeout:      taskLimit,
		WorkflowIDConflictPolicy: enums.WORKFLOW_ID_CONFLICT_POLICY_USE_EXISTING,
		WorkflowIDReusePolicy:    enums.WORKFLOW_ID_REUSE_POLICY_ALLOW_DUPLICATE, // a restored database uses its run numbers again
		EnableEagerStart:         true,
		StaticSummary:            fmt.Sprintf("A %s of `%s` for tenant `%s`", kindOf(c), siteOf(c), c.Tenant),
	}, workflows.Crawl, activities.Run{CrawlID: c.PublicID, Number: c.Run})
	if err == nil {
		c.Launched, err = true, k.Store.Launched(ctx, c)
	}
	if err != nil {
		k.Log.Warn("a crawl's workflow has not started yet", "crawl", c.PublicID, "error", err)
	}
}

// Wake makes c's workflow plan again, as after a stop or a lost lane.
func (k *Reconciler) Wake(ctx context.Context, c *store.Crawl) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), callLimit)
	defer cancel()
	if err := k.Temporal.SignalWorkflow(ctx, WorkflowID(c), "", workflows.WakeSignal, nil); err != nil && !isNotFound(err) {
		k.Log.Warn("a crawl's workflow was not woken", "crawl", c.PublicID, "error", err)
	}
}

// Ping checks that Temporal answers, and admits us to the namespace.
func (k *Reconciler) Ping(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, callLimit)
	defer cancel()
	if _, err := k.Temporal.DescribeWorkflowExecution(ctx, "ping", ""); !isNotFound(err) {
		return err
	}
	return nil
}

// IsUnavailable reports whether Temporal could not be reached.
func IsUnavailable(err error) bool {
	_, is := errors.AsType[*serviceerror.Unavailable](err)
	return is
}

func isNotFound(err error) bool {
	_, is := errors.AsType[*serviceerror.NotFound](err)
	return is
}

// Reconcile makes one round: it starts workflows that were never started, wakes
// those whose lanes are lost, and stops crawls whose workflow is gone.
func (k *Reconciler) Reconcile(ctx context.Context) error {
	if err := k.Store.EndFrozen(ctx); err != nil {
		return err
	}
	round, err := k.Store.NextRound(ctx)
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, 2*callLimit)
	defer cancel()
	for _, c := range round.Stalled {
		if ctx.Err() != nil {
			return ctx.Err()
		}
		if c.Launched {
			k.Wake(ctx, c)
		} else {
			k.Launch(ctx, c)
		}
	}
	for _, c := range round.Due {
		if err := k.check(ctx, c); err != nil {
			return err
		}
	}
	return nil
}

func (k *Reconciler) check(ctx context.Context, c *store.Crawl) error {
	if !c.Launched {
		k.Launch(ctx, c)
		return ctx.Err()
	}
	described, err := k.Temporal.DescribeWorkflowExecution(ctx, WorkflowID(c), "")
	if err != nil && !isNotFound(err) {
		return err
	}
	switch described.GetWorkflowExecutionInfo().GetStatus() {
	case enums.WORKFLOW_EXECUTION_STATUS_RUNNING, enums.WORKFLOW_EXECUTION_STATUS_CONTINUED_AS_NEW:
		return nil
	}
	// Terminated, or lost with Temporal's data. If it simply finished, this does nothing.
	return k.Store.StopAndWait(ctx, c.PublicID, c.Run)
}
