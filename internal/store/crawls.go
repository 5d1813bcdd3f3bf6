package store

import (
	"context"
	"errors"
	"time"

	"github.com/drover/drover/api"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"github.com/drover/drover/internal/crawl"
	"github.com/drover/drover/internal/fair"
)

// ErrNotFound is returned for a crawl, page or token that does not exist, or is
// another tenant's.
var ErrNotFound = errors.New("not found")

// Crawl is a row of crawls, as read at Now.
type Crawl struct {
	ID           int64
	PublicID     uuid.UUID
	Tenant       string
	URL          string
	Spec         crawl.Spec
	ScopeVersion int
	State        api.State
	Run          int
	Launched     bool
	RunStartedAt time.Time
	WakeAt       time.Time
	Progress     crawl.Progress
	LastSeq      int64
	StoredBytes  int64
	PreviousID   uuid.NullUUID
	SeriesID     uuid.UUID
	Every        string
	CreatedAt    time.Time
	EndedAt      *time.Time
	// Now and Clock are the database's time, and its live clock.
	Now   time.Time
	Clock float64
}

const crawlColumns = `id, public_id, tenant, url, spec, scope_version, state, run, launched, run_started_at, wake_at,
	progress, last_seq, stored_bytes, previous_id, series_id, every, created_at, ended_at, clock_timestamp(), live_seconds()`

// Share is the crawl as a user of what all crawls share.
func (c *Crawl) Share() fair.Key { return fair.Key{Tenant: c.Tenant, Job: c.PublicID.String()} }

// Elapsed is the time that counts toward maxSeconds.
func (c *Crawl) Elapsed() float64 {
	if c.State != api.StateRunning {
		return c.Progress.Elapsed
	}
	return c.Progress.Elapsed + c.Clock - c.Progress.RunStart
}

// TimeLeft is what remains of maxSeconds.
func (c *Crawl) TimeLeft() time.Duration {
	return seconds(float64(c.Spec.Bounds.MaxSeconds) - c.Elapsed())
}

// Reached returns a bound that forbids any further request, or "".
func (c *Crawl) Reached() api.StopCause { return c.Progress.Reached(c.Spec.Bounds, c.Elapsed()) }

func selectCrawls(ctx context.Context, q querier, where string, args ...any) ([]*Crawl, error) {
	return collect(ctx, q, pgx.RowToAddrOfStructByPos[Crawl], `SELECT `+crawlColumns+` FROM crawls WHERE NOT deleted AND `+where, args...)
}

func selectCrawl(ctx context.Context, q querier, where string, args ...any) (*Crawl, error) {
	return first(selectCrawls(ctx, q, where, args...))
}

func first[T any](rows []T, err error) (row T, _ error) {
	if err != nil {
		return row, err
	}
	if len(rows) == 0 {
		return row, ErrNotFound
	}
	return rows[0], nil
}

// AnyTenant stands in place of a tenant, for the operator and for workers.
const AnyTenant = ""

// Crawl returns one of a tenant's crawls.
func (s *Store) Crawl(ctx context.Context, tenant string, id uuid.UUID) (*Crawl, error) {
	return selectCrawl(ctx, s.pool, `public_id = $1 AND $2 IN ('', tenant)`, id, tenant)
}

// Latest returns the newest crawl of a series of refreshes.
func (s *Store) Latest(ctx context.Context, series uuid.UUID) (*Crawl, error) {
	return selectCrawl(ctx, s.pool, `series_id = $1 ORDER BY id DESC LIMIT 1`, series)
}

// Earlier returns the newest crawl of the same seed before c that stored pages.
func (s *Store) Earlier(ctx context.Context, c *Crawl) (*Crawl, error) {
	return selectCrawl(ctx, s.pool, `tenant = $1 AND md5(url) = md5($2) AND id < $3 AND NOT is_scrape
		AND (progress->>'stored')::bigint > 0 ORDER BY id DESC LIMIT 1`, c.Tenant, c.URL, c.ID)
}

