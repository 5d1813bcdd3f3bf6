package store

import (
	"context"
	"math"

	"github.com/drover/drover/api"

	"github.com/jackc/pgx/v5"

	"github.com/drover/drover/internal/crawl/weburl"
)

// Position is a place in one outcome's list of URLs.
type Position struct {
	Host string `json:"h,omitempty"`
	Rank int    `json:"r,omitempty"`
	N    int64  `json:"n"`
}

// URLStatus is what became of a URL.
type URLStatus struct {
	URL      string
	Outcome  api.Outcome
	Kind     Kind
	Reason   api.Reason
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
func (f URLStatus) IsFailedListing() bool { return f.Reason == listingFailed }

// URLStatus returns what became of u, or ErrNotFound if the crawl never met it.
func (s *Store) URLStatus(ctx context.Context, c *Crawl, u weburl.URL) (URLStatus, error) {
	return s.URLStatusOfText(ctx, c, identity(c.Spec.Rules, u))
}

// URLStatusOfText is URLStatus for the kept beginning of a link that was too long.
func (s *Store) URLStatusOfText(ctx context.Context, c *Crawl, url string) (URLStatus, error) {
	return first(collect(ctx, s.pool, pgx.RowToStructByPos[URLStatus],
		`SELECT `+fateColumns+`, u.ord FROM urls u WHERE crawl_id = $1 AND key = $2`, c.ID, textKey(url)))
}

// URLStatuses lists the URLs with an outcome. The remaining ones come by host, each
// host's in the order they will be fetched.
func (s *Store) URLStatuses(ctx context.Context, c *Crawl, outcome api.Outcome, after Position, limit int) ([]URLStatus, error) {
	scan := pgx.RowToStructByPos[URLStatus]
	switch outcome {
	case api.OutcomeRemaining:
		return collect(ctx, s.pool, scan, `SELECT `+fateColumns+`, u.ord FROM urls u
			WHERE crawl_id = $1 AND outcome = 'remaining' AND kind IN ('seed', 'link') AND (host, rank, ord) > ($2, $3, $4)
			ORDER BY host, rank, ord LIMIT $5`, c.ID, after.Host, max(min(after.Rank, math.MaxInt32), math.MinInt32), after.N, limit)
	case api.OutcomeSkipped:
		return collect(ctx, s.pool, scan, `SELECT `+fateColumns+`, u.ord FROM urls u
			WHERE crawl_id = $1 AND outcome = 'skipped' AND ord > $2 ORDER BY ord LIMIT $3`, c.ID, after.N, limit)
	}
	status := `'stored'`
	if outcome == api.OutcomeFailed {
		status = `'failed'`
	}
	return collect(ctx, s.pool, scan, `SELECT `+fateColumns+`, p.seq FROM pages p,
		LATERAL (SELECT * FROM urls WHERE crawl_id = $1 AND key = p.key LIMIT 1) u
		WHERE p.crawl_id = $1 AND p.status = `+status+` AND p.seq > $2 ORDER BY p.seq LIMIT $3`, c.ID, after.N, limit)
}
