package store

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"math"
	"slices"
	"time"

	"github.com/drover/drover/api"

	"github.com/jackc/pgx/v5"

	"github.com/drover/drover/internal/crawl"
	"github.com/drover/drover/internal/crawl/weburl"
)

// ErrFenced means a lane's lease is gone: its claims are another's, and it may
// commit nothing more.
var ErrFenced = errors.New("the lane has lost its lease")

// Claim is a URL that one lane may fetch. It holds one of the maxPages slots.
type Claim struct {
	Ord   int64
	Key   Key
	URL   weburl.URL
	Kind  Kind
	Depth int
	Rank  int
	Tries int
	// Baseline, in a refresh, is the page as it was last stored.
	Baseline *Record
}

// Lane is one worker's lease on a crawl. It is for one goroutine.
type Lane struct {
	store *Store
	// crawl is as the lane began. Its spec does not change during a run.
	crawl  *Crawl
	id     int64
	screen Screen

	held         map[int64]bool
	scope        *crawl.Scope
	scopeVersion int
	seen         seenLinks
}

// Lane takes up a lease that Plan granted. The caller must Close it.
func (s *Store) Lane(c *Crawl, id int64, screen Screen) *Lane {
	return &Lane{store: s, crawl: c, id: id, screen: screen, held: map[int64]bool{}, seen: newSeenLinks(&s.linksSeen)}
}

// Close frees the lane's memory. Only a CommitRequest gives up the lease.
func (l *Lane) Close() { l.seen.forget() }

// CommitRequest is what a lane brings to one transaction.
type CommitRequest struct {
	Results []Result
	// Wants is how many URLs to claim on each host.
	Wants map[string]int
	// Survey asks which hosts have URLs remaining.
	Survey bool
	// Waiting is set when every host is paused.
	Waiting *crawl.Wait
	// Step is where the lane's URLs are, if it holds any.
	Step api.WaitCode
	// Close gives up the lease and every claim.
	Close bool
}

// isBulky reports whether the turn's transaction will be a long one.
func (t CommitRequest) isBulky(newLinks int) bool {
	var content int64
	for _, r := range t.Results {
		content += r.contentSize()
	}
	return len(t.Results) >= bulkPages || newLinks >= bulkLinks || content >= bulkBytes
}

// CommitResult is what the transaction gave.
type CommitResult struct {
	Crawl *Crawl
	// Scope is safe to share; a later change makes a new one.
	Scope  *crawl.Scope
	Claims []Claim
	// Halted is why no more may be claimed, or "".
	Halted api.StopCause
	// Grown lists the hosts that gained URLs in this turn.
	Grown map[string]bool
	// Hosts answers Survey.
	Hosts []string
	// This lane is number Index of the Lanes that are claiming.
	Index, Lanes int
	ClaimsFor    time.Duration
	// Again is set when the next turn has work even without results.
	Again bool
}

// CommitAndClaim commits a lane's results and claims more, in one transaction. After an
// error other than a rejection, the lane must end: the commit may have happened.
func (l *Lane) CommitAndClaim(ctx context.Context, turn CommitRequest) (CommitResult, error) {
	found := l.discover(ctx, turn.Results)
	if turn.isBulky(len(found)) {
		release, err := l.store.bulk.Acquire(ctx, l.crawl.Share())
		if err != nil {
			return CommitResult{}, err
		}
		defer release()
	}
	reply := CommitResult{Grown: map[string]bool{}}
	held := maps.Clone(l.held)
	var err error
	reply.Crawl, err = changeCrawl(ctx, l.store.lanes, l.crawl.PublicID, func(c *change) error {
		own := slices.IndexFunc(c.lanes, func(row laneRow) bool { return row.ID == l.id })
		if own < 0 {
			return ErrFenced
		}
		for _, result := range turn.Results {
			if !result.partial {
				delete(held, result.Claim.Ord)
			}
		}
		if turn.Close {
			clear(held)
		}
		c.lanes[own].Claims = slices.AppendSeq([]int64{}, maps.Keys(held))
		l.describe(c, &reply)
		if err := l.commit(ctx, c, turn.Results, found, &reply); err != nil {
			return err
		}
		if err := l.advance(ctx, c, turn, &reply); err != nil || c.State != api.StateRunning {
			return err
		}
		if turn.Close {
			_, err := c.tx.Exec(ctx, `DELETE FROM lanes WHERE id = $1`, l.id)
			return err
		}
		for _, claim := range reply.Claims {
			held[claim.Ord] = true
		}
		_, err := c.tx.Exec(ctx, `UPDATE lanes SET claims = $2, expires_at = clock_timestamp() + $3 WHERE id = $1`,
			l.id, slices.AppendSeq([]int64{}, maps.Keys(held)), LeaseSpan)
		return err
	})
	if err != nil {
		// Both may hold edits that were rolled back.
		l.scope = nil
		l.seen.forget()
		if errors.Is(err, ErrNotFound) {
			err = ErrFenced
		}
		return CommitResult{}, err
	}
	l.held, reply.Scope = held, l.scope
	return reply, nil
}

