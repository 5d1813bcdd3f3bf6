package visit

import (
	"context"
	"errors"

	"github.com/drover/drover/api"
	"github.com/drover/drover/internal/crawl"
	"github.com/drover/drover/internal/crawl/oneline"
	"github.com/drover/drover/internal/crawl/sitemap"
	"github.com/drover/drover/internal/crawl/weburl"
	"github.com/drover/drover/internal/frontier"
)

// MapVisit takes a URL that a site lists, and returns whether it wants more. landed is where the seed led.
type MapVisit func(landed weburl.URL, entry sitemap.Entry) (more bool)

// Map passes visit the URLs that a site lists, without crawling it: the seed
// and its links, then its sitemaps and llms.txt, as the sitemap rule says. It
// ends when visit wants no more or ctx ends. The problems say what it could not read.
func (v *Visitor) Map(ctx context.Context, caller Caller, seed weburl.URL, rule string, visit MapVisit) ([]api.Problem, error) {
	c, err := v.callerChain(ctx, caller, seed)
	if err != nil {
		return nil, err
	}
	defer c.release()
	a, err := c.follow(ctx, seed, fetchOptions{accept: acceptHTML, maxBytes: v.MaxResponseBytes, want: c.wantsBody})
	if err != nil {
		return nil, c.callerError(seed, err)
	}
	p, err := c.convert(ctx, a)
	if err != nil {
		return nil, err
	}
	m := &mapper{chain: c, landed: a.url, visit: visit, more: true, progress: crawl.Progress{ProblemCounts: map[api.Code]int64{}}}
	refusal := a.refusal()
	if refusal == nil {
		m.list(sitemap.Entry{URL: a.url, Title: p.doc.Title})
	}
	if rule != api.SitemapOnly {
		m.listLinks(p, refusal)
	}
	if rule != api.SitemapSkip {
		m.walkListings(ctx)
	}
	if m.listedBytes == 0 {
		return nil, c.callerError(seed, refusal)
	}
	return m.progress.Problems(), nil
}

// mapper is one call of Map.
type mapper struct {
	chain       *requestChain
	landed      weburl.URL
	visit       MapVisit
	more        bool
	listedBytes int64
	progress    crawl.Progress
}

func (m *mapper) list(entry sitemap.Entry) {
	hidden, err := m.chain.conceal(entry.URL)
	if err != nil {
		m.progress.ProblemCounts[api.CodeURLTooLong]++
		return
	}
	entry.URL = hidden
	entry.Title = oneline.Shorten(m.chain.job.credentials.Secrets().RedactString(entry.Title), titleLength)
	m.listedBytes += frontier.URLSize(entry.URL) + int64(len(entry.Title))
	m.more = m.more && m.visit(m.landed, entry)
}

func (m *mapper) listLinks(seed *page, refusal *failure) {
	counts := m.progress.ProblemCounts
	if refusal != nil {
		counts[refusal.cause.Code]++
		return
	}
	for _, link := range seed.doc.Links {
		m.list(sitemap.Entry{URL: link})
	}
	if seed.doc.Truncated {
		counts[api.CodeTruncated]++
	}
	if seed.doc.MoreLinks {
		counts[api.CodeTooManyLinks]++
	}
	counts[api.CodeURLTooLong] += int64(len(seed.doc.LongLinks))
}

var errEnough = errors.New("no more URLs are wanted")

// walkListings lists the pages in the seed's sitemaps and llms.txt.
func (m *mapper) walkListings(ctx context.Context) {
	queue := m.chain.listingsOf(m.landed)
	queued := map[weburl.URL]bool{}
	for i := 0; i < len(queue) && m.more && ctx.Err() == nil; i++ {
		listing := queue[i]
		if queued[listing] {
			continue
		}
		queued[listing] = true
		err := m.readMapped(ctx, listing, func(entry sitemap.Entry) error {
			if !entry.Sitemap {
				m.list(entry)
			} else if len(queue) < maxListings {
				queue = append(queue, entry.URL)
			}
			if !m.more {
				return errEnough
			}
			return nil
		})
		if err != nil && m.more && ctx.Err() == nil {
			m.noteFailure(listing, err)
		}
	}
}

func (m *mapper) readMapped(ctx context.Context, listing weburl.URL, visit func(sitemap.Entry) error) error {
	m.chain.hops = nil
	a, err := m.chain.follow(ctx, listing, listingOptions)
	if err != nil {
		return err
	}
	if refusal := a.refusal(); refusal != nil {
		return refusal
	}
	before := m.listedBytes
	err = m.chain.scanListing(ctx, a, visit)
	// The caller keeps what was listed, so the next request must not free that.
	m.chain.resources.held = max(0, m.chain.resources.held-2*(m.listedBytes-before))
	return err
}

func (m *mapper) noteFailure(listing weburl.URL, err error) {
	why := m.chain.listingError(listing, err)
	if why == "" {
		return
	}
	m.progress.ProblemCounts[api.CodeSitemapFailed]++
	m.progress.SitemapError = crawl.SitemapError(m.chain.storableURL(listing), why)
}
