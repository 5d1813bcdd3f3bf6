package store

import (
	"context"
	"math"
	"slices"
	"strconv"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/drover/drover/internal/crawl"
	"github.com/drover/drover/internal/weburl"
)

// Record is a page row as it is stored. Its Page has no refs.
type Record struct {
	Page     crawl.Page `json:"page"`
	Contents []Content  `json:"contents,omitempty"`
	// ETag and LastModified make a refresh conditional.
	ETag         string `json:"etag,omitempty"`
	LastModified string `json:"lastModified,omitempty"`
}

// Content returns the record's content in a format.
func (r Record) Content(format crawl.Format) (Content, bool) {
	i := slices.IndexFunc(r.Contents, func(c Content) bool { return c.Format == format && !c.Action })
	if i < 0 {
		return Content{}, false
	}
	return r.Contents[i], true
}

// Row is a record with its place in commit order.
type Row struct {
	Seq    int64
	Record Record
}

// PageFilter selects rows for Pages.
type PageFilter struct {
	Status    crawl.Outcome
	Change    crawl.Change
	URLPrefix string
	// Gap lies just after the row with that number. Rows come nearest first: those
	// after it, or those before it if Backward.
	Gap      int64
	Backward bool
	Limit    int
}

const (
	// nearRows is how far a prefix is sought in commit order. A prefix that is
	// rare there is quicker to find by URL.
	nearRows = 2000
	// indexedURLLength is how much of a URL pages_by_url holds.
	indexedURLLength = 256
)

// Pages returns rows of a crawl, as far as c.LastSeq.
func (s *Store) Pages(ctx context.Context, c *Crawl, f PageFilter) ([]Row, error) {
	low, high := f.Gap+1, c.LastSeq
	if f.Backward {
		low, high = 1, min(f.Gap, high)
	}
	if low > high || f.Status == crawl.Stored && c.Progress.Stored == 0 {
		return nil, nil
	}
	if f.URLPrefix == "" || high-low < nearRows {
		return s.pagesBetween(ctx, c, f, low, high, false)
	}
	nearLow, nearHigh, farLow, farHigh := low, low+nearRows-1, low+nearRows, high
	if f.Backward {
		nearLow, nearHigh, farLow, farHigh = high-nearRows+1, high, low, high-nearRows
	}
	near, err := s.pagesBetween(ctx, c, f, nearLow, nearHigh, false)
	if f.Limit -= len(near); err != nil || f.Limit == 0 {
		return near, err
	}
	far, err := s.pagesBetween(ctx, c, f, farLow, farHigh, true)
	return append(near, far...), err
}

func (s *Store) pagesBetween(ctx context.Context, c *Crawl, f PageFilter, low, high int64, byURL bool) ([]Row, error) {
	args := []any{c.ID, low, high, f.Limit, f.URLPrefix}
	param := func(value string) string {
		args = append(args, value)
		return "$" + strconv.Itoa(len(args))
	}
	// Constant text where an index is partial, so that a prepared plan can use it.
	where := `starts_with(url, $5)`
	switch f.Status {
	case crawl.Failed:
		where += ` AND status = 'failed'`
	case crawl.Stored:
		where += ` AND status = 'stored'`
	}
	if f.Change != "" {
		where += ` AND change = ` + param(string(f.Change))
	}
	order := ` ORDER BY seq`
	if f.Backward {
		order += ` DESC`
	}
	sql := `SELECT seq, record FROM pages WHERE crawl_id = $1 AND seq BETWEEN $2 AND $3 AND ` + where + order + ` LIMIT $4`
	// The failed rows and each change have a small index of their own.
	if byURL && f.Status != crawl.Failed {
		// URLs are ASCII, so DEL sorts after any that has the prefix.
		start := param(f.URLPrefix[:min(len(f.URLPrefix), indexedURLLength)])
		sql = `SELECT m.seq, p.record FROM (
				SELECT seq FROM pages WHERE crawl_id = $1 AND left(url, 256) >= ` + start + ` AND left(url, 256) < ` + start + ` || chr(127)
					AND seq + 0 BETWEEN $2 AND $3 ORDER BY seq + 0` + order[len(` ORDER BY seq`):] + `) m,
			LATERAL (SELECT record FROM pages WHERE crawl_id = $1 AND seq = m.seq AND ` + where + ` LIMIT 1) p LIMIT $4`
	}
	return collect(ctx, s.pool, pgx.RowToStructByPos[Row], sql, args...)
}

// Page returns one row by its number.
func (s *Store) Page(ctx context.Context, c *Crawl, seq int64) (Row, error) {
	return first(collect(ctx, s.pool, pgx.RowToStructByPos[Row], `SELECT seq, record FROM pages WHERE crawl_id = $1 AND seq = $2`, c.ID, seq))
}

// PageAt returns the row that a URL has, or that it redirects to.
func (s *Store) PageAt(ctx context.Context, c *Crawl, u weburl.URL) (Row, error) {
	fate, err := s.Fate(ctx, c, u)
	if err != nil {
		return Row{}, err
	}
	if target, err := weburl.Parse(fate.Detail); err == nil && fate.Reason == crawl.ByRedirect {
		u = target
	}
	return first(collect(ctx, s.pool, pgx.RowToStructByPos[Row],
		`SELECT seq, record FROM pages WHERE key = $2 AND crawl_id = $1`, c.ID, KeyOf(c.Spec.Rules, u)))
}

// Copies returns a tenant's newest stored copy of each URL that has one, made
// with the same options at most maxAge ago.
func (s *Store) Copies(ctx context.Context, tenant string, optionsDigest []byte, urls []weburl.URL, maxAge time.Duration) (map[weburl.URL]Record, error) {
	copies := map[weburl.URL]Record{}
	rows, _ := s.pool.Query(ctx, `
		SELECT asked.n, copy.record FROM unnest($3::uuid[], $4::text[]) WITH ORDINALITY AS asked (key, url, n), LATERAL (
			SELECT p.record FROM pages p, LATERAL (SELECT (p.record->'page'->>'fetchedAt')::timestamptz AS fetched_at) f
			WHERE (p.key = asked.key OR p.requested_key = asked.key) AND p.status = 'stored'
				AND asked.url IN (p.url, p.record->'page'->>'requestedUrl') AND fetched_at >= now() - $5::interval
				AND (SELECT tenant = $1 AND options_digest = $2 AND NOT deleted FROM crawls WHERE id = p.crawl_id)
			ORDER BY fetched_at DESC LIMIT 1) copy`,
		tenant, optionsDigest, column(urls, func(u weburl.URL) Key { return textKey(u.String()) }), column(urls, weburl.URL.String), maxAge)
	defer rows.Close()
	for rows.Next() {
		var n int
		var record Record
		if err := rows.Scan(&n, &record); err != nil {
			return nil, err
		}
		record.Page.RequestedURL = urls[n-1].String()
		copies[urls[n-1]] = record
	}
	return copies, rows.Err()
}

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
