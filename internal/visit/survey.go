package visit

import (
	"bytes"
	"context"
	"errors"
	"strings"

	"github.com/google/uuid"
	"golang.org/x/sync/errgroup"

	"github.com/drover/drover/api"
	"github.com/drover/drover/internal/convert/document"
	"github.com/drover/drover/internal/crawl"
	"github.com/drover/drover/internal/crawl/oneline"
	"github.com/drover/drover/internal/crawl/weburl"
	"github.com/drover/drover/internal/fair"
	"github.com/drover/drover/internal/fetch"
	"github.com/drover/drover/internal/fetch/pace"
	"github.com/drover/drover/internal/store"
)

// surveyLane stands in for a lane where a caller waits and nothing is stored.
type surveyLane struct{ ctx context.Context }

func (l surveyLane) Waiting() context.Context { return l.ctx }
func (surveyLane) Scope() *crawl.Scope        { return nil }
func (surveyLane) Spend(int64)                {}
func (surveyLane) MayRequest() bool           { return true }
func (surveyLane) Fetched(weburl.URL) bool    { return false }
func (surveyLane) Enter(api.WaitCode)         {}
func (surveyLane) Leave(api.WaitCode)         {}

// Caller is for whom requests are made that belong to no crawl.
type Caller struct {
	Tenant string
	// Memory is the call's.
	Memory *fair.Hold
}

// survey returns a trip for requests that belong to no crawl, under the same rules.
func (v *Visitor) survey(ctx context.Context, caller Caller, u weburl.URL) (*trip, error) {
	job, err := v.NewJob(&store.Crawl{PublicID: uuid.New(), Tenant: caller.Tenant, URL: u.String(), Spec: crawl.Spec{Scrape: true, Seeds: 1}}, crawl.Secrets{})
	if err != nil {
		return nil, err
	}
	t := job.newTrip(surveyLane{ctx}, caller.Memory)
	t.mustWait = true
	return t, nil
}

// callerError words a trip's error for a caller who is waiting.
func (t *trip) callerError(u weburl.URL, err error) error {
	if skipped, ok := errors.AsType[*skip](err); ok {
		return api.Errorf(api.CodeRobotsDisallowed, "robots.txt forbids %s (%s); choose a URL that it allows", t.shown(skipped.url), skipped.Detail)
	}
	if later, ok := errors.AsType[*pace.PausedError](err); ok {
		return api.Errorf(api.CodeRateLimited, "%s: %v; try again then", u.Hostname(), later)
	}
	return err
}

// Discover looks for Markdown, llms.txt files and sitemaps. It reads only the
// first bytes of each. It is incomplete if ctx or the host's pace cut it short.
func (v *Visitor) Discover(ctx context.Context, caller Caller, u weburl.URL) (found api.Discovery, incomplete bool, _ error) {
	t, err := v.survey(ctx, caller, u)
	if err != nil {
		return found, false, err
	}
	rules, err := t.rules(ctx, u)
	if err != nil {
		return found, false, t.callerError(u, err)
	}
	found = api.Discovery{RequestedURL: u.String(), Markdown: []api.Offer{}, LLMsTxt: []api.Offer{}, Sitemaps: []string{}}
	found.Robots.CrawlDelaySeconds = rules.CrawlDelay.Seconds()
	found.Robots.Allowed, _ = rules.Check(u.Target())

	type question struct {
		url  weburl.URL
		via  string
		into *[]api.Offer
		// offer is the answer.
		offer *api.Offer
		err   error
	}
	var sitemaps []api.Offer
	questions := []question{{url: u, via: "content-negotiation", into: &found.Markdown}}
	ask := func(urls []weburl.URL, via string, into *[]api.Offer) {
		for _, u := range urls {
			questions = append(questions, question{url: u, via: via, into: into})
		}
	}
	ask(markdownPaths(u), "markdown-path", &found.Markdown)
	ask(llmsPaths(u), "", &found.LLMsTxt)
	ask(resolveAll(u, []string{usualSitemap}), "", &sitemaps)
	var group errgroup.Group
	group.SetLimit(v.HostConcurrency)
	for i := range questions {
		q := &questions[i]
		group.Go(func() error {
			q.offer, q.err = t.aside().peek(ctx, q.url, q.via)
			return nil
		})
	}
	_ = group.Wait() // each question keeps its own error
	seen := map[string]bool{}
	for _, q := range questions {
		incomplete = incomplete || q.err != nil
		if q.offer != nil && !seen[q.offer.URL] {
			seen[q.offer.URL], *q.into = true, append(*q.into, *q.offer)
		}
	}
	named := rules.Sitemaps
	for _, offer := range sitemaps {
		named = append(named[:len(named):len(named)], offer.URL)
	}
	for _, location := range resolveAll(u, named) {
		found.Sitemaps = append(found.Sitemaps, t.shown(location).String())
	}
	return found, incomplete, nil
}