// CrawlFilter selects crawls for List.
type CrawlFilter struct {
	Tenant, URLPrefix string
	State             api.State
	Scrapes           bool
	// Before is an ID, or 0 to begin with the newest.
	Before int64
	Limit  int
}

// List returns crawls, newest first.
func (s *Store) List(ctx context.Context, f CrawlFilter) ([]*Crawl, error) {
	// As constant text, so that a prepared plan can use the partial indexes.
	where := `tenant = $1`
	if f.Tenant == AnyTenant {
		where = `$1 = ''`
	}
	if !f.Scrapes {
		where += ` AND NOT is_scrape`
	}
	if f.State == api.StateRunning {
		where += ` AND state = 'running'`
	}
	return selectCrawls(ctx, s.pool, where+` AND starts_with(url, $2) AND $3 IN ('', state)
		AND id < coalesce(nullif($4::bigint, 0), 9223372036854775807) ORDER BY id DESC LIMIT $5`,
		f.Tenant, f.URLPrefix, f.State, f.Before, f.Limit)
}

// Context is what a crawl's status shows beside its own row.
type Context struct {
	// Roots are the first few.
	Roots    []crawl.Root
	LatestID uuid.UUID
	// Every is the schedule of the crawl's series.
	Every string
	Workers
}

// Context returns the context of each crawl, in order.
func (s *Store) Context(ctx context.Context, crawls ...*Crawl) ([]Context, error) {
	contexts, err := collect(ctx, s.pool, pgx.RowToStructByPos[Context], `
		SELECT jsonb_path_query_array(c.roots, '$[0 to 2]'),
			coalesce((SELECT public_id FROM crawls WHERE series_id = c.series_id AND NOT deleted ORDER BY id DESC LIMIT 1), c.public_id),
			coalesce((SELECT every FROM crawls WHERE series_id = c.series_id AND every <> '' AND NOT deleted LIMIT 1), ''),
			workers.*
		FROM unnest($1::bigint[]) WITH ORDINALITY AS asked (id, n) JOIN crawls c USING (id), (`+workersQuery+`) workers ORDER BY n`,
		column(crawls, func(c *Crawl) int64 { return c.ID }))
	if err == nil && len(contexts) < len(crawls) {
		err = ErrNotFound // deleted and swept since it was read
	}
	return contexts, err
}

// Secrets returns a crawl's sealed secrets, or nil if it has none.
func (s *Store) Secrets(ctx context.Context, c *Crawl) ([]byte, error) {
	return first(collect(ctx, s.pool, pgx.RowTo[[]byte], `SELECT secrets FROM crawls WHERE id = $1 AND NOT deleted`, c.ID))
}

// Launched records that the workflow of this run exists.
func (s *Store) Launched(ctx context.Context, c *Crawl) error {
	_, err := s.pool.Exec(ctx, `UPDATE crawls SET launched = true WHERE id = $1 AND run = $2 AND NOT launched`, c.ID, c.Run)
	return err
}

// Scheduled returns the crawls that hold a refresh schedule.
func (s *Store) Scheduled(ctx context.Context) ([]*Crawl, error) {
	return selectCrawls(ctx, s.pool, `every <> ''`)
}

// SetEvery records a crawl's refresh schedule; "" is none. A series has at most one.
func (s *Store) SetEvery(ctx context.Context, c *Crawl, every string) error {
	_, err := s.pool.Exec(ctx, `UPDATE crawls SET every = CASE WHEN id = $1 THEN $3 ELSE '' END
		WHERE series_id = $2 AND (id = $1 OR every <> '')`, c.ID, c.SeriesID, every)
	return err
}

// column maps rows to one array parameter.
func column[Row, Value any](rows []Row, value func(Row) Value) []Value {
	values := make([]Value, len(rows))
	for i, row := range rows {
		values[i] = value(row)
	}
	return values
}
