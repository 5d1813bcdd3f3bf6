// Package node assembles one Drover process, a server or a worker or both, on a
// Postgres and a Temporal that are already running.
package node

import (
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"net/netip"
	"os"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"go.temporal.io/sdk/client"
	temporallog "go.temporal.io/sdk/log"

	"github.com/drover/drover/activities"
	"github.com/drover/drover/internal/browser"
	"github.com/drover/drover/internal/convert/pdf"
	"github.com/drover/drover/internal/fair"
	"github.com/drover/drover/internal/fetch"
	"github.com/drover/drover/internal/fetch/pace"
	"github.com/drover/drover/internal/local/access"
	"github.com/drover/drover/internal/node/config"
	"github.com/drover/drover/internal/node/metrics"
	"github.com/drover/drover/internal/node/secret"
	"github.com/drover/drover/internal/reconcile"
	"github.com/drover/drover/internal/search"
	"github.com/drover/drover/internal/search/websearch"
	"github.com/drover/drover/internal/server"
	"github.com/drover/drover/internal/service"
	"github.com/drover/drover/internal/store"
	"github.com/drover/drover/internal/visit"
	"github.com/drover/drover/internal/webhook"
	"github.com/drover/drover/worker"
)

const workerPatience = 20 * time.Second

// Config says what a node is, and what it stands on.
type Config struct {
	// Settings have their SecretKey and OperatorToken filled in.
	Settings    config.Settings
	Version     string
	DatabaseURL string
	// Disk is the embedded Postgres's, and otherwise nil.
	Disk     store.Disk
	Temporal access.Access
	// Serve makes it the server, whose fetch policy the workers must share. Work makes it a worker.
	Serve, Work bool
	// Listener, if set, gets the server's routes, or a worker's probes.
	Listener net.Listener
	// OwnPorts are those of the embedded services, which crawls must not reach.
	OwnPorts []uint16
	CacheDir string
	// Cores is how many pages are converted at once. The default is GOMAXPROCS.
	Cores int
	Log   *slog.Logger
}

// Node is a running process.
type Node struct {
	Config
	Service *service.Service

	id         string
	interfaces []netip.Addr
	store      *store.Store
	guard      *fetch.Guard
	temporal   client.Client
	metrics    *metrics.Metrics
	secrets    *secret.Box
	visitor    *visit.Visitor
	index      *search.Index
	reconciler *reconcile.Reconciler
	webhooks   *activities.Webhooks
	activities *activities.Activities
	// accepting is set while the worker takes new lanes.
	accepting atomic.Bool
	// renders is whether it had a browser when it last looked.
	renders  atomic.Bool
	sweepNow chan struct{}
	// guardMu keeps an older policy from replacing a newer one.
	guardMu sync.Mutex
	// undo has what Stop does, in the order of starting.
	undo []func()
}

// Start returns once the node is ready. ctx bounds only the start.
func Start(ctx context.Context, cfg Config) (_ *Node, err error) {
	host, _ := os.Hostname() // it only labels the worker
	n := &Node{Config: cfg, id: host + "-" + strings.ToLower(rand.Text()[:6]), sweepNow: make(chan struct{}, 1), interfaces: interfaceAddresses(), metrics: metrics.New()}
	defer func() {
		if err != nil {
			n.Stop()
		}
	}()
	for _, step := range []func(context.Context) error{n.connect, n.assemble, n.agreeOnPolicy, n.run} {
		if err := step(ctx); err != nil {
			return nil, err
		}
	}
	return n, nil
}

// Stop hands the node's work back, and ends it.
func (n *Node) Stop() {
	for _, undo := range slices.Backward(n.undo) {
		undo()
	}
	n.undo = nil
}

func (n *Node) onStop(undo func()) { n.undo = append(n.undo, undo) }

func (n *Node) connect(ctx context.Context) (err error) {
	err = n.patiently(ctx, store.IsUnavailable, func() error {
		_, err := store.Migrate(ctx, n.DatabaseURL)
		return err
	})
	if err != nil {
		return err
	}
	n.store, err = store.Open(ctx, n.DatabaseURL, n.Log)
	if err != nil {
		return err
	}
	n.onStop(n.store.Close)
	options, err := n.Temporal.ClientOptions()
	if err != nil {
		return err
	}
	options.Identity, options.Logger = n.id, temporallog.NewStructuredLogger(slog.New(warningsOnly{n.Log.Handler()}))
	err = n.patiently(ctx, reconcile.IsUnavailable, func() (err error) {
		n.temporal, err = client.DialContext(ctx, options)
		return err
	})
	if err == nil {
		n.onStop(n.temporal.Close)
		n.reconciler = &reconcile.Reconciler{Temporal: n.temporal, Store: n.store, Log: n.Log}
		err = n.reconciler.Ping(ctx)
	}
	if err != nil {
		return fmt.Errorf("connecting to Temporal at %s: %w; check DROVER_TEMPORAL_ADDRESS, its namespace and its credentials", n.Temporal.Address, err)
	}
	return nil
}

// patiently lets a worker start a little before what it needs. A server does not
// wait, as someone may be waiting to hear what is wrong.
func (n *Node) patiently(ctx context.Context, passing func(error) bool, connect func() error) error {
	for deadline := time.Now().Add(workerPatience); ; time.Sleep(time.Second / 2) {
		if err := connect(); err == nil || n.Serve || !passing(err) || ctx.Err() != nil || time.Now().After(deadline) {
			return err
		}
	}
}

// warningsOnly drops the SDK's notes on each worker and activity.
type warningsOnly struct{ slog.Handler }

func (h warningsOnly) Enabled(ctx context.Context, level slog.Level) bool {
	return level >= slog.LevelWarn && h.Handler.Enabled(ctx, level)
}

