// Package frontier holds the rules of a crawl: which URLs it has met, which are fetched
// next, and when it ends. Whatever changes a crawl does so in a crawlTx, under its row lock.
//
// Create stores a crawl with its seeds. Plan grants it lanes. Each lane takes up its
// LaneLease and calls CommitAndClaim until the crawl ends. Resume and Refresh begin again.
package frontier

import (
	"context"
	"sync/atomic"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/drover/drover/api"
	"github.com/drover/drover/internal/crawl/weburl"
	"github.com/drover/drover/internal/fair"
	"github.com/drover/drover/internal/store"
	"github.com/drover/drover/internal/store/pg"
)

// Frontier applies the rules to the crawls of one database. A process needs one.
type Frontier struct {
	store          *store.Store
	callers, lanes pg.Indexed
	leases         *pgxpool.Pool
	// bulk deals out the connections that large commits may use.
	bulk *fair.Pool
	// linksSeen counts what the lanes' seenLinks hold between them.
	linksSeen atomic.Int64
}

// New returns the frontier of the crawls in s.
func New(s *store.Store) *Frontier {
	pools := s.Pools()
	return &Frontier{
		store:   s,
		callers: pg.Indexed{Pool: pools.Callers},
		lanes:   pg.Indexed{Pool: pools.Lanes},
		leases:  pools.Leases,
		bulk:    fair.NewSlots(bulkConnections),
	}
}

// Stored reports whether the crawl has already stored the page at u.
func (f *Frontier) Stored(ctx context.Context, c *store.Crawl, u weburl.URL) (bool, error) {
	return pg.Value[bool](ctx, f.lanes, "look for a stored page",
		`SELECT EXISTS (SELECT FROM urls WHERE crawl_id = $1 AND key = $2 AND outcome = 'stored')`, c.ID, store.KeyOf(c.Spec.Rules, u))
}

// HasAnswered reports whether the crawl has stored any page of an origin.
func (f *Frontier) HasAnswered(ctx context.Context, id uuid.UUID, origin string) (bool, error) {
	c, err := f.store.Crawls.Get(ctx, store.AnyTenant, id)
	if err != nil {
		return false, err
	}
	return f.store.Pages.Any(ctx, c, store.PageFilter{Status: api.OutcomeStored, URLPrefix: origin + "/"})
}
