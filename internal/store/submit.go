package store

import (
	"bytes"
	"context"
	"errors"
	"maps"
	"reflect"

	"github.com/drover/drover/api"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"github.com/drover/drover/internal/crawl"
	"github.com/drover/drover/internal/crawl/weburl"
)

// ErrKeyReused means an idempotency key came back with other arguments.
var ErrKeyReused = errors.New("idempotency key reused")

// Submission is a new crawl.
type Submission struct {
	Tenant        string
	Seeds         []weburl.URL
	Spec          crawl.Spec
	Secrets       []byte
	OptionsDigest []byte
	// IdempotencyKey, if set, makes a repeat with the same RequestDigest return the first crawl.
	IdempotencyKey string
	RequestDigest  []byte
	// Copies are stored pages that answer seeds without a request.
	Copies map[weburl.URL]Record
}

// Create stores a crawl with its seeds. It is running, but has no workflow yet.
func (s *Store) Create(ctx context.Context, sub Submission) (created *Crawl, err error) {
	err = pgx.BeginFunc(ctx, s.pool, func(tx pgx.Tx) error {
		if sub.IdempotencyKey != "" {
			created, err = sub.repeated(ctx, tx)
			if created != nil || err != nil {
				return err
			}
		}
		if err := admitRun(ctx, tx, sub.Tenant); err != nil {
			return err
		}
		c, err := insertCrawl(ctx, tx, `
			INSERT INTO crawls (public_id, series_id, tenant, url, is_scrape, spec, secrets, roots, options_digest,
				idempotency_key, request_digest, state, progress)
			VALUES ($1, $1, $2, $3, $4, $5, $6, $7, $8, nullif($9, ''), $10, 'running', '{}')`,
			uuid.New(), sub.Tenant, sub.Seeds[0].String(), sub.Spec.Scrape, sub.Spec, sub.Secrets, column(sub.Seeds, crawl.NewRoot),
			sub.OptionsDigest, sub.IdempotencyKey, sub.RequestDigest)
		if err != nil {
			return err
		}
		created = c.Crawl
		return sub.plant(ctx, c)
	})
	return created, err
}

func insertCrawl(ctx context.Context, tx pgx.Tx, insert string, args ...any) (*change, error) {
	inserted, err := first(collect(ctx, tx, pgx.RowToAddrOfStructByPos[Crawl], insert+` RETURNING `+crawlColumns, args...))
	if err != nil {
		return nil, err
	}
	inserted.Progress.RunStart = inserted.Clock
	return &change{Crawl: inserted, tx: tx}, nil
}

// repeated returns the crawl that already has the submission's key, or nil.
func (sub Submission) repeated(ctx context.Context, tx pgx.Tx) (*Crawl, error) {
	if _, err := tx.Exec(ctx, `SELECT pg_advisory_xact_lock(hashtext($1), hashtext($2))`, sub.Tenant, sub.IdempotencyKey); err != nil {
		return nil, err
	}
	var id int64
	var digest []byte
	err := tx.QueryRow(ctx, `SELECT id, request_digest FROM crawls WHERE tenant = $1 AND idempotency_key = $2`,
		sub.Tenant, sub.IdempotencyKey).Scan(&id, &digest)
	switch {
	case errors.Is(err, pgx.ErrNoRows):
		return nil, nil
	case err != nil:
		return nil, err
	case !bytes.Equal(digest, sub.RequestDigest):
		return nil, ErrKeyReused
	}
	return selectCrawl(ctx, tx, `id = $1`, id)
}

// plant adds the seeds, and a row at once for each that has a copy.
func (sub Submission) plant(ctx context.Context, c *change) error {
	c.Progress.ScopeSettled = sub.Spec.Scrape
	var contents []Content
	for _, record := range sub.Copies {
		contents = append(contents, record.Contents...)
	}
	blobs, err := newBlobWriter(ctx, c, contents)
	if err != nil {
		return err
	}
	pages := &pageWriter{frontier: newFrontier(c), blobs: blobs}
	for _, seed := range sub.Seeds {
		if key := KeyOf(sub.Spec.Rules, seed); pages.entries[key] == nil {
			pages.add(&entry{key: key, kind: Seed, rank: seedRank, host: seed.HostPort(), url: seed.String(), outcome: api.OutcomeRemaining})
		}
	}
	for _, seed := range sub.Seeds {
		if record, ok := sub.Copies[seed]; ok && blobs.has(record.Contents) {
			final, err := weburl.Parse(record.Page.URL)
			if err != nil {
				return err
			}
			claim := Claim{Key: KeyOf(sub.Spec.Rules, seed), URL: seed}
			if err := pages.conclude(ctx, &Result{Claim: claim, Final: final, Record: &record}); err != nil {
				return err
			}
		}
	}
	return inOrder(ctx, pages.flushAll, c.settle, c.save)
}

