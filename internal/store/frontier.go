package store

import (
	"context"
	"crypto/sha256"
	"time"

	"github.com/drover/drover/api"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgtype"

	"github.com/drover/drover/internal/crawl"
	"github.com/drover/drover/internal/crawl/weburl"
)

// Key identifies a URL within a crawl. It is a hash, since an index entry
// cannot hold a long URL.
type Key = [16]byte

// KeyOf returns u's key under a crawl's rules.
func KeyOf(rules api.Rules, u weburl.URL) Key { return textKey(identity(rules, u)) }

func identity(rules api.Rules, u weburl.URL) string {
	if rules.IgnoreQuery {
		u = u.WithoutQuery()
	}
	return u.String()
}

func textKey(url string) Key {
	sum := sha256.Sum256([]byte(url))
	return Key(sum[:])
}

// Kind is the part a URL plays in a crawl.
type Kind string

// The kinds. A listing is a sitemap or llms.txt: it takes no row. A late one is
// read only when no page is waiting, so that a small crawl of a huge site does
// not begin with hundreds of sitemaps.
const (
	Seed        Kind = "seed"
	Link        Kind = "link"
	Listing     Kind = "listing"
	LateListing Kind = "late"
)

// Lists reports whether the URL names pages, rather than being one.
func (k Kind) Lists() bool { return k == Listing || k == LateListing }

// listed is the outcome of a listing that has been read.
const listed api.Outcome = "listed"

// listingFailed is the reason of one that could not be read whole.
const listingFailed api.Reason = "failed"

// A host's URLs are fetched by rank, which for links grows with depth.
const (
	seedRank    = -100
	listingRank = -50
	lateRank    = 1 << 30
	// variantPenalty puts one more view of a page behind new pages.
	variantPenalty = 8
)

// entry is a row of urls.
type entry struct {
	tid       pgtype.TID // invalid until the row is inserted
	key       Key
	ord       int64
	notBefore time.Time
	depth     int
	rank      int
	tries     int
	kind      Kind
	outcome   api.Outcome
	host      string
	url       string
	referrer  string
	skip      crawl.Skip
	edited    bool
}

// frontier is the part of a crawl's URLs that one transaction works on. Rows
// are read, edited in memory and written back, and the crawl's counts follow
// from the edits, so the two cannot disagree.
type frontier struct {
	*change
	entries        map[Key]*entry
	added, changed []*entry
}

func newFrontier(c *change) *frontier { return &frontier{change: c, entries: map[Key]*entry{}} }

const entryColumns = `u.ctid, u.key, u.ord, u.not_before, u.depth, u.rank, u.tries, u.kind, u.outcome, u.referrer, u.reason, u.detail`

func (e *entry) fields() []any {
	return []any{&e.tid, &e.key, &e.ord, &e.notBefore, &e.depth, &e.rank, &e.tries,
		(*string)(&e.kind), (*string)(&e.outcome), &e.referrer, (*string)(&e.skip.Reason), &e.skip.Detail}
}

func scanEntry(row pgx.CollectableRow) (*entry, error) {
	e := &entry{}
	return e, row.Scan(e.fields()...)
}

// load reads the rows that exist for keys. The LIMIT keeps the planner to one
// index probe a key, whatever it believes of the crawl's size.
func (f *frontier) load(ctx context.Context, keys []Key) error {
	if len(keys) == 0 {
		return nil
	}
	entries, err := collect(ctx, f.tx, scanEntry, `SELECT `+entryColumns+` FROM unnest($2::uuid[]) AS asked (key),
		LATERAL (SELECT ctid, * FROM urls WHERE crawl_id = $1 AND key = asked.key LIMIT 1) u`, f.ID, keys)
	for _, e := range entries {
		f.entries[e.key] = e
	}
	return err
}

// add inserts a URL that the crawl has not met.
func (f *frontier) add(e *entry) *entry {
	f.Progress.URLs++
	e.ord, e.edited, e.notBefore = f.Progress.URLs, true, time.Unix(0, 0)
	f.entries[e.key] = e
	f.added = append(f.added, e)
	f.charge(int64(len(e.url) + len(e.referrer)))
	f.tally(e, +1)
	return e
}

// edit changes a row.
func (f *frontier) edit(e *entry, edit func()) {
	f.tally(e, -1)
	edit()
	f.tally(e, +1)
	if !e.edited {
		e.edited = true
		f.changed = append(f.changed, e)
	}
}

