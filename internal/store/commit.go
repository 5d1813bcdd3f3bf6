package store

import (
	"context"
	"hash/maphash"

	"github.com/drover/drover/internal/crawl"
	"github.com/drover/drover/internal/weburl"
)

const (
	// seenLimit bounds a lane's memory of links to about 10 MB.
	seenLimit = 400_000
	// earlyListings of those that one file names are read before any page.
	earlyListings = 8
	// listingNesting ends a chain of sitemap indexes.
	listingNesting = 6
)

// discovery is a link that the lane has not committed at this depth before.
type discovery struct {
	key    Key
	url    weburl.URL
	result *Result
	kind   Kind
}

// commit writes a batch: page rows, their content, new URLs and the counts.
func (l *Lane) commit(ctx context.Context, c *change, turn Turn, reply *Reply) error {
	if err := l.followScope(ctx, c, turn.Results); err != nil {
		return err
	}
	var keys []Key
	var contents []Content
	for _, r := range turn.Results {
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
	found := l.discoveries(c.Spec, turn.Results)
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
	for i := range turn.Results {
		if err := pages.conclude(ctx, &turn.Results[i]); err != nil {
			return err
		}
	}
	for _, d := range found {
		if e := l.admit(f, d); e != nil && e.outcome == crawl.Remaining {
			reply.Grown[d.url.HostPort()] = true
		}
	}
	if err := pages.flushAll(ctx); err != nil {
		return err
	}
	return l.widenScope(ctx, c, reply)
}

func (r *Result) redirected() bool { return !r.Final.IsZero() && r.Final != r.Claim.URL }

// page is the URL that a result's links were found on.
func (r *Result) page() weburl.URL {
	if r.Record != nil && r.redirected() {
		return r.Final
	}
	return r.Claim.URL
}

// linkDepth is one more than the page's, but a redirect is not a link.
func (r *Result) linkDepth() int {
	if r.Skip.Reason == crawl.ByRedirect {
		return r.Claim.Depth
	}
	return r.Claim.Depth + 1
}

func (l *Lane) discoveries(spec crawl.Spec, results []Result) (found []discovery) {
	if len(l.seen) > seenLimit {
		clear(l.seen)
	}
	note := func(r *Result, u weburl.URL, kind Kind, depth int) {
		id := identity(spec.Rules, u)
		if kind.Lists() {
			id = u.String() // sitemap.xml?page=2 is another file, even with ignoreQuery
		}
		hash := maphash.String(l.seed, id)
		if least, ok := l.seen[hash]; !ok || int32(depth) < least {
			l.seen[hash] = int32(depth)
			found = append(found, discovery{key: textKey(id), url: u, result: r, kind: kind})
		}
	}
	for i := range results {
		r := &results[i]
		// Listings come first, so that a link to one does not make it a page.
		for n, u := range r.Listings {
			if n < earlyListings && r.Claim.Kind != LateListing {
				note(r, u, Listing, 0)
			} else {
				note(r, u, LateListing, 0)
			}
		}
		if spec.FollowsLinks() || r.Record == nil {
			for _, u := range r.Links {
				note(r, u, Link, r.linkDepth())
			}
		}
	}
	return found
}

// admit adds a discovery to the frontier, or shortens the way to a known URL.
func (l *Lane) admit(f *frontier, d discovery) *entry {
	from, claim := d.result.page(), d.result.Claim
	depth, rank := d.result.linkDepth(), max(claim.Rank%lateRank, 0)+1
	if claim.Kind.Lists() {
		rank = 1
	}
	if e := f.entries[d.key]; e != nil {
		if d.kind == Link && depth < e.depth && e.outcome != crawl.Stored && e.outcome != crawl.Failed {
			f.edit(e, func() { e.depth, e.rank, e.referrer = depth, min(e.rank, rank), from.String() })
			return e
		}
		return nil
	}
	e := &entry{key: d.key, kind: d.kind, host: d.url.HostPort(), url: d.url.String(), referrer: from.String(), outcome: crawl.Remaining}
	if d.kind.Lists() {
		// A listing's rank is its kind's, plus how deeply it is nested.
		bases := map[Kind]int{Listing: listingRank, LateListing: lateRank}
		nesting := 0
		if claim.Kind.Lists() {
			nesting = claim.Rank - bases[claim.Kind] + 1
		}
		if nesting > listingNesting {
			return nil
		}
		e.rank = bases[d.kind] + nesting
		return f.add(e)
	}
	if e.skip = l.scope.Check(d.url); e.skip.Reason == "" {
		e.skip = l.screen(from, d.url)
	}
	if weburl.Variant(from, d.url) {
		rank += variantPenalty
	}
	e.depth, e.rank, e.outcome = depth, rank, outcomeOf(e.skip)
	return f.add(e)
}
