package visit

import (
	"context"
	"errors"
	"net/http"
	"sync"
	"time"

	"github.com/drover/drover/internal/crawl/weburl"
	"github.com/drover/drover/internal/fetch/pace"
)

const (
	// The pause for a host that is down is as long as it has been down, within these.
	firstDownPause = time.Second
	lastDownPause  = 30 * time.Second
	// suspectRun is how many different pages must fail in a row before a working
	// robots.txt is doubted: a web server can serve that with the application behind it down.
	suspectRun = 4
)

// hostDown is the error for a URL whose host is down. It spends no try.
type hostDown struct{ until time.Time }

func (*hostDown) Error() string { return "the host is down" }

// site is what a job has learnt of one origin.
type site struct {
	mu       sync.Mutex
	wasUp    bool
	lastGood weburl.URL
	failing  map[weburl.URL]bool
	// doubted is set from a failure that could not be probed, until a probe passes.
	doubted            bool
	downSince, retryAt time.Time
	markdown           markdownHabits

	// probing is held during a probe, which answers for all failures before probedAt.
	probing  chan struct{}
	probedAt time.Time
}

func (j *Job) site(u weburl.URL) *site {
	j.mu.Lock()
	defer j.mu.Unlock()
	s := j.sites[u.Origin()]
	if s == nil {
		s = &site{failing: map[weburl.URL]bool{}, probing: make(chan struct{}, 1)}
		j.sites[u.Origin()] = s
	}
	return s
}

func (s *site) answered(u weburl.URL, isPage bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.wasUp = true
	if isPage {
		s.lastGood = u
		clear(s.failing)
	}
}

// paused returns a *hostDown until the host is due for its next probe.
func (s *site) paused() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if time.Now().Before(s.retryAt) {
		return &hostDown{s.retryAt}
	}
	return nil
}

// awaitRecovery lets a request go to a doubted host only after a probe has passed.
func (t *trip) awaitRecovery(ctx context.Context, u weburl.URL) error {
	s := t.site(u)
	s.mu.Lock()
	doubted := s.doubted
	s.mu.Unlock()
	if !doubted {
		return nil
	}
	return t.probe(ctx, u, func() bool { return !s.doubted })
}

// diagnose returns nil if a failure is the page's own, and *hostDown if a URL
// that answered before now fails too.
func (t *trip) diagnose(ctx context.Context, f *failure) error {
	failedAt, s := time.Now(), t.site(f.url)
	s.mu.Lock()
	wasUp := s.wasUp
	if f.status == 0 || f.status >= http.StatusBadGateway {
		s.failing[f.url] = true
	}
	s.mu.Unlock()
	if !wasUp {
		// Another worker, or an earlier run, may have seen it up.
		if stored, err := t.Store.HasAnswered(ctx, t.crawl.PublicID, f.url.Origin()); err != nil || !stored {
			return err
		}
	}
	return t.probe(ctx, f.url, func() bool { return !s.doubted && s.probedAt.After(failedAt) })
}

// probe asks again for a URL of u's origin that answered before. It is skipped
// if, by the time its turn comes, another probe has cleared the host.
func (t *trip) probe(ctx context.Context, u weburl.URL, cleared func() bool) error {
	s := t.site(u)
	select {
	case s.probing <- struct{}{}:
		defer func() { <-s.probing }()
	case <-ctx.Done():
		return ctx.Err()
	}
	if err := s.paused(); err != nil {
		return err
	}
	s.mu.Lock()
	skip, witness, byPage := cleared(), s.lastGood, len(s.failing) >= suspectRun
	s.mu.Unlock()
	if skip {
		return nil
	}

	began := time.Now()
	var err error
	if !witness.IsZero() && (byPage || t.spec.IgnoreRobots) {
		err = t.ping(ctx, witness)
	} else {
		err = t.loadRobots(ctx, u, func(f *robotsFile) bool { return f.began.After(began) })
	}

	s.mu.Lock()
	defer s.mu.Unlock()
	failed, answered := errors.AsType[*failure](err)
	switch {
	case err == nil || answered && !failed.transient:
		s.doubted, s.downSince, s.probedAt = false, time.Time{}, began
		if byPage {
			clear(s.failing)
		}
		return nil
	case answered:
		if s.downSince.IsZero() {
			s.downSince = began
		}
		s.doubted, s.retryAt = true, time.Now().Add(min(max(time.Since(s.downSince), firstDownPause), lastDownPause))
		return &hostDown{s.retryAt}
	}
	s.doubted = true
	if later, ok := errors.AsType[*pace.PausedError](err); ok && !s.downSince.IsZero() {
		return &hostDown{later.Until}
	}
	return err
}

// ping requests a page that was fetched before, for its status alone.
func (t *trip) ping(ctx context.Context, u weburl.URL) error {
	own := t.newTrip(t.lane, t.use.memory)
	defer own.use.free()
	defer own.release()
	a, err := own.follow(ctx, u, wish{accept: acceptHTML, bare: true, want: func(weburl.URL, http.Header, []byte) bool { return false }})
	if err != nil {
		return err
	}
	if refusal := a.refusal(); refusal != nil {
		return refusal
	}
	return nil
}
