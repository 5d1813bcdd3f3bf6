package service

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"maps"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/drover/drover/internal/api"
	"github.com/drover/drover/internal/crawl"
	"github.com/drover/drover/internal/fetch"
	"github.com/drover/drover/internal/store"
	"github.com/drover/drover/internal/visit"
	"github.com/drover/drover/internal/webhook"
	"github.com/drover/drover/internal/weburl"
)

func (t Tenant) start(ctx context.Context, args api.StartArgs) (api.Status, error) {
	c, err := t.submit(ctx, args)
	if err != nil {
		return api.Status{}, err
	}
	return t.describe(ctx, c)
}

// submit stores a crawl or scrape, and starts it.
func (t Tenant) submit(ctx context.Context, args api.StartArgs) (*store.Crawl, error) {
	seeds, err := parseSeeds(args.URL, args.URLs)
	if err != nil {
		return nil, err
	}
	spec, err := t.specify(args, len(seeds))
	if err != nil {
		return nil, err
	}
	if err := t.checkFetching(ctx, spec, args.Webhook); err != nil {
		return nil, err
	}
	sub := store.Submission{Tenant: t.name, Seeds: seeds, IdempotencyKey: args.IdempotencyKey, Admit: t.Admission(t.name)}
	if err := t.seal(&sub, spec, args); err != nil {
		return nil, err
	}
	if args.Batch != nil && args.Batch.MaxAgeSeconds > 0 {
		if sub.Copies, err = t.Store.Copies(ctx, t.name, sub.OptionsDigest, seeds, time.Duration(args.Batch.MaxAgeSeconds)*time.Second); err != nil {
			return nil, err
		}
	}
	c, err := t.Store.Create(ctx, sub)
	if errors.Is(err, store.ErrKeyReused) {
		return nil, crawl.Errorf(crawl.Conflict, "this idempotencyKey was used with other arguments; repeat those, or use a new key")
	} else if err != nil {
		return nil, err
	}
	t.Launch(ctx, c)
	return c, nil
}

func parseSeeds(one string, many []string) (seeds []weburl.URL, _ error) {
	if (one == "") == (len(many) == 0) {
		return nil, invalid("give either url or urls")
	}
	if one != "" {
		u, err := parseURL(one)
		return []weburl.URL{u}, err
	}
	seen := map[weburl.URL]bool{}
	for i, typed := range many {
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
		Rules: crawl.Rules{Mode: cmp.Or(args.Scope, crawl.PathScope), IncludeURLs: args.IncludeURLs, ExcludeURLs: args.ExcludeURLs,
			IgnoreQuery: args.IgnoreQuery, Sitemap: cmp.Or(args.Sitemap, crawl.SitemapInclude)},
	}
	if len(spec.Formats) == 0 {
		spec.Formats = []crawl.Format{crawl.Markdown}
	}
	defaults := crawl.DefaultBounds()
	if spec.Scrape {
		// A batch is bounded by its list.
		defaults.MaxPages = int64(seeds)
		defaults.MaxBytes = max(defaults.MaxBytes, int64(seeds)*int64(t.Settings.MaxResponseBytes))
	}
	if spec.Bounds, err = t.bound(defaults, args.Bounds); err != nil {
		return spec, err
	}
	if err := checkPatterns(args.Reach); err != nil || args.Regexps == nil {
		return spec, err
	}
	spec.Rules.Regexps = &crawl.Regexps{FullURL: args.Regexps.FullURL}
	if spec.Rules.Regexps.Include, err = compile("includePaths", args.Regexps.Include); err != nil {
		return spec, err
	}
	spec.Rules.Regexps.Exclude, err = compile("excludePaths", args.Regexps.Exclude)
	return spec, err
}

