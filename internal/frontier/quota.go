package frontier

import (
	"context"

	"github.com/jackc/pgx/v5"

	"github.com/drover/drover/api"
	"github.com/drover/drover/internal/store"
	"github.com/drover/drover/internal/store/pg"
)

// admitRun refuses a tenant one more running crawl if it has reached a limit.
func admitRun(ctx context.Context, tx pgx.Tx, tenant string) error {
	if tenant == store.Operator {
		return nil
	}
	// One at a time, or two could both take the last place.
	if err := pg.Exec(ctx, tx, "lock the tenant", `SELECT FROM tenants WHERE name = $1 FOR NO KEY UPDATE`, tenant); err != nil {
		return err
	}
	q, err := store.QuotaOf(ctx, tx, tenant)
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
func (c *crawlTx) readQuota(ctx context.Context) error {
	p := &c.Progress
	p.Full = false
	p.FullAt = 0
	if c.Tenant == store.Operator {
		return nil
	}
	q, err := store.QuotaOf(ctx, c.tx, c.Tenant)
	if err == nil && q.MaxStoredBytes > 0 {
		room := q.MaxStoredBytes - q.StoredBytes
		p.Full = room <= 0
		p.FullAt = c.StoredBytes + room
	}
	return err
}

// charge counts bytes toward the tenant's quota.
func (c *crawlTx) charge(bytes int64) {
	c.StoredBytes += bytes
	if p := &c.Progress; p.FullAt > 0 && c.StoredBytes >= p.FullAt {
		p.Full = true
	}
}