// describe tells the lane its place among those of the crawl.
func (l *Lane) describe(c *change, reply *CommitResult) {
	workers := []string{}
	var own laneRow
	for _, row := range c.lanes {
		if row.ID == l.id {
			own = row
		}
		if row.ID == l.id || row.ClaimsUntil.After(c.Now) {
			workers = append(workers, row.Worker)
		}
	}
	// By worker, so that a lane and its successor take the same hosts.
	slices.Sort(workers)
	workers = slices.Compact(workers)
	reply.Index, reply.Lanes = slices.Index(workers, own.Worker), len(workers)
	reply.ClaimsFor = own.ClaimsUntil.Sub(c.Now)
}

// advance claims what the bounds allow, or else settles the crawl.
func (l *Lane) advance(ctx context.Context, c *change, turn CommitRequest, reply *CommitResult) (err error) {
	if reply.Lanes == 1 {
		c.wait(turn)
	}
	if turn.Step != "" {
		c.Progress.Step, c.Progress.StepAt = turn.Step, c.Clock
	}
	if !turn.Close && c.halted() == "" {
		reply.Claims, err = c.claim(ctx, turn.Wants)
		if err != nil {
			return err
		}
	}
	level := c.Progress.Level
	if len(reply.Claims) == 0 {
		if err := c.settle(ctx); err != nil {
			return err
		}
	}
	reply.Halted = c.halted()
	reply.Again = c.Progress.RescopeAfter != nil || c.Progress.Level != level
	if turn.Survey || c.Progress.Level != level {
		reply.Hosts, err = c.hosts(ctx, math.MaxInt32)
	}
	return err
}

// wait records why the crawl's only lane is idle, and when to start the next.
func (c *change) wait(turn CommitRequest) {
	p := &c.Progress
	if p.Waiting != nil && turn.Waiting == nil {
		p.Advanced = c.Clock // the pause was no stall
	}
	p.Waiting = turn.Waiting
	if turn.Close {
		c.WakeAt = c.Now
	}
	if turn.Waiting == nil {
		return
	}
	if turn.Close {
		c.WakeAt = c.Now.Add(time.Until(turn.Waiting.Until))
	}
	if !turn.Waiting.Down {
		p.DownSince = nil
	} else if p.DownSince == nil {
		p.DownSince = new(c.Clock)
	}
}

// claim picks the best URLs that are due and that no lane holds.
func (c *change) claim(ctx context.Context, wants map[string]int) ([]Claim, error) {
	claimed := c.claimed()
	slots := c.Spec.Bounds.MaxPages - c.Progress.Rows()
	if c.Progress.Remaining == 0 {
		slots = max(slots, 1) // only listings are left, and they take no row
	}
	if c.Spec.MaxConcurrency > 0 {
		slots = min(slots, int64(c.Spec.MaxConcurrency))
	}
	slots -= int64(len(claimed))
	if slots <= 0 || len(wants) == 0 {
		return nil, nil
	}
	level := math.MaxInt32
	if c.Spec.Bounds.MaxDepth != nil {
		level = c.Progress.Level
	}
	// A late listing is for when pages have run out, not for when they are all
	// claimed. With maxDepth it belongs to level 0, and cannot wait.
	belowRank := math.MaxInt32
	if c.Progress.Remaining > 0 && c.Spec.Bounds.MaxDepth == nil {
		belowRank = lateRank
	}
	hosts := slices.Collect(maps.Keys(wants))
	claims, err := collect(ctx, c.tx, scanClaim, `
		SELECT u.* FROM unnest($2::text[], $3::int[]) AS want (host, n), LATERAL (
			SELECT ord, key, url, kind, depth, rank, tries, baseline FROM urls
			WHERE crawl_id = $1 AND outcome = 'remaining' AND host = want.host COLLATE "C" AND rank < $6
				AND depth <= $4 AND not_before <= $7 AND ord NOT IN (SELECT unnest($5::bigint[]))
			ORDER BY rank, ord LIMIT want.n) u`,
		c.ID, hosts, column(hosts, func(host string) int64 { return min(int64(wants[host]), slots) }), level, claimed, belowRank, c.Now)
	slices.SortFunc(claims, func(a, b Claim) int { return cmp.Or(cmp.Compare(a.Rank, b.Rank), cmp.Compare(a.Ord, b.Ord)) })
	return claims[:min(int64(len(claims)), slots)], err
}

func scanClaim(row pgx.CollectableRow) (c Claim, err error) {
	var url string
	if err := row.Scan(&c.Ord, &c.Key, &url, (*string)(&c.Kind), &c.Depth, &c.Rank, &c.Tries, &c.Baseline); err != nil {
		return c, err
	}
	c.URL, err = weburl.Parse(url)
	return c, err
}

// Stored reports whether the crawl already has a stored row for u.
func (s *Store) Stored(ctx context.Context, c *Crawl, u weburl.URL) (bool, error) {
	return first(collect(ctx, s.lanes, pgx.RowTo[bool], `SELECT EXISTS (SELECT FROM urls WHERE crawl_id = $1 AND key = $2 AND outcome = 'stored')`,
		c.ID, KeyOf(c.Spec.Rules, u)))
}
