package visit

import (
	"bytes"
	"context"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/drover/drover/api"
	"github.com/drover/drover/internal/convert/document"
	"github.com/drover/drover/internal/convert/markdown"
	"github.com/drover/drover/internal/convert/text"
	"github.com/drover/drover/internal/crawl/oneline"
	"github.com/drover/drover/internal/crawl/weburl"
)

// Discover looks for Markdown, llms.txt files and sitemaps. It reads only the
// first bytes of each. It is incomplete if ctx or the host's pace cut it short.
func (v *Visitor) Discover(ctx context.Context, caller Caller, u weburl.URL) (found api.Discovery, incomplete bool, _ error) {
	c, err := v.callerChain(ctx, caller, u)
	if err != nil {
		return found, false, err
	}
	rules, err := c.rules(ctx, u)
	if err != nil {
		return found, false, c.callerError(u, err)
	}
	found = api.Discovery{RequestedURL: u.String(), Markdown: []api.Offer{}, LLMsTxt: []api.Offer{}, Sitemaps: []string{}}
	found.Robots.CrawlDelaySeconds = rules.CrawlDelay.Seconds()
	found.Robots.Allowed, _ = rules.Check(u.Target())

	type lookup struct {
		url  weburl.URL
		via  string
		into *[]api.Offer
		// offer and err are what came of asking for url.
		offer *api.Offer
		err   error
	}
	var sitemaps []api.Offer
	lookups := []lookup{{url: u, via: "content-negotiation", into: &found.Markdown}}
	lookFor := func(urls []weburl.URL, via string, into *[]api.Offer) {
		for _, u := range urls {
			lookups = append(lookups, lookup{url: u, via: via, into: into})
		}
	}
	lookFor(markdownPaths(u), "markdown-path", &found.Markdown)
	lookFor(llmsPaths(u), "", &found.LLMsTxt)
	lookFor(resolveAll(u, []string{usualSitemap}), "", &sitemaps)
	var group errgroup.Group
	group.SetLimit(v.HostConcurrency)
	for i := range lookups {
		l := &lookups[i]
		group.Go(func() error {
			l.offer, l.err = c.subRequest().peek(ctx, l.url, l.via)
			return nil
		})
	}
	_ = group.Wait() // each lookup keeps its own error
	seen := map[string]bool{}
	for _, l := range lookups {
		incomplete = incomplete || l.err != nil
		if l.offer != nil && !seen[l.offer.URL] {
			seen[l.offer.URL] = true
			*l.into = append(*l.into, *l.offer)
		}
	}
	named := slices.Clone(rules.Sitemaps)
	for _, offer := range sitemaps {
		named = append(named, offer.URL)
	}
	for _, location := range resolveAll(u, named) {
		found.Sitemaps = append(found.Sitemaps, c.storableURL(location).String())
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
func (c *requestChain) peek(ctx context.Context, u weburl.URL, via string) (*api.Offer, error) {
	defer c.release()
	opts := fetchOptions{accept: listingOptions.accept, maxBytes: document.HeadBytes}
	if via != "" {
		opts.accept = acceptMarkdown
	}
	a, err := c.follow(ctx, u, opts)
	if isAbsence(err) || err == nil && (a.refusal() != nil || len(bytes.TrimSpace(a.Body)) == 0) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	docType, mediaType := a.classify()
	if docType != markdown.Type && (via != "" || docType != text.Type) {
		return nil, nil
	}
	mediaType = c.job.credentials.Secrets().RedactString(mediaType)
	return &api.Offer{URL: c.storableURL(a.url).String(), Via: via, ContentType: oneline.Shorten(mediaType, fieldLength)}, nil
}
