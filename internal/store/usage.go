package store

import (
	"context"

	"github.com/drover/drover/internal/store/pg"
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
func (s *Tenants) Usage(ctx context.Context, tenant string) ([]Usage, error) {
	return pg.Rows[Usage](ctx, pg.Indexed{Pool: s.pool}, "read usage", usageQuery+` WHERE $1 IN ('', name) ORDER BY name`, tenant)
}

// TenantLimits hold for each tenant but the operator. 0 is no limit.
type TenantLimits struct {
	MaxRunning, MaxStoredBytes int64
}

// SetLimits puts the server's limits in force, on every worker too.
func (s *Tenants) SetLimits(ctx context.Context, limits TenantLimits) error {
	return pg.Exec(ctx, s.pool, "set tenant limits", `UPDATE tenant_limits SET max_running = $1, max_stored_bytes = $2`, limits.MaxRunning, limits.MaxStoredBytes)
}

// Quota is a tenant's usage beside its limits.
type Quota struct {
	Usage
	TenantLimits
}

// QuotaOf returns the quota of a tenant.
func QuotaOf(ctx context.Context, q pg.Querier, tenant string) (Quota, error) {
	return pg.Row[Quota](ctx, q, "read a quota",
		`SELECT usage.*, max_running, max_stored_bytes FROM (`+usageQuery+` WHERE name = $1) usage, (SELECT * FROM tenant_limits LIMIT 1) limits`, tenant)
}
