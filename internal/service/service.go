// Package service implements each of Drover's operations, once, for every interface.
package service

import (
	"context"
	"crypto/subtle"
	"encoding/json"
	"errors"
	"log/slog"
	"runtime/debug"
	"sync"
	"time"

	"github.com/google/uuid"

	"github.com/drover/drover/api"
	"github.com/drover/drover/internal/crawl/oneline"
	"github.com/drover/drover/internal/fair"
	"github.com/drover/drover/internal/frontier"
	"github.com/drover/drover/internal/node/config"
	"github.com/drover/drover/internal/node/metrics"
	"github.com/drover/drover/internal/node/secret"
	"github.com/drover/drover/internal/reconcile"
	"github.com/drover/drover/internal/search"
	"github.com/drover/drover/internal/search/websearch"
	"github.com/drover/drover/internal/store"
	"github.com/drover/drover/internal/visit"
)

const (
	// callLimit keeps every call within the 45 s that clients are promised, and
	// waitLimit leaves time to answer after a wait.
	callLimit = 44500 * time.Millisecond
	waitLimit = 43 * time.Second
)

// ErrUnauthorized means a bearer token is missing, wrong or revoked.
var ErrUnauthorized = errors.New("a valid bearer token is required")

// Config is what the operations work with.
type Config struct {
	Settings config.Settings
	Version  string
	Store    *store.Store
	Frontier *frontier.Frontier
	Control  *reconcile.Reconciler
	Visitor  *visit.Visitor
	Index    *search.Index
	Secrets  *secret.Box
	Metrics  *metrics.Metrics
	Log      *slog.Logger
	// Memory and Cores are the process's, which crawls draw on too.
	Memory, Cores *fair.Pool
	// IsWorker is set if the process also runs crawls.
	IsWorker bool
	// WebSearch is nil without a provider.
	WebSearch *websearch.Client
	// Launch starts the workflows of a new run.
	Launch func(context.Context, *store.Crawl)
	// RefreshGuard reloads what the operator has opened, and Sweep prompts the freeing of space.
	RefreshGuard func(context.Context) error
	Sweep        func()
}

// Service holds the operations.
type Service struct {
	Config
	operations map[string]operation
	// allowances holds an *allowance for each tenant that has called.
	allowances sync.Map
}

type operation func(context.Context, Tenant, json.RawMessage) (json.RawMessage, error)

// New returns a Service.
func New(config Config) *Service {
	s := &Service{Config: config, operations: map[string]operation{}}
	offer(s, api.Start, Tenant.start)
	offer(s, api.GetStatus, Tenant.status)
	offer(s, api.Stop, Tenant.stop)
	offer(s, api.Resume, Tenant.resume)
	offer(s, api.Refresh, Tenant.refresh)
	offer(s, api.List, Tenant.list)
	offer(s, api.Delete, Tenant.delete)
	offer(s, api.Pages, Tenant.pages)
	offer(s, api.URLs, Tenant.urls)
	offer(s, api.Read, Tenant.read)
	offer(s, api.Search, Tenant.search)
	offer(s, api.Scrape, Tenant.scrape)
	offer(s, api.Discover, Tenant.discover)
	offer(s, api.Map, Tenant.siteMap)
	offer(s, api.WebSearch, Tenant.webSearch)
	offer(s, api.ProxyFetch, Tenant.proxyFetch)
	offer(s, api.ProxyCheck, Tenant.proxyCheck)
	offer(s, api.GetCapabilities, Tenant.capabilities)
	offer(s, api.WebhookSecret, Tenant.webhookSecret)
	offer(s, api.GetUsage, Tenant.usage)
	offer(s, api.Allow, operatorOnly(Tenant.allow))
	offer(s, api.CreateToken, operatorOnly(Tenant.createToken))
	offer(s, api.ListTokens, operatorOnly(Tenant.listTokens))
	offer(s, api.RevokeTokens, operatorOnly(Tenant.revokeTokens))
	offer(s, api.Diagnose, operatorOnly(Tenant.diagnose))
	return s
}

func offer[A, R any](s *Service, op api.Op[A, R], run func(Tenant, context.Context, A) (R, error)) {
	s.operations[string(op)] = func(ctx context.Context, t Tenant, raw json.RawMessage) (json.RawMessage, error) {
		args, err := op.Decode(raw)
		if err != nil {
			return nil, err
		}
		result, err := run(t, ctx, args)
		if err != nil {
			return nil, err
		}
		return api.Encode(result)
	}
}

func operatorOnly[A, R any](run func(Tenant, context.Context, A) (R, error)) func(Tenant, context.Context, A) (R, error) {
	return func(t Tenant, ctx context.Context, args A) (result R, _ error) {
		if !t.IsOperator() {
			return result, api.Errorf(api.CodeForbidden, "only the operator may do this; use the token in the server's DROVER_HOME")
		}
		return run(t, ctx, args)
	}
}

// Tenant is the service as one tenant sees it. It is an api.Caller.
type Tenant struct {
	*Service
	name string
	// memory is that of the request being served, if its owner gave one.
	memory *fair.Hold
}

