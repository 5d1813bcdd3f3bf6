package store

import (
	"context"
	"slices"
	"time"

	"github.com/drover/drover/api"

	"github.com/jackc/pgx/v5"

	"github.com/drover/drover/internal/crawl"
	"github.com/drover/drover/internal/crawl/weburl"
)

// rescopeBatch is how many skipped URLs one transaction looks at again.
const rescopeBatch = 5000

// rescopeScreening is how long that may spend on the slow rules, under the crawl's
// lock. A URL that they had no time for is screened when it is claimed.
const rescopeScreening = 250 * time.Millisecond

// followScope brings the lane's scope up to date with other lanes, and with what
// these results show: where seeds led, and what lies beneath them. It runs under
// the lock, so that no link is judged by an outdated scope.
func (l *Lane) followScope(ctx context.Context, c *change, results []Result) error {
	if l.scope == nil || l.scopeVersion != c.ScopeVersion {
		roots, err := c.roots(ctx)
		if err != nil {
			return err
		}
		l.scope, l.scopeVersion = crawl.NewScope(c.Spec.Rules, roots), c.ScopeVersion
	}
	leads := func(r Result) bool {
		return r.Claim.Kind == Seed && (r.Record != nil || r.partial) || r.Claim.Kind.Lists()
	}
	if c.Progress.ScopeSettled || !slices.ContainsFunc(results, leads) {
		return nil
	}
	scope, changed := crawl.NewScope(c.Spec.Rules, slices.Clone(l.scope.Roots())), false
	for _, r := range results {
		if !leads(r) {
			continue
		}
		if r.Claim.Kind == Seed && r.redirected() {
			scope.Move(r.Claim.URL, r.Final)
			changed = true
		}
		for _, link := range r.Links {
			changed = scope.Observe(link) || changed
		}
	}
	if !changed {
		return nil
	}
	return l.saveScope(ctx, c, scope)
}

func (c *change) roots(ctx context.Context) ([]crawl.Root, error) {
	return first(collect(ctx, c.tx, pgx.RowTo[[]crawl.Root], `SELECT roots FROM crawls WHERE id = $1`, c.ID))
}

func (l *Lane) saveScope(ctx context.Context, c *change, scope *crawl.Scope) error {
	c.ScopeVersion++
	l.scope, l.scopeVersion = scope, c.ScopeVersion
	_, err := c.tx.Exec(ctx, `UPDATE crawls SET roots = $2 WHERE id = $1`, c.ID, scope.Roots())
	return err
}

// widenScope settles the scope once seeds and sitemaps are read, and takes up
// one batch of the URLs that a narrower scope skipped.
func (l *Lane) widenScope(ctx context.Context, c *change, reply *CommitResult) error {
	p := &c.Progress
	if !p.ScopeSettled && p.Leading == 0 {
		p.ScopeSettled = true
		if p.Stored == 0 {
			return nil // the roots stay open, for a retry of the seeds
		}
		p.RescopeAfter = new(int64)
		if err := l.saveScope(ctx, c, l.scope.Settled()); err != nil {
			return err
		}
	}
	if p.RescopeAfter == nil {
		return nil
	}
	skipped, err := collect(ctx, c.tx, func(row pgx.CollectableRow) (*entry, error) {
		e := &entry{}
		return e, row.Scan(append(e.fields(), &e.url)...)
	}, `SELECT `+entryColumns+`, url FROM urls u WHERE crawl_id = $1 AND outcome = 'skipped' AND ord > $2 ORDER BY ord LIMIT $3`,
		c.ID, *p.RescopeAfter, rescopeBatch)
	if err != nil {
		return err
	}
	p.RescopeAfter = nil
	if len(skipped) == rescopeBatch {
		p.RescopeAfter = &skipped[rescopeBatch-1].ord
	}
	f, began := newFrontier(c), time.Now()
	if len(skipped) > 0 {
		p.Advanced = c.Clock
	}
	for _, e := range skipped {
		if e.skip.Reason != api.ReasonScope && e.skip.Reason != api.ReasonExcluded {
			continue
		}
		u, err := weburl.Parse(e.url)
		if err != nil || u.HasLongHost() {
			continue // it could not be fetched in any scope
		}
		skip := l.scope.Check(u)
		if skip.Reason == "" && time.Since(began) < rescopeScreening {
			skip = l.screen.Check(u)
		}
		if from, err := weburl.Parse(e.referrer); err == nil && skip.Reason == "" {
			skip = trap(from, u, began)
		}
		if skip.Reason != e.skip.Reason {
			f.decide(e, outcomeOf(skip), skip)
			if skip.Reason == "" {
				reply.Grown[u.HostPort()] = true
			}
		}
	}
	return f.flush(ctx)
}
