package service

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/drover/drover/api"
	"github.com/drover/drover/internal/crawl/weburl"
	"github.com/drover/drover/internal/store"
	"github.com/drover/drover/internal/visit"
)

// pages reads the crawl before its rows, and no row beyond what it then had. So
// a state other than running, with no more rows, means that all were read.
func (t Tenant) pages(ctx context.Context, args api.PagesArgs) (list api.PageList, err error) {
	c, err := t.find(ctx, args.CrawlID)
	if err != nil {
		return list, err
	}
	if cursorOf(args.Paging) != "" && args.BeforeCursor != "" {
		return list, invalid("give afterCursor or beforeCursor, not both")
	}
	// A cursor is the gap after the row with its number.
	name, gap := c.PublicID.String(), int64(0)
	if err := decodeCursor(cmp.Or(args.BeforeCursor, cursorOf(args.Paging)), name, &gap); err != nil {
		return list, err
	}
	backward := args.BeforeCursor != ""
	filter := store.PageFilter{Status: args.Status, Change: args.Change, Gap: gap, Backward: backward, Limit: limitOf(args.Paging) + 1}
	filter.URLPrefix, err = t.prefixIn(ctx, c, args.URLPrefix)
	if err != nil {
		return list, err
	}
	rows, err := t.Store.Pages.List(ctx, c, filter)
	if err != nil {
		return list, err
	}
	rows, list.HasMore = cut(rows, args.Paging)
	// A cursor lies after some row, unless it is the very first.
	hasEarlier := gap > 0
	if backward {
		slices.Reverse(rows)
		hasEarlier, filter.Backward = list.HasMore, false
		list.HasMore, err = t.Store.Pages.Any(ctx, c, filter)
		if err != nil {
			return list, err
		}
	}
	first, last := gap, gap
	if len(rows) > 0 {
		first, last = rows[0].Seq-1, rows[len(rows)-1].Seq
	}
	list.State, list.NextCursor = c.State, encodeCursor(name, last)
	if hasEarlier {
		list.PrevCursor = encodeCursor(name, first)
	}
	list.Pages = make([]api.Page, len(rows))
	for i, row := range rows {
		list.Pages[i] = pageOf(c.PublicID, row)
	}
	return list, nil
}

// prefixIn completes a prefix that is only a path, with the origin of c's first root.
func (t Tenant) prefixIn(ctx context.Context, c *store.Crawl, prefix string) (string, error) {
	if !strings.HasPrefix(prefix, "/") {
		return prefix, nil
	}
	around, err := t.Store.Crawls.Details(ctx, c)
	if err != nil {
		return "", err
	}
	return around[0].Roots[0].URL.Origin() + prefix, nil
}

func (t Tenant) urls(ctx context.Context, args api.URLsArgs) (list api.URLList, err error) {
	c, err := t.find(ctx, args.CrawlID)
	if err != nil {
		return list, err
	}
	if args.URL != "" {
		if args.Outcome != "" {
			return list, invalid("give url or outcome, not both")
		}
		fate, err := t.explainURL(ctx, c, args.URL)
		return api.URLList{URLs: []api.URLStatus{fate}}, err
	}
	outcome := cmp.Or(args.Outcome, api.OutcomeRemaining)
	name := c.PublicID.String() + string(outcome)
	var after store.Position
	if err := decodeCursor(cursorOf(args.Paging), name, &after); err != nil {
		return list, err
	}
	fates, err := t.Store.Pages.URLStatuses(ctx, c, outcome, after, limitOf(args.Paging)+1)
	fates, list.HasMore = cut(fates, args.Paging)
	if len(fates) > 0 {
		list.NextCursor = encodeCursor(name, fates[len(fates)-1].Position)
	}
	list.URLs = make([]api.URLStatus, len(fates))
	for i, fate := range fates {
		list.URLs[i] = fateOf(fate)
	}
	return list, err
}

func fateOf(f store.URLStatus) api.URLStatus {
	if f.IsFailedListing() {
		f.Outcome, f.Reason, f.Detail = api.OutcomeFailed, "", string(api.CodeSitemapFailed)+": "+f.Detail
	} else if f.Kind.Lists() {
		f.Outcome, f.Reason, f.Detail = api.OutcomeSkipped, api.ReasonExcluded, "a sitemap or llms.txt lists pages, and is not one"
	}
	return api.URLStatus{URL: f.URL, Outcome: f.Outcome, Reason: f.Reason, Detail: f.Detail, Referrer: f.Referrer, Depth: &f.Depth}
}

func (t Tenant) explainURL(ctx context.Context, c *store.Crawl, typed string) (api.URLStatus, error) {
	u, err := weburl.ParseArgument(typed)
	var fate store.URLStatus
	switch {
	case errors.Is(err, weburl.ErrTooLong):
		typed = visit.LongLink(typed)
		fate, err = t.Store.Pages.URLStatusOfText(ctx, c, typed)
	case err != nil:
		return api.URLStatus{}, invalid("url: %v", err)
	default:
		typed = u.String()
		fate, err = t.Store.Pages.URLStatus(ctx, c, u)
	}
	if errors.Is(err, store.ErrNotFound) {
		detail := "no page or sitemap that the crawl has read links to it"
		if c.Progress.Unrecorded > 0 {
			detail += ", or it is one of the URLs outside the scope that were too many to record"
		}
		return api.URLStatus{URL: typed, Outcome: api.OutcomeUnseen, Detail: detail}, nil
	}
	return fateOf(fate), err
}
