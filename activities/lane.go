package activities

import (
	"context"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/drover/drover/api"

	"github.com/drover/drover/internal/crawl"
	"github.com/drover/drover/internal/crawl/weburl"
	"github.com/drover/drover/internal/fetch/pace"
	"github.com/drover/drover/internal/store"
	"github.com/drover/drover/internal/visit"
)

const (
	// commitEvery is the longest that a finished page waits for its commit.
	commitEvery = 100 * time.Millisecond
	// A batch is committed early at batchPages, and cut at batchLinks or batchBytes,
	// which bounds a transaction's memory, and how long it holds the crawl's lock.
	batchPages = 256
	batchLinks = 60_000
	batchBytes = 16 << 20
	// listingLinks of a sitemap go into one transaction. Unlike those of pages, most are new.
	listingLinks = 20_000
	// idleEvery is how often a lane with nothing to commit looks at its crawl.
	idleEvery = time.Second
	// stopGrace lets requests in flight finish after a stop, so that a resume
	// does not make them again.
	stopGrace = 1500 * time.Millisecond
	// closeLimit is the time for the last commits of a lane that was cancelled.
	closeLimit = 3 * time.Second
)

// lane is one run of the Fetch activity. One goroutine commits and claims, while
// one for each claim waits for its host, fetches and converts.
type lane struct {
	activities *Activities
	crawl      *store.Crawl
	job        *visit.Job
	lease      *store.Lane
	clock      *leaseClock
	hosts      *hostBook

	// Ending flying abandons requests in flight; ending waiting, only the claims
	// that have not made one.
	flying, waiting context.Context
	abandon, drain  context.CancelFunc
	ended           chan struct{}

	outcomes chan *visit.Outcome
	batch    []*visit.Outcome
	stepCounts

	scope atomic.Pointer[crawl.Scope]
	// spent is the bytes fetched, and budget what that may come to.
	spent, budget    atomic.Int64
	pages, committed atomic.Int64
	fetchedMu        sync.Mutex
	fetched          map[store.Key]bool
}

func newLane(ctx context.Context, a *Activities, c *store.Crawl, job *visit.Job, lease *store.Lane, clock *leaseClock) *lane {
	config := a.config.Visitor.Config
	l := &lane{activities: a, crawl: c, job: job, lease: lease, clock: clock, ended: make(chan struct{}),
		hosts:    newHostBook(config.HostConcurrency, config.HostInterval > 0 || c.Spec.DelayMs > 0),
		outcomes: make(chan *visit.Outcome, maxClaims), fetched: map[store.Key]bool{}}
	l.flying, l.abandon = context.WithCancel(ctx)
	l.waiting, l.drain = context.WithCancel(l.flying)
	return l
}

func (l *lane) Waiting() context.Context { return l.waiting }
func (l *lane) Scope() *crawl.Scope      { return l.scope.Load() }
func (l *lane) Spend(bytes int64)        { l.spent.Add(bytes) }
func (l *lane) MayRequest() bool         { return l.spent.Load() < l.budget.Load() && !l.clock.lapsed() }

func (l *lane) Fetched(u weburl.URL) bool {
	key := store.KeyOf(l.crawl.Spec.Rules, u)
	l.fetchedMu.Lock()
	defer l.fetchedMu.Unlock()
	return l.fetched[key]
}

func (l *lane) tally() Tally { return Tally{Pages: l.pages.Load(), Bytes: l.committed.Load()} }

func (l *lane) run(ctx context.Context) error {
	defer close(l.ended)
	defer l.discard()
	defer l.abandon()
	changed, unwatch := l.activities.config.Store.WatchCrawl(l.crawl.ID)
	defer unwatch()
	// What was fetched is still committed after a cancellation.
	writing, giveUp := context.WithCancel(context.WithoutCancel(ctx))
	defer giveUp()
	defer context.AfterFunc(l.flying, func() { time.AfterFunc(closeLimit, giveUp) })()

	for {
		results, taken := l.takeBatch()
		turn := l.nextTurn(results)
		reply, err := l.sync(writing, turn)
		for _, outcome := range taken {
			outcome.Memory.Release()
		}
		if err != nil || turn.Close || reply.Crawl.State != api.StateRunning {
			return err
		}
		l.obey(reply)
		l.hosts.update(turn, reply)
		l.activities.claims.Add(int64(len(reply.Claims)))
		for _, claim := range reply.Claims {
			go l.visit(claim)
		}
		if !reply.Again && len(l.batch) == 0 {
			l.collect(changed, min(idleEvery, reply.Crawl.TimeLeft()))
		}
	}
}

// discard frees the memory of the results that will never be committed.
func (l *lane) discard() {
	for _, outcome := range l.batch {
		outcome.Memory.Release()
	}
	go func(unfinished int) {
		for range unfinished {
			(<-l.outcomes).Memory.Release()
		}
	}(l.hosts.claimed)
}

// takeBatch returns the results for one transaction, and the outcomes that it uses up.
func (l *lane) takeBatch() (results []store.Result, taken []*visit.Outcome) {
	var links, bytes int64
	for _, outcome := range l.batch {
		if links >= batchLinks || bytes >= batchBytes {
			break
		}
		if len(outcome.Links) > listingLinks && outcome.Listed {
			results = append(results, outcome.CutLinks(listingLinks))
			break
		}
		results, taken = append(results, outcome.Result), append(taken, outcome)
		links += int64(len(outcome.Links) + len(outcome.Listings))
		bytes += outcome.Memory.Size()
	}
	l.batch = slices.Clone(l.batch[len(taken):])
	return results, taken
}

