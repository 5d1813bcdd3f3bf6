package service

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"github.com/drover/drover/api"
	"github.com/drover/drover/internal/crawl"
	"github.com/drover/drover/internal/frontier"
	"github.com/drover/drover/internal/reconcile"
	"github.com/drover/drover/internal/store"
)

func (t Tenant) stop(ctx context.Context, args api.CrawlArgs) (api.Status, error) {
	c, err := t.await(ctx, t.reach(), args.CrawlID, 0)
	if err != nil {
		return api.Status{}, err
	}
	if c.State == api.StateRunning {
		if err := t.Frontier.StopAndWait(ctx, c.PublicID, c.Run); err != nil {
			return api.Status{}, err
		}
		go t.Control.Wake(ctx, c) // it may be asleep until a host is due
		c, err = t.Store.Crawls.Get(ctx, c.Tenant, c.PublicID)
		if err != nil {
			return api.Status{}, err
		}
	}
	return t.describe(ctx, c)
}

func (t Tenant) delete(ctx context.Context, args api.CrawlArgs) (api.Deleted, error) {
	c, err := t.await(ctx, t.reach(), args.CrawlID, 0)
	if err != nil {
		return api.Deleted{}, err
	}
	if c.Every != "" {
		t.Store.Sweeper.MakeRoom(ctx) // Temporal may write to the same disk
		if err := t.Control.Unschedule(ctx, c); err != nil {
			return api.Deleted{}, err
		}
	}
	if err := t.Frontier.Delete(ctx, c.PublicID); err != nil {
		return api.Deleted{}, err
	}
	if c.State == api.StateRunning {
		go t.Control.Wake(ctx, c)
	}
	t.Sweep()
	return api.Deleted{Deleted: true}, nil
}

// reopen returns a crawl that is to fetch again, if this server still can.
func (t Tenant) reopen(ctx context.Context, id string) (*store.Crawl, error) {
	c, err := t.find(ctx, id)
	if err != nil {
		return nil, err
	}
	sealed, err := t.Store.Crawls.Secrets(ctx, c)
	if err != nil {
		return nil, err
	}
	secrets, err := t.Secrets.Open(c.Tenant, sealed)
	if err != nil {
		return nil, err
	}
	spec := c.Spec
	spec.Options = crawl.WithSecrets(spec.Options, secrets)
	return c, t.checkFetching(ctx, spec, nil)
}

var (
	errStillRunning = api.Errorf(api.CodeConflict, "the crawl is still running; wait with crawl_status, or call crawl_stop first")
	errNothingLeft  = errors.New("nothing to resume")
)

func (t Tenant) resume(ctx context.Context, args api.ResumeArgs) (api.Status, error) {
	before, err := t.reopen(ctx, args.CrawlID)
	if err != nil {
		return api.Status{}, err
	}
	c, err := t.Frontier.Resume(ctx, before.PublicID, frontier.Resumption{
		RetryFailed: args.RetryFailed, Check: checkResumable,
		Respecify: func(c *store.Crawl) (spec crawl.Spec, err error) {
			spec = c.Spec
			if c.State == api.StateRunning {
				return spec, errStillRunning
			}
			spec.Bounds, err = t.bound(spec.Bounds, args.BoundsArgs)
			if err != nil {
				return spec, err
			}
			spec.Rules, err = widen(spec.Rules, args.ScopeArgs)
			if err == nil && len(args.IncludeURLs)+len(args.ExcludeURLs) > 0 {
				err = checkSize(spec, nil)
			}
			return spec, err
		},
	})
	switch {
	case errors.Is(err, errNothingLeft) && before.State == api.StateFailed:
		return api.Status{}, invalid("no seed of this crawl could be read; pass retryFailed to try them again")
	case errors.Is(err, errNothingLeft):
		return t.describe(ctx, before)
	case err != nil:
		return api.Status{}, err
	}
	t.Launch(ctx, c)
	return t.describe(ctx, c)
}

func checkResumable(c *store.Crawl) error {
	if !c.Progress.Pending() {
		return errNothingLeft
	}
	stop := c.Reached()
	if c.Progress.Rows() >= c.Spec.Bounds.MaxPages {
		stop = api.StopMaxPages
	}
	if stop != "" {
		return invalid("%s (%d) is already reached; give a higher total for it", stop, boundValue(c.Spec.Bounds, stop))
	}
	return nil
}

// widen applies scope arguments that let more URLs in. A narrower scope is
// refused, since pages that it would leave out may be stored already.
func widen(rules api.Rules, reach api.ScopeArgs) (api.Rules, error) {
	narrower := func(argument string) (api.Rules, error) {
		return rules, invalid("this %s would narrow the crawl, and a resume can only widen it; start a new crawl instead", argument)
	}
	if err := checkPatterns(reach); err != nil {
		return rules, err
	}
	modes := []api.ScopeMode{api.ScopePath, api.ScopeHost, api.ScopeDomain}
	if reach.Scope != "" && slices.Index(modes, reach.Scope) < slices.Index(modes, rules.Mode) {
		return narrower("scope")
	}
	if len(reach.IncludeURLs) > 0 && len(rules.IncludeURLs) == 0 {
		return narrower("includeUrls")
	}
	if slices.ContainsFunc(reach.ExcludeURLs, func(pattern string) bool { return !crawl.Excludes(rules, pattern) }) {
		return narrower("excludeUrls")
	}
	if reach.Sitemap != "" && reach.Sitemap != rules.Sitemap && (rules.Sitemap != api.SitemapSkip || reach.Sitemap != api.SitemapInclude) {
		return rules, invalid("a resume can change sitemap only from skip to include; start a new crawl instead")
	}
	rules.Mode, rules.Sitemap = cmp.Or(reach.Scope, rules.Mode), cmp.Or(reach.Sitemap, rules.Sitemap)
	if reach.ExcludeURLs != nil {
		rules.ExcludeURLs = reach.ExcludeURLs
	}
	// More patterns add to the earlier ones, and an empty list lifts them all.
	if len(reach.IncludeURLs) > 0 {
		rules.IncludeURLs = slices.Compact(slices.Sorted(slices.Values(slices.Concat(rules.IncludeURLs, reach.IncludeURLs))))
	} else if reach.IncludeURLs != nil {
		rules.IncludeURLs = nil
	}
	return rules, nil
}

func (t Tenant) refresh(ctx context.Context, args api.RefreshArgs) (api.Status, error) {
	if args.Every == "off" {
		c, err := t.find(ctx, args.CrawlID)
		if err == nil {
			err = t.Control.Unschedule(ctx, c)
		}
		if err != nil {
			return api.Status{}, err
		}
		return t.describe(ctx, c)
	}
	previous, err := t.reopen(ctx, args.CrawlID)
	if err != nil {
		return api.Status{}, err
	}
	bounds, err := t.bound(previous.Spec.Bounds, args.BoundsArgs)
	if err != nil {
		return api.Status{}, err
	}
	if args.Every != "" {
		if _, err := reconcile.ParseEvery(args.Every, time.Now()); err != nil {
			return api.Status{}, err
		}
	}
	c, err := t.Frontier.Refresh(ctx, previous.PublicID, bounds)
	if errors.Is(err, frontier.ErrRunning) {
		return api.Status{}, errStillRunning
	} else if err != nil {
		return api.Status{}, err
	}
	t.Launch(ctx, c)
	if args.Every != "" {
		if err := t.Control.Schedule(ctx, previous, args.Every); err != nil {
			return api.Status{}, err
		}
	}
	return t.describe(ctx, c)
}
