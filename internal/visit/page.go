package visit

import (
	"context"
	"errors"
	"net/http"

	"github.com/drover/drover/api"

	"github.com/drover/drover/internal/browser"
	"github.com/drover/drover/internal/convert/document"
	"github.com/drover/drover/internal/crawl/weburl"
	"github.com/drover/drover/internal/frontier"
	"github.com/drover/drover/internal/store"
)

const (
	acceptHTML     = "text/html, application/xhtml+xml, */*;q=0.8"
	acceptMarkdown = "text/markdown, text/html;q=0.9, */*;q=0.8"
)

// page fetches the claimed URL as a page.
func (t *trip) page(ctx context.Context) (frontier.Result, error) {
	// Its lane may have had no time to screen it.
	if t.claim.Kind == store.Link {
		if err := t.screen(ctx, t.claim.URL); err != nil {
			return frontier.Result{}, err
		}
	}
	w := wish{accept: acceptHTML, maxBytes: t.MaxResponseBytes, want: t.wantsBody, admit: t.admit}
	// A script can change a page whose HTML has not changed.
	if !t.spec.Renders() {
		w.since = t.claim.Baseline
		if t.spec.Options.PreferMarkdown {
			w.accept = acceptMarkdown
		}
	}
	for u := t.claim.URL; ; {
		a, err := t.follow(ctx, u, w)
		if err != nil {
			return frontier.Result{}, err
		}
		if a.Status == http.StatusNotModified && w.since != nil && len(t.hops) == 1 {
			return t.unchanged(), nil
		}
		if refusal := a.refusal(); refusal != nil {
			return frontier.Result{}, t.inspect(ctx, a, refusal)
		}
		t.spend(int64(len(a.Body)))
		p, err := t.read(ctx, a)
		if err != nil {
			return frontier.Result{}, err
		}
		if !p.Refresh.IsZero() && p.Refresh != a.url && p.rendered == nil {
			t.keepCookies(a.url, a.Header)
			u = p.Refresh
			continue
		}
		if t.spec.Options.PreferMarkdown {
			if err := t.preferMarkdown(ctx, p); err != nil {
				return frontier.Result{}, err
			}
		}
		return t.result(ctx, p)
	}
}

// wantsBody downloads a binary only for rawData.
func (t *trip) wantsBody(u weburl.URL, header http.Header, head []byte) bool {
	contentType := header.Get("Content-Type")
	if t.spec.Wants(api.FormatRawData) {
		return true
	}
	if head == nil {
		return !document.DeclaredBinary(contentType)
	}
	kind, _ := document.Classify(contentType, u, head)
	return kind != document.Binary
}

// admit refuses a redirect that leaves the scope, or leads to a stored page.
func (t *trip) admit(ctx context.Context, u weburl.URL) error {
	if err := t.inScope(ctx, u); err != nil || u == t.claim.URL {
		return err
	}
	stored, err := t.Store.Stored(ctx, t.crawl, u)
	// A seed goes on, since where it ends decides its scope.
	if stored && t.claim.Kind != store.Seed {
		return alreadyStored(t.claim, u)
	}
	return err
}

func (t *trip) inScope(ctx context.Context, u weburl.URL) error {
	if t.claim.Kind == store.Seed || u == t.claim.URL {
		return nil
	}
	if outside := t.lane.Scope().Check(u); outside.Reason != "" {
		return &skip{Skip: outside, url: u}
	}
	return t.screen(ctx, u)
}

// screen returns a *skip if the crawl's patterns leave u out.
func (t *trip) screen(ctx context.Context, u weburl.URL) error {
	// Only regular expressions can take long.
	if t.spec.Rules.Regexps != nil {
		release, err := t.Cores.Acquire(ctx, t.key)
		if err != nil {
			return err
		}
		defer release()
	}
	if excluded := t.filter.Check(u); excluded.Reason != "" {
		return &skip{Skip: excluded, url: u}
	}
	return nil
}

// unchanged is the result of a 304: the stored row, as of now.
func (t *trip) unchanged() frontier.Result {
	record := *t.claim.Baseline
	now := newRecord(t.claim, t.claim.URL, record.Page.StatusCode).Page
	record.Page.RequestedURL, record.Page.FetchedAt = now.RequestedURL, now.FetchedAt
	return frontier.Result{Record: &record}
}

// inspect tells a bot challenge from an ordinary refusal. Trying again would not pass one.
func (t *trip) inspect(ctx context.Context, a answer, refusal *failure) error {
	if !mayChallenge(a.Status) || len(a.Body) == 0 {
		return refusal
	}
	if p, err := t.convert(ctx, a); err == nil && p.isChallenge() {
		refusal.warning, refusal.transient = p.Warning, false
		refusal.warningCode = p.WarningCode
	}
	return refusal
}

// read converts an answer, through the browser if the crawl asks for one.
func (t *trip) read(ctx context.Context, a answer) (*page, error) {
	if kind, _ := a.classify(); kind != document.HTML || !t.spec.Renders() {
		return t.convert(ctx, a)
	}
	t.release()
	t.lane.Enter(api.WaitBrowser)
	rendered, err := t.Renderer.Render(ctx, browser.Request{
		Tenant: t.key.Tenant, Session: t.key.Job, URL: a.url, Options: t.spec.Options, Credentials: t.credentials,
		Screenshot: t.spec.Wants(api.FormatScreenshot), PDF: t.spec.Wants(api.FormatPDF), MaxBytes: t.MaxResponseBytes,
		Document: a.Response, Cookies: t.cookies(a.url), Navigate: t.navigate,
	})
	t.lane.Leave(api.WaitBrowser)
	if rendered != nil {
		t.spend(rendered.Bytes)
	}
	if _, ours := errors.AsType[*failure](err); !ours {
		if cause, ok := errors.AsType[*api.Error](err); ok {
			err = &failure{cause: cause, url: a.url, transient: cause.Code != api.CodeUnreadable && cause.Code != api.CodeBlockedAddress && cause.Code != api.CodeTLS}
		}
	}
	if err != nil {
		return nil, err
	}
	if err := t.use.Grow(ctx, renderedSize(rendered)); err != nil {
		return nil, err
	}
	shown := *a.Response
	shown.Status, shown.Body, shown.Truncated = rendered.Status, rendered.HTML, a.Truncated || rendered.Truncated
	shown.Header = http.Header{"Content-Type": {"text/html; charset=utf-8"}, "X-Robots-Tag": a.Header["X-Robots-Tag"]}
	if refusal := (answer{&shown, rendered.URL}).refusal(); refusal != nil {
		return nil, refusal
	}
	p, err := t.convert(ctx, answer{&shown, rendered.URL})
	if err == nil {
		p.rendered, p.raw = rendered, a.Body
	}
	return p, err
}

// renderedSize is the memory of a rendering, with room to compress it.
func renderedSize(r *browser.Result) int64 {
	size := len(r.HTML) + len(r.Screenshot) + len(r.PDF)
	for _, picture := range r.ActionScreenshots {
		size += len(picture)
	}
	return 2 * int64(size)
}

// navigate clears a navigation that a rendered page makes, as if it were a redirect.
func (t *trip) navigate(ctx context.Context, u weburl.URL) (done func(), err error) {
	if err := t.inScope(ctx, u); err != nil {
		return nil, err
	}
	own := t.aside()
	if err := own.begin(ctx, u, wish{}); err != nil {
		own.release()
		return nil, err
	}
	return own.permit.Release, nil
}
