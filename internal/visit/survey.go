package visit

import (
	"bytes"
	"context"
	"errors"
	"strings"

	"github.com/google/uuid"
	"golang.org/x/sync/errgroup"

	"github.com/drover/drover/internal/api"
	"github.com/drover/drover/internal/crawl"
	"github.com/drover/drover/internal/document"
	"github.com/drover/drover/internal/fetch"
	"github.com/drover/drover/internal/pace"
	"github.com/drover/drover/internal/sitemap"
	"github.com/drover/drover/internal/store"
	"github.com/drover/drover/internal/weburl"
)

// surveyLane stands in for a lane where a caller waits and nothing is stored.
type surveyLane struct{ ctx context.Context }

func (l surveyLane) Waiting() context.Context { return l.ctx }
func (surveyLane) Scope() *crawl.Scope        { return nil }
func (surveyLane) Spend(int64)                {}
func (surveyLane) MayRequest() bool           { return true }
func (surveyLane) Fetched(weburl.URL) bool    { return false }

// survey returns a trip for requests that belong to no crawl, under the same rules.
func (v *Visitor) survey(ctx context.Context, options crawl.Options) (*trip, error) {
	job, err := v.NewJob(&store.Crawl{PublicID: uuid.New(), Spec: crawl.Spec{Scrape: true, Seeds: 1, Options: options}}, crawl.Secrets{})
	return &trip{Job: job, lane: surveyLane{ctx}, insist: true}, err
}

// callerError words a trip's error for a caller who is waiting.
func callerError(u weburl.URL, err error) error {
	if skipped, ok := errors.AsType[*skip](err); ok {
		return crawl.Errorf(crawl.RobotsDisallowed, "robots.txt forbids %s (%s); choose a URL that it allows", skipped.url, skipped.Detail)
	}
	if later, ok := errors.AsType[*pace.Later](err); ok {
		return crawl.Errorf(crawl.RateLimited, "%s: %v; try again then", u.Hostname(), later)
	}
	return err
}

// Discover looks for Markdown, llms.txt files and sitemaps. It reads only the
// first bytes of each. It is incomplete if ctx or the host's pace cut it short.
func (v *Visitor) Discover(ctx context.Context, u weburl.URL) (found api.Discovery, incomplete bool, _ error) {
	t, err := v.survey(ctx, crawl.Options{})
	if err != nil {
		return found, false, err
	}
	rules, err := t.rules(ctx, u)
	if err != nil {
		return found, false, callerError(u, err)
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
	ask(resolveAll(u, []string{"/sitemap.xml"}), "", &sitemaps)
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
		found.Sitemaps = append(found.Sitemaps, location.String())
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
	return &api.Offer{URL: a.url.String(), Via: via, ContentType: crawl.Shorten(mediaType, fieldLength)}, nil
}

// Map passes visit the URLs that a site lists, without crawling it: the seed
// and its links, then its sitemaps and llms.txt, as the sitemap rule says. It
// ends when visit returns false or ctx does. landed is where the seed led.
func (v *Visitor) Map(ctx context.Context, seed weburl.URL, rule string, visit func(landed weburl.URL, entry sitemap.Entry) bool) error {
	t, err := v.survey(ctx, crawl.Options{})
	if err != nil {
		return err
	}
	defer t.release()
	a, err := t.follow(ctx, seed, wish{accept: acceptHTML, maxBytes: v.MaxResponseBytes, want: t.wantsBody})
	if err != nil {
		return callerError(seed, err)
	}
	p, err := t.convert(ctx, a)
	if err != nil {
		return err
	}
	more, listed := true, false
	list := func(entry sitemap.Entry) { more, listed = more && visit(a.url, entry), true }
	refusal := a.refusal()
	if refusal == nil {
		list(sitemap.Entry{URL: a.url, Title: crawl.Shorten(p.Title, titleLength)})
	}
	if rule != crawl.SitemapOnly && refusal == nil {
		for _, link := range p.Links {
			list(sitemap.Entry{URL: link})
		}
	}
	if rule != crawl.SitemapSkip && more {
		t.walkListings(ctx, a.url, func(entry sitemap.Entry) bool { list(entry); return more })
	}
	if !listed {
		return callerError(seed, refusal)
	}
	return nil
}

// walkListings passes visit the pages in a seed's sitemaps and llms.txt, until it returns false.
func (t *trip) walkListings(ctx context.Context, seed weburl.URL, visit func(sitemap.Entry) bool) {
	queue, queued, more := t.listingsOf(seed), map[weburl.URL]bool{}, true
	for i := 0; i < len(queue) && more && ctx.Err() == nil; i++ {
		if queued[queue[i]] {
			continue
		}
		queued[queue[i]] = true
		t.release()
		t.hops = nil
		if a, err := t.follow(ctx, queue[i], listingWish); err == nil && a.refusal() == nil {
			_, _ = sitemap.Read(ctx, bytes.NewReader(a.Body), a.url, func(entry sitemap.Entry) { // what was read before a fault still counts
				if entry.Title = crawl.Shorten(entry.Title, titleLength); entry.Sitemap {
					queue = append(queue, entry.URL)
				} else {
					more = more && visit(entry)
				}
			})
		}
	}
}

// Raw makes one request under robots.txt and the host's pace, with no redirect or retry.
func (v *Visitor) Raw(ctx context.Context, u weburl.URL, args api.ProxyFetchArgs) (raw api.RawAnswer, _ error) {
	t, err := v.survey(ctx, crawl.Options{})
	if err != nil {
		return raw, err
	}
	defer t.release()
	t.credentials = fetch.NewCredentials(args.Headers, nil, []string{u.Origin()})
	if err := t.begin(ctx, u, wish{}); err != nil {
		return raw, callerError(u, err)
	}
	resp, err := v.Client.Do(ctx, fetch.Request{URL: u, Method: args.Method, Header: t.header(u, wish{accept: "*/*"}), MaxBytes: v.MaxResponseBytes})
	if err != nil {
		return raw, err
	}
	raw = api.RawAnswer{URL: u.String(), StatusCode: resp.Status, Headers: map[string]string{}, Truncated: resp.Truncated}
	for name, values := range resp.Header {
		raw.Headers[strings.ToLower(name)] = string(t.credentials.Redact([]byte(strings.Join(values, ", "))))
	}
	a := answer{resp, u}
	switch kind, _ := a.classify(); {
	case args.Format == "base64" || kind == document.Binary || kind == document.PDF && args.Format != "markdown":
		raw.Base64 = t.credentials.Redact(resp.Body)
	case args.Format == "markdown":
		p, err := t.convert(ctx, a)
		raw.Text = new(string(p.Markdown))
		return raw, err
	default:
		raw.Text = new(string(t.credentials.Redact(document.Decode(resp.Body, resp.Header.Get("Content-Type"), kind))))
	}
	return raw, nil
}
