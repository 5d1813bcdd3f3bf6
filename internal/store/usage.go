package store

import (
	"context"

	"github.com/drover/drover/api"

	"github.com/jackc/pgx/v5"
)

// Usage is what a tenant holds.
type Usage struct {
	Tenant  string
	Running int64
	Crawls  int64
	Pages   int64
	// StoredBytes is compressed content, and the text of the frontiers.
	StoredBytes int64
}

const usageQuery = `
	SELECT name AS tenant, running.crawls AS running, running.crawls + coalesce(ended.crawls, 0) AS crawls,
		running.pages + coalesce(ended.pages, 0) AS pages, running.stored_bytes + coalesce(ended.stored_bytes, 0) AS stored_bytes
	FROM tenants LEFT JOIN ended_usage ended ON ended.tenant = name, LATERAL (
		SELECT count(*) AS crawls, coalesce(sum((progress->>'stored')::bigint), 0)::bigint AS pages,
			coalesce(sum(stored_bytes), 0)::bigint AS stored_bytes
		FROM crawls WHERE tenant = name AND state = 'running' AND NOT deleted) running`

// Usage returns the usage of one tenant, or of all for AnyTenant.
func (s *Store) Usage(ctx context.Context, tenant string) ([]Usage, error) {
	return collect(ctx, s.pool, pgx.RowToStructByName[Usage], usageQuery+` WHERE $1 IN ('', name) ORDER BY name`, tenant)
}

// TenantLimits hold for each tenant but the operator. 0 is no limit.
type TenantLimits struct {
	MaxRunning, MaxStoredBytes int64
}

// SetTenantLimits puts the server's limits in force, on every worker too.
func (s *Store) SetTenantLimits(ctx context.Context, limits TenantLimits) error {
	_, err := s.pool.Exec(ctx, `UPDATE tenant_limits SET max_running = $1, max_stored_bytes = $2`, limits.MaxRunning, limits.MaxStoredBytes)
	return err
}

// quota is a tenant's usage beside its limits.
type quota struct {
	Usage
	TenantLimits
}

func quotaOf(ctx context.Context, q querier, tenant string) (quota, error) {
	return first(collect(ctx, q, pgx.RowToStructByName[quota],
		`SELECT usage.*, max_running, max_stored_bytes FROM (`+usageQuery+` WHERE name = $1) usage, (SELECT * FROM tenant_limits LIMIT 1) limits`, tenant))
}

// admitRun refuses a tenant one more running crawl if it has reached a limit.
func admitRun(ctx context.Context, tx pgx.Tx, tenant string) error {
	if tenant == Operator {
		return nil
	}
	// One at a time, or two could both take the last place.
	if _, err := tx.Exec(ctx, `SELECT FROM tenants WHERE name = $1 FOR NO KEY UPDATE`, tenant); err != nil {
		return err
	}
	q, err := quotaOf(ctx, tx, tenant)
	switch {
	case err != nil:
		return err
	case q.MaxRunning > 0 && q.Running >= q.MaxRunning:
		return api.Errorf(api.CodeRateLimited, "you have %d crawls running, the most allowed (DROVER_TENANT_MAX_RUNNING); wait for one to end, or stop one", q.Running)
	case q.MaxStoredBytes > 0 && q.StoredBytes >= q.MaxStoredBytes:
		return api.Errorf(api.CodeRateLimited, "you store %d bytes, and may store %d (DROVER_TENANT_MAX_STORED_BYTES); delete a crawl with %s", q.StoredBytes, q.MaxStoredBytes, api.Delete)
	}
	return nil
}

// readQuota works out how much more the crawl may store.
func (c *change) readQuota(ctx context.Context) error {
	p := &c.Progress
	p.Full, p.FullAt = false, 0
	if c.Tenant == Operator {
		return nil
	}
	q, err := quotaOf(ctx, c.tx, c.Tenant)
	if err == nil && q.MaxStoredBytes > 0 {
		room := q.MaxStoredBytes - q.StoredBytes
		p.Full, p.FullAt = room <= 0, c.StoredBytes+room
	}
	return err
}

// charge counts bytes toward the tenant's quota.
func (c *change) charge(bytes int64) {
	c.StoredBytes += bytes
	if p := &c.Progress; p.FullAt > 0 && c.StoredBytes >= p.FullAt {
		p.Full = true
	}
}
