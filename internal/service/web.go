package service

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"github.com/drover/drover/api"
	"github.com/drover/drover/internal/crawl"
	"github.com/drover/drover/internal/crawl/oneline"
	"github.com/drover/drover/internal/crawl/sitemap"
	"github.com/drover/drover/internal/crawl/weburl"
	"github.com/drover/drover/internal/search/websearch"
	"github.com/drover/drover/internal/store"
)

const (
	// These bound the requests that one discover makes.
	maxDiscoverLength   = 2048
	maxDiscoverSegments = 20

	defaultMapLinks = 5000
	// maxMapped is how many URLs a map with a search looks through.
	maxMapped      = 500_000
	maxMappedBytes = 48 << 20
	// surveyLimit leaves time to answer with what was found.
	surveyLimit = 40 * time.Second
	tooSlow     = "The site's pace did not allow every request in time, so this may be incomplete."
)

func (t Tenant) discover(ctx context.Context, args api.DiscoverArgs) (api.Discovery, error) {
	u, err := parseURL(args.URL)
	if err != nil {
		return api.Discovery{}, err
	}
	if len(u.String()) > maxDiscoverLength || strings.Count(strings.TrimSuffix(u.Path(), "/"), "/") > maxDiscoverSegments {
		return api.Discovery{}, invalid("url may have at most %d characters and %d path segments; give a shorter one", maxDiscoverLength, maxDiscoverSegments)
	}
	ctx, cancel := context.WithTimeout(ctx, surveyLimit)
	defer cancel()
	found, incomplete, err := t.Visitor.Discover(ctx, t.caller(), u)
	if incomplete {
		found.Warning = tooSlow
		found.WarningCode = api.WarningIncomplete
	}
	return found, err
}

func (t Tenant) siteMap(ctx context.Context, args api.MapArgs) (api.SiteMap, error) {
	seed, err := parseURL(args.URL)
	if err != nil {
		return api.SiteMap{}, err
	}
	rules := api.Rules{Mode: api.ScopeHost, IgnoreQuery: args.IgnoreQuery}
	if args.IncludeSubdomains {
		rules.Mode = api.ScopeDomain
	}
	limit, words := cmp.Or(args.Limit, defaultMapLinks), strings.Fields(strings.ToLower(args.Search))
	relevance := func(link api.MapLink) (n int) {
		for _, word := range words {
			if strings.Contains(strings.ToLower(link.URL+" "+link.Title), word) {
				n++
			}
		}
		return n
	}
	room, size, full := limit, 0, false
	if len(words) > 0 {
		room = maxMapped
	}
	var scope *crawl.Scope
	found, seen := api.SiteMap{Links: []api.MapLink{}}, map[store.Key]int{}
	ctx, cancel := context.WithTimeout(ctx, surveyLimit)
	defer cancel()
	found.Problems, err = t.Visitor.Map(ctx, t.caller(), seed, args.Sitemap, func(landed weburl.URL, entry sitemap.Entry) bool {
		if scope == nil {
			scope = crawl.NewScope(rules, []crawl.Root{crawl.NewRoot(seed), crawl.NewRoot(landed)})
		}
		key := store.KeyOf(rules, entry.URL)
		if i, repeated := seen[key]; repeated {
			found.Links[i].Title = cmp.Or(found.Links[i].Title, entry.Title)
			return true
		}
		link := api.MapLink{URL: entry.URL.String(), Title: entry.Title}
		if scope.Check(entry.URL).Reason != "" {
			return true
		}
		size += len(link.URL) + len(link.Title)
		full = len(found.Links) == room || size > maxMappedBytes
		if !full {
			seen[key], found.Links = len(found.Links), append(found.Links, link)
		}
		return !full
	})
	if ctx.Err() != nil {
		found.Warning = tooSlow
		found.WarningCode = api.WarningIncomplete
	}
	if len(words) > 0 {
		found.Links = slices.DeleteFunc(found.Links, func(link api.MapLink) bool { return relevance(link) == 0 })
		slices.SortStableFunc(found.Links, func(a, b api.MapLink) int { return relevance(b) - relevance(a) })
	}
	if full || len(found.Links) > limit {
		found.Problems = append(found.Problems, api.Problem{Code: api.CodeLimitReached, Count: 1, Message: "The site lists more URLs than the limit."})
	}
	found.Links = found.Links[:min(limit, len(found.Links))]
	return found, err
}

func (t Tenant) webSearch(ctx context.Context, args api.WebSearchArgs) (hits api.WebHits, err error) {
	if t.WebSearch == nil {
		return hits, api.Errorf(api.CodeUnavailable, "this server has no search provider; the operator can set DROVER_SEARCH_PROVIDER")
	}
	query := websearch.Query{Text: args.Query, Limit: cmp.Or(args.Limit, defaultHits), IncludeDomains: args.IncludeDomains, ExcludeDomains: args.ExcludeDomains}
	for date, text := range map[*time.Time]string{&query.After: args.After, &query.Before: args.Before} {
		*date, err = time.Parse(time.DateOnly, text)
		if err != nil && text != "" {
			return hits, invalid("%q is not a date; write it as YYYY-MM-DD", oneline.Shorten(text, 40))
		}
	}
	results, err := t.WebSearch.Search(ctx, query)
	hits.Results = make([]api.WebHit, len(results))
	for i, result := range results {
		hits.Results[i] = api.WebHit(result)
	}
	return hits, err
}