// llmsPaths returns an llms.txt at every prefix of u's path, shortest first.
func llmsPaths(u weburl.URL) []weburl.URL {
	prefix := u.Origin() + "/"
	paths := []string{prefix + llmsFile}
	for segment := range strings.SplitSeq(strings.Trim(u.Path(), "/"), "/") {
		if segment != "" && segment != llmsFile {
			prefix += segment + "/"
			paths = append(paths, prefix+llmsFile)
		}
	}
	return resolveAll(u, paths)
}

// peek returns an offer if u is a text file, and Markdown if there is a via. An
// HTML page that a site gives for every path is neither.
func (t *trip) peek(ctx context.Context, u weburl.URL, via string) (*api.Offer, error) {
	defer t.release()
	w := wish{accept: listingWish.accept, maxBytes: document.HeadBytes}
	if via != "" {
		w.accept = acceptMarkdown
	}
	a, err := t.follow(ctx, u, w)
	if isAbsence(err) || err == nil && (a.refusal() != nil || len(bytes.TrimSpace(a.Body)) == 0) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	kind, mediaType := a.classify()
	if kind != document.Markdown && (via != "" || kind != document.Text) {
		return nil, nil
	}
	return &api.Offer{URL: t.shown(a.url).String(), Via: via, ContentType: oneline.Shorten(t.credentials.Secrets().RedactString(mediaType), fieldLength)}, nil
}

// Raw makes one request under robots.txt and the host's pace, with no redirect or retry.
func (v *Visitor) Raw(ctx context.Context, caller Caller, u weburl.URL, args api.ProxyFetchArgs) (raw api.RawAnswer, _ error) {
	t, err := v.survey(ctx, caller, u)
	if err != nil {
		return raw, err
	}
	defer t.release()
	t.credentials = v.Client.WithProxySecrets(fetch.NewCredentials(args.Headers, nil, []string{u.Origin()}), "")
	t.personal = len(args.Headers) > 0
	if err := t.begin(ctx, u, wish{}); err != nil {
		return raw, t.callerError(u, err)
	}
	resp, err := v.Client.Do(ctx, fetch.Request{URL: u, Method: args.Method, Header: t.header(u, wish{accept: "*/*"}), MaxBytes: v.MaxResponseBytes, Memory: &t.use})
	t.release()
	if err != nil {
		return raw, err
	}
	const copies = 8 // decoded, redacted and encoded for the caller
	if err := t.use.Grow(ctx, copies*int64(len(resp.Body))); err != nil {
		return raw, err
	}
	raw = api.RawAnswer{URL: u.String(), StatusCode: resp.Status, Headers: map[string]string{}, Truncated: resp.Truncated}
	for name, values := range resp.Header {
		raw.Headers[strings.ToLower(name)] = string(t.credentials.Redact([]byte(strings.Join(values, ", "))))
	}
	a := answer{resp, u}
	switch kind, _ := a.classify(); {
	case args.Format == "base64" || kind == document.Binary || kind == document.PDF && args.Format != "markdown":
		raw.Base64 = t.credentials.Redact(t.wholeSecrets(resp.Body, resp.Truncated))
	case args.Format == "markdown":
		p, err := t.convert(ctx, a)
		raw.Text = new(string(p.Markdown))
		return raw, err
	default:
		text := document.Decode(resp.Body, resp.Header.Get("Content-Type"), kind)
		raw.Text = new(string(t.credentials.Redact(t.wholeSecrets(text, resp.Truncated))))
	}
	return raw, nil
}