// bound applies the bounds that a caller gave to base, under the operator's ceilings.
func (s *Service) bound(base crawl.Bounds, given api.Bounds) (crawl.Bounds, error) {
	for _, b := range []struct {
		name           crawl.Stop
		setting        string
		value          *int64
		given, ceiling int64
	}{
		{crawl.MaxPages, "DROVER_MAX_PAGES", &base.MaxPages, given.MaxPages, s.Settings.MaxPages},
		{crawl.MaxBytes, "DROVER_MAX_BYTES", &base.MaxBytes, given.MaxBytes, int64(s.Settings.MaxBytes)},
		{crawl.MaxSeconds, "DROVER_MAX_SECONDS", &base.MaxSeconds, given.MaxSeconds, int64(s.Settings.MaxDuration / time.Second)},
	} {
		if b.given > b.ceiling {
			return base, invalid("%s is above this server's ceiling of %d (%s); ask for at most that", b.name, b.ceiling, b.setting)
		}
		*b.value = cmp.Or(b.given, min(*b.value, b.ceiling))
	}
	base.MaxDepth = cmp.Or(given.MaxDepth, base.MaxDepth)
	return base, nil
}

func checkPatterns(reach api.Reach) error {
	for name, patterns := range map[string][]string{"includeUrls": reach.IncludeURLs, "excludeUrls": reach.ExcludeURLs} {
		for _, pattern := range patterns {
			if !strings.HasPrefix(pattern, "/") && !strings.HasPrefix(pattern, "*") || len(pattern) > weburl.MaxLength {
				return invalid("%s: %q is not a path pattern; begin it with / or *, as in /docs/ or *.pdf$", name, crawl.Shorten(pattern, 80))
			}
		}
	}
	return nil
}

func compile(name string, sources []string) (patterns []*regexp.Regexp, _ error) {
	for _, source := range sources {
		pattern, err := regexp.Compile(source)
		if err != nil {
			return nil, invalid("%s: %v", name, err)
		}
		patterns = append(patterns, pattern)
	}
	return patterns, nil
}

// checkFetching refuses now what would otherwise fail every page.
func (s *Service) checkFetching(ctx context.Context, spec crawl.Spec, hook *crawl.Webhook) error {
	if spec.IgnoreRobots && !s.Settings.AllowRobotsOptOut {
		return crawl.Errorf(crawl.Forbidden, "this server obeys robots.txt; leave ignoreRobots out, or ask the operator to set DROVER_ALLOW_ROBOTS_OPT_OUT")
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
	}
	if hook != nil {
		return webhook.Check(ctx, s.Visitor.Client.Guard(), *hook)
	}
	return nil
}

// seal gives a submission its spec, its encrypted secrets and its digests.
func (t Tenant) seal(sub *store.Submission, spec crawl.Spec, args api.StartArgs) (err error) {
	var secrets crawl.Secrets
	sub.Spec = spec
	if sub.Spec.Options, secrets = spec.Options.SplitSecrets(); secrets.Private() {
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
		api.Rendition
		Origins      []string
		IgnoreRobots bool
	}{api.Rendition{Formats: spec.Formats, Options: spec.Options}, secrets.Origins, spec.IgnoreRobots})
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

// Admission holds a tenant to the operator's limits. The operator has none.
func (s *Service) Admission(tenant string) store.Admission {
	running, stored := s.Settings.TenantMaxRunning, int64(s.Settings.TenantMaxStoredBytes)
	if tenant == store.Operator || running == 0 && stored == 0 {
		return nil
	}
	return func(usage store.Usage) error {
		switch {
		case running > 0 && usage.Running >= running:
			return crawl.Errorf(crawl.RateLimited, "you have %d crawls running, the most allowed (DROVER_TENANT_MAX_RUNNING); wait for one to end, or stop one", usage.Running)
		case stored > 0 && usage.StoredBytes >= stored:
			return crawl.Errorf(crawl.RateLimited, "you store %d bytes, and may store %d (DROVER_TENANT_MAX_STORED_BYTES); delete a crawl with crawl_delete", usage.StoredBytes, stored)
		}
		return nil
	}
}
