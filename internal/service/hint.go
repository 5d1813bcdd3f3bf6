package service

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/drover/drover/api"
	"github.com/drover/drover/internal/crawl"
	"github.com/drover/drover/internal/crawl/oneline"
	"github.com/drover/drover/internal/crawl/weburl"
	"github.com/drover/drover/internal/store"
)

// scopeSample is how many skipped URLs are read to tell the site's own from other sites'.
const scopeSample = 500

// hint is one sentence on the useful next call.
func (t Tenant) hint(ctx context.Context, c *store.Crawl, status api.Status) (string, error) {
	p := c.Progress
	switch c.State {
	case api.StateRunning:
		return t.runningHint(ctx, c)
	case api.StateFailed:
		return "Once the cause is fixed, crawl_resume with retryFailed tries again.", nil
	case api.StateStopped:
		return stoppedHint(c), nil
	}
	if p.ProblemCounts[api.CodeSitemapFailed] > 0 {
		return "A sitemap failed, so pages may be missing; crawl_resume with retryFailed tries it again.", nil
	}
	if leftOut, err := t.scopeHint(ctx, c, status); leftOut != "" || err != nil {
		return leftOut, err
	}
	switch {
	case isMuch(p.SkippedBy[api.ReasonRobots], p):
		return fmt.Sprintf("robots.txt forbids %d of the URLs found; crawl_urls with outcome skipped quotes each rule.", p.SkippedBy[api.ReasonRobots]), nil
	case isMuch(p.SkippedBy[api.ReasonExcluded], p):
		return fmt.Sprintf("includeUrls or excludeUrls left out %d URLs; crawl_resume with wider patterns takes them up.", p.SkippedBy[api.ReasonExcluded]), nil
	case isMuch(p.Warnings, p):
		return "Many pages have a warning and may not be real content; crawl_pages shows each one's.", nil
	case p.Failed > p.Changes[api.ChangeRemoved]:
		return "Some pages failed; crawl_pages with status failed says why, and crawl_resume with retryFailed tries them again.", nil
	}
	return "Find passages with crawl_search, or list pages with crawl_pages.", nil
}

// isMuch reports whether n URLs are a large part of a site, beside those stored.
func isMuch(n int64, p crawl.Progress) bool { return n > 0 && 2*n >= p.Stored }

func (t Tenant) runningHint(ctx context.Context, c *store.Crawl) (string, error) {
	if !c.PreviousID.Valid && !c.Spec.Scrape {
		earlier, err := t.Store.Crawls.Earlier(ctx, c)
		if err == nil {
			return fmt.Sprintf("Crawl %s of %s already has %d pages of this seed; crawl_search, crawl_resume or crawl_refresh can reuse it.",
				earlier.PublicID, earlier.CreatedAt.UTC().Format(time.DateOnly), earlier.Progress.Stored), nil
		} else if !errors.Is(err, store.ErrNotFound) {
			return "", err
		}
	}
	return "Wait with crawl_status and waitSeconds; pages can be searched and read while it runs.", nil
}

func stoppedHint(c *store.Crawl) string {
	p := c.Progress
	switch {
	case p.Full:
		return "Your storage is full; free some with crawl_delete, then call crawl_resume."
	case p.StoppedBy == api.StopHostDown:
		return fmt.Sprintf("The site was down for %.0f minutes; call crawl_resume once it is back.", crawl.HostDownLimit.Minutes())
	case p.StoppedBy == api.StopRequest:
		return fmt.Sprintf("%d known URLs remain; crawl_resume goes on with them.", p.Remaining)
	}
	return fmt.Sprintf("%d known URLs remain; crawl_resume with a %s above %d goes on with them.", p.Remaining, p.StoppedBy, boundValue(c.Spec.Bounds, p.StoppedBy))
}

func boundValue(b api.Bounds, name api.StopCause) int64 {
	if name == api.StopMaxDepth {
		return int64(*b.MaxDepth)
	}
	return map[api.StopCause]int64{api.StopMaxPages: b.MaxPages, api.StopMaxBytes: b.MaxBytes, api.StopMaxSeconds: b.MaxSeconds}[name]
}

// scopeHint names the part of the seed's own site that the scope left out, if it is large.
func (t Tenant) scopeHint(ctx context.Context, c *store.Crawl, status api.Status) (string, error) {
	outside := c.Progress.SkippedBy[api.ReasonScope]
	if !isMuch(outside, c.Progress) || c.Spec.Rules.Mode == api.ScopeDomain || len(status.Scope.Roots) == 0 {
		return "", nil
	}
	root, err := weburl.Parse(status.Scope.Roots[0])
	if err != nil {
		return "", err
	}
	sample, err := t.Store.Pages.URLStatuses(ctx, c, api.OutcomeSkipped, store.Position{}, scopeSample)
	if err != nil {
		return "", err
	}
	var sampled, own int64
	parts, largest, wider := map[string]int{}, "", api.ScopeHost
	for _, fate := range sample {
		u, err := weburl.Parse(fate.URL)
		if err != nil || fate.Reason != api.ReasonScope {
			continue
		}
		sampled++
		part, mode := u.Origin(), api.ScopeDomain
		if u.Origin() == root.Origin() {
			folder, _, _ := strings.Cut(u.Path()[1:], "/")
			part, mode = "/"+folder, api.ScopeHost
		} else if u.Site() != root.Site() || u.Hostname() == root.Hostname() {
			continue
		}
		own++
		parts[part]++
		if parts[part] > parts[largest] {
			largest, wider = part, mode
		}
	}
	own = own * outside / max(sampled, 1)
	if !isMuch(own, c.Progress) {
		return "", nil
	}
	return fmt.Sprintf("The scope left out about %d URLs of this site, such as those under %s; crawl_resume with scope %s takes them up.",
		own, oneline.Shorten(largest, 100), wider), nil
}
