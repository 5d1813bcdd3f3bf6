package service

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/drover/drover/api"
	"github.com/drover/drover/internal/fetch"
	"github.com/drover/drover/internal/frontier"
	"github.com/drover/drover/internal/node/config"
	"github.com/drover/drover/internal/store"
)

// Capabilities returns what a server with these settings offers.
func Capabilities(s config.Settings, version string) api.Capabilities {
	return api.Capabilities{Version: version, MaxOutputChars: s.MaxOutputChars, WebSearch: s.SearchProvider != "", Proxy: s.ProxyURL != ""}
}

func (t Tenant) capabilities(context.Context, api.None) (api.Capabilities, error) {
	return Capabilities(t.Settings, t.Version), nil
}

func (t Tenant) webhookSecret(context.Context, api.None) (api.Secret, error) {
	return api.Secret{Secret: t.Secrets.WebhookSecret(t.name)}, nil
}

func (t Tenant) usage(ctx context.Context, _ api.None) (list api.UsageList, _ error) {
	usages, err := t.Store.Tenants.Usage(ctx, t.reach())
	for _, usage := range usages {
		list.Tenants = append(list.Tenants, api.Usage(usage))
	}
	return list, err
}

func (t Tenant) allow(ctx context.Context, args api.AllowArgs) (api.AllowedAddresses, error) {
	if args.Address != "" {
		address, err := fetch.ParseOpening(args.Address)
		if err != nil {
			return api.AllowedAddresses{}, invalid("%v", err)
		}
		changed, err := t.Store.Policy.SetAllowed(ctx, address, !args.Remove)
		if err != nil {
			return api.AllowedAddresses{}, err
		}
		if args.Remove && !changed {
			return api.AllowedAddresses{}, api.Errorf(api.CodeNotFound, "%s was not opened with `drover allow`, which alone lists what was", address)
		}
		if err := t.RefreshGuard(ctx); err != nil {
			return api.AllowedAddresses{}, err
		}
	}
	reach, err := t.Store.Policy.Network(ctx)
	return api.AllowedAddresses{Open: reach.Allowed}, err
}

// tenantName is safe in a workflow id, in Markdown and on a terminal.
var tenantName = regexp.MustCompile(`^[A-Za-z0-9][A-Za-z0-9._@-]{0,62}$`)

func (t Tenant) createToken(ctx context.Context, args api.TokenArgs) (api.Secret, error) {
	if args.Name == store.Operator {
		return api.Secret{}, invalid("%q is the operator, whose token is in DROVER_HOME; choose another name", args.Name)
	}
	if !tenantName.MatchString(args.Name) {
		return api.Secret{}, invalid("a tenant's name has up to 63 letters, digits and . _ @ -, and begins with a letter or digit")
	}
	token, err := t.Store.Tenants.CreateToken(ctx, args.Name)
	return api.Secret{Secret: token}, err
}

func (t Tenant) listTokens(ctx context.Context, _ api.None) (api.TokenList, error) {
	tokens, err := t.Store.Tenants.Tokens(ctx)
	list := api.TokenList{Tokens: make([]api.Token, len(tokens))}
	for i, token := range tokens {
		list.Tokens[i] = api.Token(token)
	}
	return list, err
}

func (t Tenant) revokeTokens(ctx context.Context, args api.TokenArgs) (api.Revoked, error) {
	n, err := t.Store.Tenants.RevokeTokens(ctx, args.Name)
	if err == nil && n == 0 {
		err = api.Errorf(api.CodeNotFound, "no token has this id or tenant; `drover token list` shows them")
	}
	return api.Revoked{Revoked: n}, err
}

// Ready returns an error unless both Postgres and Temporal answer.
func (s *Service) Ready(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, 3*time.Second)
	defer cancel()
	if s.Store.Monitor.Ping(ctx) != nil {
		return api.Errorf(api.CodeUnavailable, "Postgres does not answer")
	}
	if s.Control.Ping(ctx) != nil {
		return api.Errorf(api.CodeUnavailable, "Temporal does not answer")
	}
	return nil
}

func (t Tenant) diagnose(ctx context.Context, _ api.None) (d api.Diagnosis, _ error) {
	check := func(name string, ok bool, format string, args ...any) {
		d.Checks = append(d.Checks, api.Check{Name: name, OK: ok, Detail: fmt.Sprintf(format, args...)})
	}
	switch health, err := t.Store.Monitor.Health(ctx); {
	case err != nil:
		check("postgres", false, "%v; check DROVER_DATABASE_URL, the disk and the server's log", err)
	case t.Store.Monitor.DiskFull(ctx):
		check("postgres", false, "%s, and crawls go on by themselves", diskFull)
	case !health.Durable:
		check("postgres", false, "fsync or synchronous_commit is off, so a crash can lose pages; turn both on")
	case health.Workers == 0:
		check("workers", false, "none is running; start one with `drover worker`")
	default:
		check("postgres", true, "version %s, %s", health.Version, humanize.IBytes(uint64(health.DatabaseBytes)))
		check("workers", true, "%d live, running %d lanes of %d crawls", health.Workers, health.Lanes, health.Running)
	}
	if err := t.Control.Ping(ctx); err != nil {
		check("temporal", false, "%v; check DROVER_TEMPORAL_ADDRESS, its namespace and its credentials", err)
	} else {
		check("temporal", true, "answers")
	}
	if waiters, err := t.Frontier.Waiters(ctx); err == nil { // else the check of Postgres has said why
		d.Checks = append(d.Checks, checkWaiters(waiters))
	}
	// Rendering is optional, so its absence is no fault.
	if err := t.checkRendering(ctx); err != nil {
		check("browser", true, "jsRender is off: %s", t.explain(ctx, "diagnose", err).Message)
	} else {
		check("browser", true, "jsRender is available")
	}
	if t.Settings.ProxyURL != "" {
		if report, err := t.proxyCheck(ctx, api.None{}); err != nil {
			check("proxy", false, "%v", err)
		} else {
			check("proxy", report.ObservedIP != "", "the check answered %d, from %s", report.StatusCode, report.ObservedIP)
		}
	}
	return d, nil
}

// checkWaiters names the running crawls that are not advancing. It fails if no site explains one.
func checkWaiters(waiters []frontier.Waiter) api.Check {
	const named = 5
	check := api.Check{Name: "crawls", OK: true, Detail: "none is held up"}
	if len(waiters) == 0 {
		return check
	}
	stalled := slices.DeleteFunc(slices.Clone(waiters), func(w frontier.Waiter) bool { return !w.IsStalled() })
	check.Detail = fmt.Sprintf("%d waiting", len(waiters))
	if len(stalled) > 0 {
		check.OK, check.Detail, waiters = false, fmt.Sprintf("%d stalled", len(stalled)), stalled
	}
	for _, w := range waiters[:min(len(waiters), named)] {
		check.Detail += fmt.Sprintf("; %s has waited %v on %s", w.PublicID, w.Idle().Round(time.Second), waitReason(w.Crawl, w.On))
	}
	return check
}