// As returns the service for a tenant.
func (s *Service) As(tenant string) Tenant { return Tenant{Service: s, name: tenant} }

// IsOperatorToken reports whether token is the operator's.
func (s *Service) IsOperatorToken(token string) bool {
	return token != "" && subtle.ConstantTimeCompare([]byte(token), []byte(s.Settings.OperatorToken)) == 1
}

// Authenticate returns the tenant that a bearer token belongs to.
func (s *Service) Authenticate(ctx context.Context, token string) (Tenant, error) {
	if token == "" {
		return Tenant{}, ErrUnauthorized
	}
	if s.IsOperatorToken(token) {
		return s.As(store.Operator), nil
	}
	name, err := s.Store.Tenants.TenantOf(ctx, token)
	if errors.Is(err, store.ErrNotFound) {
		return Tenant{}, ErrUnauthorized
	} else if err != nil {
		return Tenant{}, s.explain(ctx, "authenticate", err)
	}
	return s.As(name), nil
}

// IsOperator reports whether this is the tenant of the local token.
func (t Tenant) IsOperator() bool { return t.name == store.Operator }

// Call runs an operation. Whatever goes wrong, a panic included, is a *api.Error.
func (t Tenant) Call(ctx context.Context, name string, args json.RawMessage) (result json.RawMessage, err error) {
	run, ok := t.operations[name]
	if !ok {
		return nil, api.Errorf(api.CodeNotFound, "this server (%s) has no operation %q; if Drover was upgraded, run `drover down`", t.Version, oneline.Shorten(name, 40))
	}
	ctx, cancel := context.WithTimeout(ctx, callLimit)
	defer cancel()
	defer func(began time.Time) {
		if cause := recover(); cause != nil {
			t.Log.Error("a call caused a panic", "operation", name, "panic", cause, "stack", string(debug.Stack()))
			err = errors.New("panic")
		}
		code := "OK"
		if err != nil {
			coded := t.explain(ctx, name, err)
			code, err = string(coded.Code), coded
		}
		t.Metrics.CallSeconds.WithLabelValues(name, code).Observe(time.Since(began).Seconds())
	}(time.Now())
	done, err := t.enter()
	if err != nil {
		return nil, err
	}
	defer done()
	if t.memory == nil {
		t.memory = t.NewMemory()
		defer t.memory.Close()
	}
	return run(ctx, t, args)
}

// explain gives an error one of the codes of a call, and keeps internals from the caller.
func (s *Service) explain(ctx context.Context, operation string, err error) *api.Error {
	if coded, ok := errors.AsType[*api.Error](err); ok {
		switch coded.Code {
		case api.CodeBlockedAddress, api.CodeRobotsDisallowed:
			return api.Errorf(api.CodeForbidden, "%v", coded)
		case api.CodeHTTPError, api.CodeTimeout, api.CodeNetwork, api.CodeTLS, api.CodeRedirectLoop, api.CodeUnreadable, api.CodeRobotsUnreachable:
			return api.Errorf(api.CodeUnavailable, "%v", coded)
		}
		return coded
	}
	switch {
	case errors.Is(err, store.ErrNotFound):
		return errNoCrawl
	case errors.Is(err, secret.ErrWrongKey):
		return api.Errorf(api.CodeConflict, "%v", err)
	case ctx.Err() != nil:
		return api.Errorf(api.CodeUnavailable, "the call ran out of time, or the server is shutting down; try again")
	}
	s.Log.Error("a call failed", "operation", operation, "error", err)
	switch {
	case store.IsFull(err):
		return api.Errorf(api.CodeUnavailable, "%s, and try again", diskFull)
	case store.IsUnavailable(err):
		return api.Errorf(api.CodeUnavailable, "the database is unavailable; try again shortly, and if it lasts, run `drover doctor`")
	}
	return api.Errorf(api.CodeInternal, "Drover failed; try again, and if it lasts, see the server's log")
}

const diskFull = "the database's disk is full; delete a crawl or free some space"

var errNoCrawl = api.Errorf(api.CodeNotFound, "no such crawl; crawl_list shows yours")

// find returns one of the tenant's own crawls.
func (t Tenant) find(ctx context.Context, id string) (*store.Crawl, error) {
	return t.await(ctx, t.name, id, 0)
}

// reach is whose crawls the tenant may list, stop and delete.
func (t Tenant) reach() string {
	if t.IsOperator() {
		return store.AnyTenant
	}
	return t.name
}

// await returns a crawl of owner's once it has ended, or after the given seconds.
func (t Tenant) await(ctx context.Context, owner, id string, seconds int) (*store.Crawl, error) {
	parsed, err := uuid.Parse(id)
	if err != nil {
		return nil, errNoCrawl
	}
	return t.Store.Crawls.AwaitEnd(ctx, owner, parsed, min(time.Duration(seconds)*time.Second, waitLimit))
}

func invalid(format string, args ...any) error {
	return api.Errorf(api.CodeInvalidArgument, format, args...)
}
