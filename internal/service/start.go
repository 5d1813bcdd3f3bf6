package service

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"maps"
	"slices"
	"time"

	"github.com/drover/drover/api"
	"github.com/drover/drover/internal/crawl"
	"github.com/drover/drover/internal/crawl/weburl"
	"github.com/drover/drover/internal/fetch"
	"github.com/drover/drover/internal/frontier"
	"github.com/drover/drover/internal/store"
	"github.com/drover/drover/internal/visit"
	"github.com/drover/drover/internal/webhook"
)

// fewSeeds are parsed without waiting for a core.
const fewSeeds = 20

func (t Tenant) start(ctx context.Context, args api.StartArgs) (api.Status, error) {
	c, err := t.submit(ctx, args)
	if err != nil {
		return api.Status{}, err
	}
	return t.describe(ctx, c)
}

// submit stores a crawl or scrape, and starts it.
func (t Tenant) submit(ctx context.Context, args api.StartArgs) (*store.Crawl, error) {
	var seeds []weburl.URL
	parse := func() (err error) {
		seeds, err = parseSeeds(ctx, args.URL, args.URLs)
		return err
	}
	var err error
	if len(args.URLs) > fewSeeds {
		err = t.compute(ctx, 0, parse)
	} else {
		err = parse()
	}
	if err != nil {
		return nil, err
	}
	spec, err := t.specify(args, len(seeds))
	if err != nil {
		return nil, err
	}
	if err := checkSize(spec, args.Webhook); err != nil {
		return nil, err
	}
	if err := t.checkFetching(ctx, spec, args.Webhook); err != nil {
		return nil, err
	}
	sub := frontier.Submission{Tenant: t.name, Seeds: seeds, IdempotencyKey: args.IdempotencyKey}
	if err := t.seal(&sub, spec, args); err != nil {
		return nil, err
	}
	if args.Batch != nil && args.Batch.MaxAgeSeconds > 0 {
		sub.Copies, err = t.Store.Pages.Copies(ctx, t.name, sub.OptionsDigest, seeds, time.Duration(args.Batch.MaxAgeSeconds)*time.Second)
		if err != nil {
			return nil, err
		}
	}
	c, err := t.Frontier.Create(ctx, sub)
	if errors.Is(err, frontier.ErrKeyReused) {
		return nil, api.Errorf(api.CodeConflict, "this idempotencyKey was used with other arguments; repeat those, or use a new key")
	} else if err != nil {
		return nil, err
	}
	t.Launch(ctx, c)
	return c, nil
}

func parseSeeds(ctx context.Context, one string, many []string) (seeds []weburl.URL, _ error) {
	if (one == "") == (len(many) == 0) {
		return nil, invalid("give either url or urls")
	}
	if one != "" {
		u, err := parseURL(one)
		return []weburl.URL{u}, err
	}
	seen := map[weburl.URL]bool{}
	for i, typed := range many {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		u, err := weburl.ParseArgument(typed)
		if err != nil {
			return nil, invalid("urls[%d]: %v", i, err)
		}
		if !seen[u] {
			seen[u], seeds = true, append(seeds, u)
		}
	}
	return seeds, nil
}

func parseURL(typed string) (weburl.URL, error) {
	u, err := weburl.ParseArgument(typed)
	if err != nil {
		return u, invalid("url: %v", err)
	}
	return u, nil
}

// specify fills in the defaults. The spec's options still hold their secrets.
func (t Tenant) specify(args api.StartArgs, seeds int) (spec crawl.Spec, err error) {
	spec = crawl.Spec{
		Scrape: args.Batch != nil, Seeds: seeds, Options: args.Options, Formats: slices.Compact(slices.Sorted(slices.Values(args.Formats))),
		DelayMs: args.DelayMs, MaxConcurrency: args.MaxConcurrency, IgnoreRobots: args.IgnoreRobots, Webhook: args.Webhook != nil,
		Rules: api.Rules{Mode: cmp.Or(args.Scope, api.ScopePath), IncludeURLs: args.IncludeURLs, ExcludeURLs: args.ExcludeURLs,
			IgnoreQuery: args.IgnoreQuery, Sitemap: cmp.Or(args.Sitemap, api.SitemapInclude)},
	}
	if len(spec.Formats) == 0 {
		spec.Formats = []api.Format{api.FormatMarkdown}
	}
	defaults := crawl.DefaultBounds()
	if spec.Scrape {
		// A batch is bounded by its list.
		defaults.MaxPages = int64(seeds)
		defaults.MaxBytes = max(defaults.MaxBytes, int64(seeds)*int64(t.Settings.MaxResponseBytes))
	}
	spec.Bounds, err = t.bound(defaults, args.BoundsArgs)
	if err != nil {
		return spec, err
	}
	if err := checkPatterns(args.ScopeArgs); err != nil || args.Regexps == nil {
		return spec, err
	}
	spec.Rules.Regexps, err = compileRegexps(*args.Regexps)
	return spec, err
}