func (h warningsOnly) WithAttrs(attrs []slog.Attr) slog.Handler {
	return warningsOnly{h.Handler.WithAttrs(attrs)}
}

func (n *Node) newVisitor() (*visit.Visitor, error) {
	s := n.Settings
	n.guard = fetch.NewGuard(fetch.Policy{})
	fetcher, err := fetch.NewClient(fetch.Config{UserAgent: s.UserAgent(n.Version), Guard: n.guard, ProxyURL: s.ProxyURL, ProxyCAFile: s.ProxyCAFile})
	if err != nil {
		return nil, err
	}
	n.onStop(fetcher.Close)
	renderer, err := browser.New(browser.Config{Path: s.Browser, Tabs: s.BrowserTabs, NoSandbox: s.BrowserNoSandbox,
		Service: s.Renderer, ServiceURL: s.RendererURL, ServiceKey: s.RendererKey, Client: fetcher, Log: n.Log})
	if err != nil {
		return nil, err
	}
	n.onStop(renderer.Close)
	pdfs := pdf.NewReader(n.CacheDir, s.MemoryPlan().Document)
	n.onStop(pdfs.Close)
	return visit.New(visit.Config{
		Store: n.store, Client: fetcher, Pacer: pace.New(n.store, n.id, s.WorkerFetches, n.Log), Renderer: renderer, PDFs: pdfs,
		Metrics: n.metrics, Log: n.Log, Memory: fair.NewBudget(s.MemoryPlan().Budget), Cores: fair.NewSlots(cmp.Or(n.Cores, runtime.GOMAXPROCS(0))),
		HostConcurrency: s.HostConcurrency, HostInterval: s.HostInterval, MaxResponseBytes: int64(s.MaxResponseBytes),
	}), nil
}

func (n *Node) assemble(context.Context) error {
	s := n.Settings
	visitor, err := n.newVisitor()
	if err != nil {
		return err
	}
	box, err := secret.NewBox(s.SecretKey)
	if err != nil {
		return err
	}
	var searcher *websearch.Client
	if s.SearchProvider != "" {
		searcher, err = websearch.New(websearch.Config{Provider: s.SearchProvider, URL: s.SearchURL, Key: s.SearchKey}, fetch.ServiceClient())
		if err != nil {
			return err
		}
	}
	n.visitor = visitor
	n.secrets = box
	n.index = search.New(n.store, n.Log)
	n.Service = service.New(service.Config{
		Settings: s, Version: n.Version, Store: n.store, Control: n.reconciler, Visitor: visitor, Index: n.index,
		Secrets: box, Metrics: n.metrics, Log: n.Log, WebSearch: searcher, Launch: n.reconciler.Launch, RefreshGuard: n.refreshGuard, Sweep: n.promptSweep,
		Memory: visitor.Memory, Cores: visitor.Cores, IsWorker: n.Work,
	})
	n.webhooks = &activities.Webhooks{Log: n.Log,
		Outbox: &webhook.Outbox{Store: n.store, Secrets: box, Client: visitor.Client, Memory: visitor.Memory}}
	lanesPerHost := 1
	if s.HostInterval == 0 {
		lanesPerHost = s.HostConcurrency
	}
	n.activities = activities.New(activities.Config{Store: n.store, Visitor: visitor, Secrets: box, Metrics: n.metrics, Log: n.Log,
		LanesPerHost: lanesPerHost, RefreshGuard: n.refreshGuard})
	n.addGauges(n.metrics)
	return nil
}

func (n *Node) run(ctx context.Context) error {
	n.lookForBrowser()
	if err := n.beat(ctx); err != nil {
		return err
	}
	if err := n.refreshGuard(ctx); err != nil {
		return err
	}
	n.startUpkeep()
	if n.Work {
		if err := n.work(ctx); err != nil {
			return err
		}
	}
	if n.Listener != nil {
		n.listen()
	}
	return nil
}

func (n *Node) work(ctx context.Context) error {
	w := worker.New(n.temporal, n.id, n.activities, n.webhooks)
	n.onStop(func() {
		// First, so that the lanes it hands back are granted to others.
		n.accepting.Store(false)
		n.briefly(n.beat)
		w.Stop()
	})
	if err := w.Start(); err != nil {
		return fmt.Errorf("the worker cannot start: %w", err)
	}
	n.accepting.Store(true)
	return n.beat(ctx)
}

func (n *Node) listen() {
	handler := http.Handler(server.Probes(n.Service))
	if n.Serve {
		handler = server.Handler(n.Service, n.Log)
	}
	calls, endCalls := context.WithCancel(context.Background())
	listening := &http.Server{Handler: handler, ReadHeaderTimeout: 10 * time.Second, IdleTimeout: 2 * time.Minute,
		BaseContext: func(net.Listener) context.Context { return calls }, ErrorLog: slog.NewLogLogger(n.Log.Handler(), slog.LevelWarn)}
	go listening.Serve(n.Listener) //nolint:errcheck // it ends only through Shutdown, since it retries failed accepts
	n.onStop(func() {
		// Short calls finish; those that wait on a crawl are then told to try again.
		defer time.AfterFunc(300*time.Millisecond, endCalls).Stop()
		n.briefly(listening.Shutdown)
		endCalls()
	})
}

// briefly runs a step of the shutdown, which goes on whatever comes of it.
func (n *Node) briefly(step func(context.Context) error) {
	ctx, cancel := context.WithTimeout(context.Background(), time.Second)
	defer cancel()
	if err := step(ctx); err != nil {
		n.Log.Debug("a step of the shutdown failed", "error", err)
	}
}
