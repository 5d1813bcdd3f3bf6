package service

import (
	"cmp"
	"context"
	"errors"

	"github.com/drover/drover/api"
	"github.com/drover/drover/internal/crawl/weburl"
	"github.com/drover/drover/internal/store"
	"github.com/drover/drover/internal/visit"
)

func (t Tenant) urls(ctx context.Context, args api.URLsArgs) (list api.URLList, err error) {
	c, err := t.find(ctx, args.CrawlID)
	if err != nil {
		return list, err
	}
	if args.URL != "" {
		if args.Outcome != "" {
			return list, notBoth(argURL, "outcome")
		}
		status, err := t.explainURL(ctx, c, args.URL)
		return api.URLList{URLs: []api.URLStatus{status}}, err
	}
	outcome := cmp.Or(args.Outcome, api.OutcomeRemaining)
	name := c.PublicID.String() + string(outcome)
	var after store.Position
	if err := decodeCursor(cursorOf(args.Paging), name, &after); err != nil {
		return list, err
	}
	statuses, err := t.svc.store.Pages.URLStatuses(ctx, c, outcome, after, limitOf(args.Paging)+1)
	statuses, list.HasMore = cut(statuses, args.Paging)
	if len(statuses) > 0 {
		list.NextCursor = encodeCursor(name, statuses[len(statuses)-1].Position)
	}
	list.URLs = make([]api.URLStatus, len(statuses))
	for i, status := range statuses {
		list.URLs[i] = urlStatusOf(status)
	}
	return list, err
}

// urlStatusOf returns a URL's status as callers see it, to whom a sitemap is not a page.
func urlStatusOf(stored store.URLStatus) api.URLStatus {
	status := api.URLStatus{URL: stored.URL, Referrer: stored.Referrer, Depth: &stored.Depth}
	switch {
	case stored.IsFailedListing():
		status.Outcome = api.OutcomeFailed
		status.Detail = string(api.CodeSitemapFailed) + ": " + stored.Detail
	case stored.Kind.Lists():
		status.Outcome = api.OutcomeSkipped
		status.Reason = api.ReasonExcluded
		status.Detail = "a sitemap or llms.txt lists pages, and is not one"
	default:
		status.Outcome = stored.Outcome
		status.Reason = stored.Reason
		status.Detail = stored.Detail
	}
	return status
}

func (t Tenant) explainURL(ctx context.Context, c *store.Crawl, typed string) (api.URLStatus, error) {
	u, err := weburl.ParseArgument(typed)
	var status store.URLStatus
	switch {
	case errors.Is(err, weburl.ErrTooLong):
		typed = visit.LongLink(typed)
		status, err = t.svc.store.Pages.URLStatusOfText(ctx, c, typed)
	case err != nil:
		return api.URLStatus{}, invalid("%s: %v", argURL, err)
	default:
		typed = u.String()
		status, err = t.svc.store.Pages.URLStatus(ctx, c, u)
	}
	if errors.Is(err, store.ErrNotFound) {
		detail := "no page or sitemap that the crawl has read links to it"
		if c.Progress.Unrecorded > 0 {
			detail += ", or it is one of the URLs outside the scope that were too many to record"
		}
		return api.URLStatus{URL: typed, Outcome: api.OutcomeUnseen, Detail: detail}, nil
	}
	return urlStatusOf(status), err
}