// bound applies the bounds that a caller gave to base, under the operator's ceilings.
func (s *Service) bound(base api.Bounds, given api.BoundsArgs) (api.Bounds, error) {
	for _, b := range []struct {
		name           api.StopCause
		setting        string
		value          *int64
		given, ceiling int64
	}{
		{api.StopMaxPages, "DROVER_MAX_PAGES", &base.MaxPages, given.MaxPages, s.Settings.MaxPages},
		{api.StopMaxBytes, "DROVER_MAX_BYTES", &base.MaxBytes, given.MaxBytes, int64(s.Settings.MaxBytes)},
		{api.StopMaxSeconds, "DROVER_MAX_SECONDS", &base.MaxSeconds, given.MaxSeconds, int64(s.Settings.MaxDuration / time.Second)},
	} {
		if b.given > b.ceiling {
			return base, invalid("%s is above this server's ceiling of %d (%s); ask for at most that", b.name, b.ceiling, b.setting)
		}
		*b.value = cmp.Or(b.given, min(*b.value, b.ceiling))
	}
	base.MaxDepth = cmp.Or(given.MaxDepth, base.MaxDepth)
	return base, nil
}

// checkFetching refuses now what would otherwise fail every page.
func (s *Service) checkFetching(ctx context.Context, spec crawl.Spec, hook *api.Webhook) error {
	if spec.IgnoreRobots && !s.Settings.AllowRobotsOptOut {
		return api.Errorf(api.CodeForbidden, "this server obeys robots.txt; leave ignoreRobots out, or ask the operator to set DROVER_ALLOW_ROBOTS_OPT_OUT")
	}
	if _, err := visit.NewExtractor(spec); err != nil {
		return invalid("options: %v", err)
	}
	if err := fetch.CheckCredentials(spec.Options.Headers, spec.Options.Cookies); err != nil {
		return err
	}
	if err := s.Visitor.Client.CheckCountry(spec.Options.Country()); err != nil {
		return err
	}
	if spec.Renders() {
		if err := s.Visitor.Renderer.Check(spec.Options, spec.Formats); err != nil {
			return err
		}
		if err := s.checkRendering(ctx); err != nil {
			return err
		}
	}
	if hook != nil {
		return webhook.Check(ctx, s.Visitor.Client.Guard(), *hook)
	}
	return nil
}

// checkRendering refuses rendering if there are workers and none of them could do it.
func (s *Service) checkRendering(ctx context.Context) error {
	workers, err := s.Store.Processes.Workers(ctx)
	if err != nil || workers.Rendering > 0 || workers.Live == 0 {
		return err
	}
	err = s.Visitor.Renderer.Available()
	// If the server is a worker and has just been given a browser, its next beat will tell.
	if err == nil && !s.IsWorker {
		return api.Errorf(api.CodeUnavailable, "no worker has a browser; install Chromium where the workers run, or set DROVER_BROWSER there")
	}
	return err
}

// seal gives a submission its spec, its encrypted secrets and its digests.
func (t Tenant) seal(sub *frontier.Submission, spec crawl.Spec, args api.StartArgs) (err error) {
	var secrets crawl.Secrets
	sub.Spec = spec
	sub.Spec.Options, secrets = crawl.SplitSecrets(spec.Options)
	if secrets.Private() {
		origins := map[string]bool{}
		for _, seed := range sub.Seeds {
			origins[seed.Origin()] = true
		}
		secrets.Origins = slices.Sorted(maps.Keys(origins))
	}
	// Whatever can change a page's content, secrets included, so that a copy
	// made with credentials never answers a request without them.
	spec.Options.Timeout = 0
	if main := spec.Options.OnlyMainContent; main != nil && *main {
		spec.Options.OnlyMainContent = nil
	}
	rendition, err := json.Marshal(struct {
		api.ContentArgs
		Origins      []string
		IgnoreRobots bool
	}{api.ContentArgs{Formats: spec.Formats, Options: spec.Options}, secrets.Origins, spec.IgnoreRobots})
	if err != nil {
		return err
	}
	request, err := json.Marshal(args)
	if err != nil {
		return err
	}
	sub.OptionsDigest, sub.RequestDigest = t.Secrets.Digest("options", rendition), t.Secrets.Digest("request", request)
	secrets.Webhook = args.Webhook
	sub.Secrets, err = t.Secrets.Seal(t.name, secrets)
	return err
}
