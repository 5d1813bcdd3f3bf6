package service

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/drover/drover/api"
	"github.com/drover/drover/internal/frontier"
	"github.com/drover/drover/internal/store"
)

// Ready returns an error unless both Postgres and Temporal answer.
func (s *Service) Ready(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, 3*time.Second)
	defer cancel()
	if s.store.Monitor.Ping(ctx) != nil {
		return api.Errorf(api.CodeUnavailable, "Postgres does not answer")
	}
	if s.reconciler.Ping(ctx) != nil {
		return api.Errorf(api.CodeUnavailable, "Temporal does not answer")
	}
	return nil
}

const notDurable = "fsync or synchronous_commit is off, so a crash can lose pages; turn both on"

func passed(name, format string, args ...any) api.Check {
	return api.Check{Name: name, OK: true, Detail: fmt.Sprintf(format, args...)}
}

func failed(name, format string, args ...any) api.Check {
	return api.Check{Name: name, Detail: fmt.Sprintf(format, args...)}
}

func (t Tenant) diagnose(ctx context.Context, _ api.None) (api.Diagnosis, error) {
	health, err := t.svc.store.Monitor.Health(ctx)
	checks := checkHealth(health, err == nil && t.svc.store.Monitor.DiskFull(ctx), err)
	checks = append(checks, t.svc.checkTemporal(ctx))
	if waiters, err := t.svc.frontier.Waiters(ctx); err == nil { // else the check of Postgres has said why
		checks = append(checks, checkWaiters(waiters))
	}
	checks = append(checks, t.svc.checkBrowser(ctx))
	if t.svc.settings.ProxyURL != "" {
		checks = append(checks, t.checkProxy(ctx))
	}
	return api.Diagnosis{Checks: checks}, nil
}

// checkHealth judges Postgres and the workers, by their health or the error of asking for it.
func checkHealth(health store.Health, full bool, err error) []api.Check {
	switch {
	case err != nil:
		return []api.Check{failed("postgres", "%v; check DROVER_DATABASE_URL, the disk and the server's log", err)}
	case full:
		return []api.Check{failed("postgres", "%s, and crawls go on by themselves", diskFull)}
	case !health.Durable:
		return []api.Check{failed("postgres", notDurable)}
	case health.Workers == 0:
		return []api.Check{failed("workers", "none is running; start one with `drover worker`")}
	}
	return []api.Check{
		passed("postgres", "version %s, %s", health.Version, humanize.IBytes(uint64(health.DatabaseBytes))),
		passed("workers", "%d live, running %d lanes of %d crawls", health.Workers, health.Lanes, health.Running),
	}
}

func (s *Service) checkTemporal(ctx context.Context) api.Check {
	if err := s.reconciler.Ping(ctx); err != nil {
		return failed("temporal", "%v; check DROVER_TEMPORAL_ADDRESS, its namespace and its credentials", err)
	}
	return passed("temporal", "answers")
}

// checkBrowser always passes, since rendering is optional.
func (s *Service) checkBrowser(ctx context.Context) api.Check {
	if err := s.checkRendering(ctx); err != nil {
		return passed("browser", "jsRender is off: %s", s.explain(ctx, string(api.Diagnose), err).Message)
	}
	return passed("browser", "jsRender is available")
}

func (t Tenant) checkProxy(ctx context.Context) api.Check {
	report, err := t.proxyCheck(ctx, api.None{})
	if err != nil {
		return failed("proxy", "%v", err)
	}
	check := passed("proxy", "the check answered %d, from %s", report.StatusCode, report.ObservedIP)
	check.OK = report.ObservedIP != ""
	return check
}

// checkWaiters names the running crawls that are not advancing. It fails if no site explains one.
func checkWaiters(waiters []frontier.Waiter) api.Check {
	const named = 5
	if len(waiters) == 0 {
		return passed("crawls", "none is held up")
	}
	check := passed("crawls", "%d waiting", len(waiters))
	stalled := slices.DeleteFunc(slices.Clone(waiters), func(w frontier.Waiter) bool { return !w.IsStalled() })
	if len(stalled) > 0 {
		check = failed("crawls", "%d stalled", len(stalled))
		waiters = stalled
	}
	for _, w := range waiters[:min(len(waiters), named)] {
		check.Detail += fmt.Sprintf("; %s has waited %v on %s", w.PublicID, w.Idle().Round(time.Second), waitReason(w.Crawl, w.On))
	}
	return check
}
