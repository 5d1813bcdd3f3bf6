package store

import (
	"context"
	"math"

	"github.com/jackc/pgx/v5"

	"github.com/drover/drover/internal/crawl"
	"github.com/drover/drover/internal/weburl"
)

// Position is a place in one outcome's list of URLs.
type Position struct {
	Host string `json:"h,omitempty"`
	Rank int    `json:"r,omitempty"`
	N    int64  `json:"n"`
}

// Fate is what became of a URL.
type Fate struct {
	URL      string
	Outcome  crawl.Outcome
	Kind     Kind
	Reason   crawl.Reason
	Detail   string
	Referrer string
	Depth    int
	Position
}

// fateColumns gives a failed URL its row's error as the detail.
const fateColumns = `u.url, u.outcome, u.kind, u.reason,
	CASE WHEN u.outcome = 'failed' THEN coalesce((SELECT concat_ws(': ', record->'page'->'error'->>'code', record->'page'->'error'->>'message')
		FROM pages WHERE key = u.key AND crawl_id = u.crawl_id LIMIT 1), '') ELSE u.detail END,
	u.referrer, u.depth, u.host, u.rank`

// IsFailedListing reports whether the URL is a sitemap that could not be read whole. Detail says why.
func (f Fate) IsFailedListing() bool { return f.Reason == listingFailed }

// Fate returns what became of u, or ErrNotFound if the crawl never met it.
func (s *Store) Fate(ctx context.Context, c *Crawl, u weburl.URL) (Fate, error) {
	return s.FateOfText(ctx, c, identity(c.Spec.Rules, u))
}

// FateOfText is Fate for the kept beginning of a link that was too long.
func (s *Store) FateOfText(ctx context.Context, c *Crawl, url string) (Fate, error) {
	return first(collect(ctx, s.pool, pgx.RowToStructByPos[Fate],
		`SELECT `+fateColumns+`, u.ord FROM urls u WHERE crawl_id = $1 AND key = $2`, c.ID, textKey(url)))
}

// Fates lists the URLs with an outcome. The remaining ones come by host, each
// host's in the order they will be fetched.
func (s *Store) Fates(ctx context.Context, c *Crawl, outcome crawl.Outcome, after Position, limit int) ([]Fate, error) {
	scan := pgx.RowToStructByPos[Fate]
	switch outcome {
	case crawl.Remaining:
		return collect(ctx, s.pool, scan, `SELECT `+fateColumns+`, u.ord FROM urls u
			WHERE crawl_id = $1 AND outcome = 'remaining' AND kind IN ('seed', 'link') AND (host, rank, ord) > ($2, $3, $4)
			ORDER BY host, rank, ord LIMIT $5`, c.ID, after.Host, max(min(after.Rank, math.MaxInt32), math.MinInt32), after.N, limit)
	case crawl.Skipped:
		return collect(ctx, s.pool, scan, `SELECT `+fateColumns+`, u.ord FROM urls u
			WHERE crawl_id = $1 AND outcome = 'skipped' AND ord > $2 ORDER BY ord LIMIT $3`, c.ID, after.N, limit)
	}
	status := `'stored'`
	if outcome == crawl.Failed {
		status = `'failed'`
	}
	return collect(ctx, s.pool, scan, `SELECT `+fateColumns+`, p.seq FROM pages p,
		LATERAL (SELECT * FROM urls WHERE crawl_id = $1 AND key = p.key LIMIT 1) u
		WHERE p.crawl_id = $1 AND p.status = `+status+` AND p.seq > $2 ORDER BY p.seq LIMIT $3`, c.ID, after.N, limit)
}
