package reconcile

import (
	"context"
	"log/slog"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/jackc/pgx/v5"
	"go.temporal.io/api/enums/v1"
	"go.temporal.io/api/serviceerror"
	"go.temporal.io/api/workflowservice/v1"
	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/log"

	"github.com/drover/drover/api"
	"github.com/drover/drover/internal/crawl"
	"github.com/drover/drover/internal/crawl/weburl"
	"github.com/drover/drover/internal/frontier"
	"github.com/drover/drover/internal/store"
	"github.com/drover/drover/internal/testing/pgtest"
	"github.com/drover/drover/internal/testing/temporaltest"
)

func TestMain(m *testing.M) { pgtest.Main(m) }

// must is for calls whose failure is not what a test is about.
func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// fixture is a reconciler with a database of its own. No worker polls its
// Temporal, so workflows stay as they were started, and nothing is fetched.
type fixture struct {
	*testing.T
	reconciler *Reconciler
	temporal   *flakyTemporal
	sql        *pgx.Conn
	log        strings.Builder
}

// onOneTemporal runs tests that share a server, which is slow to start.
func onOneTemporal(t *testing.T, tests map[string]func(*fixture)) {
	t.Parallel()
	options := must(temporaltest.Start(t).ClientOptions())
	options.Logger = log.NewStructuredLogger(slog.New(slog.DiscardHandler))
	temporal := must(client.Dial(options))
	t.Cleanup(temporal.Close)
	for name, test := range tests {
		t.Run(name, func(t *testing.T) {
			url := pgtest.URL(t)
			must(store.Migrate(t.Context(), url))
			db := must(store.Open(t.Context(), url, slog.New(slog.DiscardHandler)))
			t.Cleanup(db.Close)
			f := &fixture{T: t, temporal: &flakyTemporal{Client: temporal}, sql: must(pgx.Connect(t.Context(), url))}
			defer f.sql.Close(t.Context())
			f.reconciler = &Reconciler{Temporal: f.temporal, Frontier: frontier.New(db), CrawlStore: db.Crawls, WebhookStore: db.Webhooks, Processes: db.Processes,
				Log: slog.New(slog.NewTextHandler(&f.log, nil))}
			test(f)
		})
	}
}

func (f *fixture) check(err error) {
	f.Helper()
	if err != nil {
		f.Fatal(err)
	}
}

func equal[T comparable](t testing.TB, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s: got %+v, want %+v", what, got, want)
	}
}

func (f *fixture) exec(sql string) { must(f.sql.Exec(f.Context(), sql)) }

func (f *fixture) submit(webhook bool) *store.Crawl {
	return must(f.reconciler.Frontier.Create(f.Context(), frontier.Submission{
		Tenant: store.Operator, Seeds: []weburl.URL{must(weburl.Parse("https://site.example/"))}, OptionsDigest: []byte{1},
		Spec: crawl.Spec{Seeds: 1, Bounds: crawl.DefaultBounds(), Rules: api.Rules{Mode: api.ScopeHost, Sitemap: api.SitemapSkip}, Webhook: webhook}}))
}

func (f *fixture) launched() *store.Crawl {
	c := f.submit(false)
	f.reconciler.Launch(f.Context(), c)
	return c
}

func (f *fixture) reload(c *store.Crawl) *store.Crawl {
	return must(f.reconciler.CrawlStore.Get(f.Context(), store.AnyTenant, c.PublicID))
}

// round reconciles everything now, however recent the last round was.
func (f *fixture) round() (crawls, webhooks error) {
	f.exec(`UPDATE clock SET patrolled_at = now() - interval '1 hour'; UPDATE webhook_runs SET check_at = now()`)
	return f.reconciler.Crawls(f.Context()), f.reconciler.Webhooks(f.Context())
}

func (f *fixture) soundRound() {
	f.Helper()
	crawls, webhooks := f.round()
	f.check(crawls)
	f.check(webhooks)
}

// execution identifies the running workflow with this id, or is "".
func (f *fixture) execution(id string) string {
	described, err := f.temporal.Client.DescribeWorkflowExecution(f.Context(), id, "")
	if !isNotFound(err) {
		f.check(err)
	}
	info := described.GetWorkflowExecutionInfo()
	if info.GetStatus() != enums.WORKFLOW_EXECUTION_STATUS_RUNNING {
		return ""
	}
	return info.GetExecution().GetRunId()
}

func (f *fixture) wakes(c *store.Crawl) (n int) {
	events := f.temporal.GetWorkflowHistory(f.Context(), crawlWorkflowID(c), "", false, enums.HISTORY_EVENT_FILTER_TYPE_ALL_EVENT)
	for events.HasNext() {
		if must(events.Next()).GetEventType() == enums.EVENT_TYPE_WORKFLOW_EXECUTION_SIGNALED {
			n++
		}
	}
	return n
}

// flakyTemporal fails a number of calls as an absent Temporal does, without the SDK's seconds of retries.
type flakyTemporal struct {
	client.Client
	failures atomic.Int64
}

var errAway = serviceerror.NewUnavailable("away")

func (c *flakyTemporal) away() bool { return c.failures.Add(-1) >= 0 }

func (c *flakyTemporal) ExecuteWorkflow(ctx context.Context, options client.StartWorkflowOptions, workflow any, args ...any) (client.WorkflowRun, error) {
	if c.away() {
		return nil, errAway
	}
	return c.Client.ExecuteWorkflow(ctx, options, workflow, args...)
}

func (c *flakyTemporal) DescribeWorkflowExecution(ctx context.Context, id, run string) (*workflowservice.DescribeWorkflowExecutionResponse, error) {
	if c.away() {
		return nil, errAway
	}
	return c.Client.DescribeWorkflowExecution(ctx, id, run)
}

func (c *flakyTemporal) ScheduleClient() client.ScheduleClient {
	if c.away() {
		return absentSchedules{}
	}
	return c.Client.ScheduleClient()
}

type (
	absentSchedules struct{ client.ScheduleClient }
	absentSchedule  struct{ client.ScheduleHandle }
)

func (absentSchedules) GetHandle(context.Context, string) client.ScheduleHandle {
	return absentSchedule{}
}

func (absentSchedules) Create(context.Context, client.ScheduleOptions) (client.ScheduleHandle, error) {
	return nil, errAway
}

func (absentSchedule) Describe(context.Context) (*client.ScheduleDescription, error) {
	return nil, errAway
}
func (absentSchedule) Delete(context.Context) error { return errAway }
