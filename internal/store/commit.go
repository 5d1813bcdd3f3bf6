package store

import (
	"cmp"
	"context"
	"sync"

	"github.com/drover/drover/api"

	"github.com/drover/drover/internal/crawl"
	"github.com/drover/drover/internal/crawl/weburl"
)

const (
	// listingNesting ends a chain of sitemap indexes.
	listingNesting = 6
	// Of the URLs that a crawl leaves out and could find again or never use, it
	// records spareURLs, and spareURLsPerPage more for each page.
	spareURLs        = 10_000
	spareURLsPerPage = 10
)

// commit writes a batch: page rows, their content, new URLs and the counts.
func (l *Lane) commit(ctx context.Context, c *change, results []Result, found []discovery, reply *CommitResult) error {
	if err := l.followScope(ctx, c, results); err != nil {
		return err
	}
	var keys []Key
	var contents []Content
	for _, r := range results {
		keys = append(keys, r.Claim.Key)
		if r.redirected() {
			keys = append(keys, KeyOf(c.Spec.Rules, r.Final))
		}
		if r.Record != nil {
			contents = append(contents, r.Record.Contents...)
		}
		for _, link := range r.LongLinks {
			keys = append(keys, textKey(link))
		}
	}
	for _, d := range found {
		keys = append(keys, d.key)
	}
	f := newFrontier(c)
	if err := f.load(ctx, keys); err != nil {
		return err
	}
	blobs, err := newBlobWriter(ctx, c, contents)
	if err != nil {
		return err
	}
	pages := &pageWriter{frontier: f, blobs: blobs}
	for i := range results {
		if err := pages.conclude(ctx, &results[i]); err != nil {
			return err
		}
	}
	settled := sync.OnceValue(l.scope.Settled)
	for _, d := range found {
		if e := l.admit(f, d, settled); e != nil && e.outcome == api.OutcomeRemaining {
			reply.Grown[d.url.HostPort()] = true
		}
	}
	if err := pages.flushAll(ctx); err != nil {
		return err
	}
	return l.widenScope(ctx, c, reply)
}

// admit adds a discovery to the frontier, or shortens the way to a known URL.
func (l *Lane) admit(f *frontier, d discovery, settled func() *crawl.Scope) *entry {
	from, claim := d.result.page(), d.result.Claim
	depth, rank := d.result.linkDepth(), max(claim.Rank%lateRank, 0)+1
	if claim.Kind.Lists() {
		rank = 1
	}
	if e := f.entries[d.key]; e != nil {
		if d.kind == Link && depth < e.depth && e.outcome != api.OutcomeStored && e.outcome != api.OutcomeFailed {
			f.edit(e, func() { e.depth, e.rank, e.referrer = depth, min(e.rank, rank), from.String() })
			return e
		}
		return nil
	}
	e := &entry{key: d.key, kind: d.kind, host: d.url.HostPort(), url: d.url.String(), referrer: from.String(), outcome: api.OutcomeRemaining}
	if d.url.HasLongHost() {
		// The index of remaining URLs could not hold it.
		e.kind, e.depth, e.outcome, e.skip = Link, depth, api.OutcomeSkipped, crawl.Skip{Reason: api.ReasonTooLong, Detail: weburl.ErrLongHost.Error()}
		return f.add(e)
	}
	if d.kind.Lists() {
		// A listing's rank is its kind's, plus how deeply it is nested.
		bases := map[Kind]int{Listing: listingRank, LateListing: lateRank}
		nesting := 0
		if claim.Kind.Lists() {
			nesting = claim.Rank - bases[claim.Kind] + 1
		}
		e.rank = bases[d.kind] + nesting
		if nesting > listingNesting {
			e.outcome, e.skip = listed, crawl.Skip{Reason: listingFailed, Detail: "it lies too deep in a chain of sitemap indexes"}
		}
		return f.add(e)
	}
	e.skip = cmp.Or(l.scope.Check(d.url), d.skip)
	if l.isSpare(&f.Progress, d, e.skip, settled) {
		f.Progress.Unrecorded++
		return nil
	}
	if weburl.Variant(from, d.url) {
		rank += variantPenalty
	}
	e.depth, e.rank, e.outcome = depth, rank, outcomeOf(e.skip)
	return f.add(e)
}

// isSpare reports whether a URL that is left out need not be recorded, as the crawl
// has many such. A wider scope reads the listings again, and never reaches another site.
func (l *Lane) isSpare(p *crawl.Progress, d discovery, skip crawl.Skip, settled func() *crawl.Scope) bool {
	if skip.Reason != api.ReasonScope && skip.Reason != api.ReasonExcluded {
		return false
	}
	if p.SkippedBy[api.ReasonScope]+p.SkippedBy[api.ReasonExcluded] < spareURLs+spareURLsPerPage*p.Stored {
		return false
	}
	// The scope may yet widen to it by itself.
	if skip.Reason == api.ReasonScope && settled().Check(d.url).Reason == "" {
		return false
	}
	return d.result.Claim.Kind.Lists() || !l.scope.HasSite(d.url)
}