func (f *frontier) decide(e *entry, outcome api.Outcome, skip crawl.Skip) {
	f.edit(e, func() { e.outcome, e.skip = outcome, skip })
}

func outcomeOf(skip crawl.Skip) api.Outcome {
	if skip.Reason != "" {
		return api.OutcomeSkipped
	}
	return api.OutcomeRemaining
}

func (f *frontier) tally(e *entry, n int64) {
	tally(&f.Progress, e.kind, e.outcome, e.skip.Reason, n)
}

// tally counts n URLs of one sort.
func tally(p *crawl.Progress, kind Kind, outcome api.Outcome, reason api.Reason, n int64) {
	switch outcome {
	case api.OutcomeStored:
		p.Stored += n
	case api.OutcomeFailed:
		p.Failed += n
	case api.OutcomeSkipped:
		count(&p.SkippedBy, reason, n)
	case listed:
		if reason == listingFailed {
			count(&p.ProblemCounts, api.CodeSitemapFailed, n)
		}
	case api.OutcomeRemaining:
		if kind.Lists() {
			p.Listings += n
		} else {
			p.Remaining += n
		}
		if kind == Seed || kind == Listing {
			p.Leading += n
		}
	}
}

func count[K comparable](counts *map[K]int64, key K, n int64) {
	if *counts == nil {
		*counts = map[K]int64{}
	}
	(*counts)[key] += n
	if (*counts)[key] == 0 {
		delete(*counts, key)
	}
}

// flush writes the edits. The frontier must not be used afterwards.
func (f *frontier) flush(ctx context.Context) error {
	if len(f.added) > 0 {
		_, err := f.tx.CopyFrom(ctx, pgx.Identifier{"urls"},
			[]string{"crawl_id", "ord", "key", "depth", "rank", "kind", "outcome", "host", "url", "referrer", "reason", "detail"},
			pgx.CopyFromSlice(len(f.added), func(i int) ([]any, error) {
				e := f.added[i]
				return []any{f.ID, e.ord, e.key, e.depth, e.rank, string(e.kind), string(e.outcome), e.host, e.url,
					e.referrer, string(e.skip.Reason), e.skip.Detail}, nil
			}))
		if err != nil {
			return err
		}
	}
	if len(f.changed) == 0 {
		return nil
	}
	// A ctid is stable here: nothing else changes these rows while we hold the lock.
	_, err := f.tx.Exec(ctx, `
		UPDATE urls SET not_before = e.not_before, depth = e.depth, rank = e.rank, tries = e.tries, kind = e.kind,
			outcome = e.outcome, referrer = e.referrer, reason = e.reason, detail = e.detail
		FROM unnest($1::tid[], $2::timestamptz[], $3::int[], $4::int[], $5::int[], $6::text[], $7::text[], $8::text[], $9::text[], $10::text[])
			AS e (tid, not_before, depth, rank, tries, kind, outcome, referrer, reason, detail)
		WHERE urls.ctid = e.tid`,
		column(f.changed, func(e *entry) pgtype.TID { return e.tid }),
		column(f.changed, func(e *entry) time.Time { return e.notBefore }),
		column(f.changed, func(e *entry) int { return e.depth }),
		column(f.changed, func(e *entry) int { return e.rank }),
		column(f.changed, func(e *entry) int { return e.tries }),
		column(f.changed, func(e *entry) string { return string(e.kind) }),
		column(f.changed, func(e *entry) string { return string(e.outcome) }),
		column(f.changed, func(e *entry) string { return e.referrer }),
		column(f.changed, func(e *entry) string { return string(e.skip.Reason) }),
		column(f.changed, func(e *entry) string { return e.skip.Detail }))
	return err
}

// hosts lists up to limit hosts with URLs remaining, by name. It steps through
// the index from host to host, and so never reads their URLs.
func (c *change) hosts(ctx context.Context, limit int) ([]string, error) {
	return collect(ctx, c.tx, pgx.RowTo[string], `
		WITH RECURSIVE found (host) AS (
			SELECT '' COLLATE "C"
			UNION ALL
			SELECT (SELECT host FROM urls WHERE crawl_id = $1 AND outcome = 'remaining' AND host > found.host ORDER BY host LIMIT 1)
			FROM found WHERE found.host IS NOT NULL)
		SELECT host FROM found WHERE host <> '' LIMIT $2`, c.ID, limit)
}