// step returns what the lane is waiting for, or "".
func (l *lane) step() api.WaitCode {
	step := l.foremost()
	switch {
	case step == api.WaitPace && l.job.Pacer.Failing():
		return api.WaitDatabase
	case step == "" && l.hosts.anyPaused():
		return api.WaitPace
	}
	return step
}

// nextTurn says what to claim beside committing results, or why to close.
func (l *lane) nextTurn(results []store.Result) store.CommitRequest {
	turn := store.CommitRequest{Results: results, Waiting: l.hosts.waiting(), Step: l.step()}
	idle := l.hosts.claimed == 0 && len(l.batch) == 0
	if l.waiting.Err() != nil {
		turn.Close = idle
		return turn
	}
	// A long wait is the workflow's: its timer holds no worker. New links may name other hosts.
	turn.Close = idle && len(results) == 0 && turn.Waiting != nil && time.Until(turn.Waiting.Until) > pace.Patience/2
	if !turn.Close {
		turn.Wants, turn.Survey = l.hosts.wants(int(l.activities.claims.Load())), l.hosts.surveyDue()
	}
	return turn
}

// sync commits a turn. If Postgres rejects it, the pages go in one by one, so
// that only the one at fault fails.
func (l *lane) sync(ctx context.Context, turn store.CommitRequest) (store.CommitResult, error) {
	config, began := l.activities.config, time.Now()
	reply, err := l.lease.CommitAndClaim(ctx, turn)
	if store.IsRejected(err) && len(turn.Results) > 0 {
		for _, result := range turn.Results {
			_, err = l.lease.CommitAndClaim(ctx, store.CommitRequest{Results: []store.Result{result}})
			if store.IsRejected(err) {
				config.Log.Error("the database rejected a page", "crawl", l.crawl.PublicID, "error", err)
				failed := visit.Unreadable(result.Claim, "the database rejected this page; the worker's log has the cause")
				_, err = l.lease.CommitAndClaim(ctx, store.CommitRequest{Results: []store.Result{failed}})
			}
			if err != nil {
				return reply, err
			}
		}
		reply, err = l.lease.CommitAndClaim(ctx, store.CommitRequest{Survey: true, Close: turn.Close})
	}
	if err != nil {
		return reply, err
	}
	l.clock.renewed(began)
	config.Metrics.CommitSeconds.Observe(time.Since(began).Seconds())
	for _, result := range turn.Results {
		l.committed.Add(result.Bytes)
		config.Metrics.Bytes.Add(float64(result.Bytes))
		if result.Record != nil {
			l.pages.Add(1)
			l.activities.pages.Add(1)
			config.Metrics.Pages.WithLabelValues(string(result.Record.Page.Status)).Inc()
		}
	}
	return reply, nil
}

// obey applies the crawl's bounds and state, as the last commit saw them.
func (l *lane) obey(reply store.CommitResult) {
	l.scope.Store(reply.Scope)
	l.budget.Store(reply.Crawl.Spec.Bounds.MaxBytes - reply.Crawl.Progress.Bytes + l.committed.Load())
	switch {
	case reply.Crawl.TimeLeft() <= 0:
		l.abandon()
	case reply.Halted == api.StopRequest:
		l.drain()
		time.AfterFunc(stopGrace, l.abandon)
	case reply.Halted != "" || reply.ClaimsFor <= 0:
		l.drain()
	}
}

func (l *lane) visit(claim store.Claim) {
	outcome := l.job.Visit(l.flying, l, claim)
	l.activities.claims.Add(-1)
	stored := outcome.Record != nil && outcome.Record.Page.Status == api.OutcomeStored
	final := outcome.Final
	l.outcomes <- &outcome
	// Only after the send: whoever relies on this page must not be committed before it.
	// A refresh's 304 is left out, as it may have to be fetched again in full.
	if stored && !final.IsZero() {
		key := store.KeyOf(l.crawl.Spec.Rules, final)
		l.fetchedMu.Lock()
		defer l.fetchedMu.Unlock()
		l.fetched[key] = true
	}
}

// collect gathers outcomes until there is reason for the next turn.
func (l *lane) collect(changed <-chan struct{}, limit time.Duration) {
	draining := l.waiting.Done()
	if l.waiting.Err() != nil {
		draining = nil
		if l.hosts.claimed == 0 {
			return
		}
	} else {
		limit = min(limit, l.hosts.untilDue())
		if limit <= 0 {
			return
		}
	}
	timer := time.NewTimer(max(limit, 10*time.Millisecond))
	defer timer.Stop()
	for deadline := time.Now().Add(limit); ; {
		select {
		case outcome := <-l.outcomes:
			if len(l.batch) == 0 && time.Until(deadline) > commitEvery {
				timer.Reset(commitEvery)
			}
			l.batch = append(l.batch, outcome)
			if hungry := l.hosts.finish(outcome); len(l.outcomes) == 0 && (hungry || len(l.batch) >= batchPages) {
				return
			}
		case <-timer.C:
			return
		case <-changed:
			return
		case <-draining:
			return
		}
	}
}