func inOrder(ctx context.Context, steps ...func(context.Context) error) error {
	for _, step := range steps {
		if err := step(ctx); err != nil {
			return err
		}
	}
	return nil
}

// Resumption continues a crawl that is not running.
type Resumption struct {
	// Respecify returns the spec of the new run.
	Respecify   func(*Crawl) (crawl.Spec, error)
	RetryFailed bool
	// Check may refuse the crawl as it would start, which undoes everything.
	Check func(*Crawl) error
}

// Resume starts a new run over the stored frontier. It has no workflow yet.
func (s *Store) Resume(ctx context.Context, id uuid.UUID, r Resumption) (*Crawl, error) {
	return changeCrawl(ctx, s.pool, id, func(c *change) error {
		p := &c.Progress
		old := c.Spec
		var err error
		c.Spec, err = r.Respecify(c.Crawl)
		if err != nil {
			return err
		}
		if !reflect.DeepEqual(old.Rules, c.Spec.Rules) {
			c.ScopeVersion++
			p.RescopeAfter = new(int64)
			// What they listed outside the old scope may not have been kept.
			if p.Unrecorded > 0 {
				if err := c.relist(ctx, false); err != nil {
					return err
				}
			}
		}
		if !old.ReadsListings() && c.Spec.ReadsListings() {
			if err := c.seekListings(ctx); err != nil {
				return err
			}
		}
		if r.RetryFailed {
			if err := c.relist(ctx, true); err != nil {
				return err
			}
			if err := c.forgetFailures(ctx); err != nil {
				return err
			}
		}
		c.State, c.Run, c.Launched, c.EndedAt = api.StateRunning, c.Run+1, false, nil
		c.RunStartedAt, c.WakeAt = c.Now, c.Now
		p.RunStart, p.StoppedBy, p.Full = c.Clock, "", false
		if err := c.findLevel(ctx); err != nil {
			return err
		}
		if err := r.Check(c.Crawl); err != nil {
			return err
		}
		if err := admitRun(ctx, c.tx, c.Tenant); err != nil {
			return err
		}
		_, err = c.tx.Exec(ctx, `UPDATE crawls SET spec = $2 WHERE id = $1`, c.ID, c.Spec)
		return err
	})
}

// seekListings adds each root's robots.txt as a listing, which names the others.
func (c *change) seekListings(ctx context.Context) error {
	roots, err := c.roots(ctx)
	if err != nil {
		return err
	}
	f := newFrontier(c)
	for _, root := range roots {
		// A key of its own, as the file may also be a page.
		url := root.URL.Origin() + "/robots.txt"
		if key := textKey("listings of " + url); f.entries[key] == nil {
			f.add(&entry{key: key, kind: Listing, rank: listingRank, host: root.URL.HostPort(), url: url, outcome: api.OutcomeRemaining})
		}
	}
	return f.flush(ctx)
}

// relist returns the listings that were read, or only those that failed, to the frontier.
func (c *change) relist(ctx context.Context, onlyFailed bool) error {
	entries, err := collect(ctx, c.tx, scanEntry,
		`SELECT `+entryColumns+` FROM urls u WHERE crawl_id = $1 AND outcome = 'listed' AND (reason = $2 OR NOT $3)`, c.ID, listingFailed, onlyFailed)
	if err != nil {
		return err
	}
	f := newFrontier(c)
	for _, e := range entries {
		f.edit(e, func() { e.outcome, e.skip, e.tries, e.notBefore = api.OutcomeRemaining, crawl.Skip{}, 0, c.Now })
	}
	return f.flush(ctx)
}

// forgetFailures removes the failed rows, and returns their URLs to the frontier.
func (c *change) forgetFailures(ctx context.Context) error {
	keys, err := collect(ctx, c.tx, pgx.RowTo[Key], `DELETE FROM pages WHERE crawl_id = $1 AND status = 'failed' RETURNING key`, c.ID)
	if err != nil {
		return err
	}
	f := newFrontier(c)
	if err := f.load(ctx, keys); err != nil {
		return err
	}
	for _, e := range f.entries {
		f.edit(e, func() { e.outcome, e.tries, e.notBefore = api.OutcomeRemaining, 0, c.Now })
		// A seed that answers now may redirect, or show what lies beneath it.
		if e.kind == Seed && !c.Spec.Scrape {
			c.Progress.ScopeSettled = false
		}
	}
	c.Progress.Error = nil
	maps.DeleteFunc(c.Progress.ProblemCounts, func(code api.Code, _ int64) bool { return code.IsFailure() })
	delete(c.Progress.Changes, api.ChangeRemoved)
	return f.flush(ctx)
}
