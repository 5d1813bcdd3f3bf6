package visit

import (
	"context"
	"errors"
	"time"

	"github.com/drover/drover/api"

	"github.com/drover/drover/internal/crawl"
	"github.com/drover/drover/internal/crawl/oneline"
	"github.com/drover/drover/internal/crawl/robots"
	"github.com/drover/drover/internal/crawl/weburl"
)

const (
	robotsToken   = "drover"
	robotsPath    = "/robots.txt"
	robotsTimeout = 10 * time.Second
	// robotsMemory is the most that parsing takes for each byte of the file.
	robotsMemory = 40

	// A run begins with a recent copy, so that an edit to the file shows in the
	// next crawl. No copy is used past RFC 9309's limit.
	crawlRobotsAge  = time.Minute
	scrapeRobotsAge = time.Hour
	maxRobotsAge    = 24 * time.Hour
	// robotsFailureAge shares one failed request among the pages that waited for it.
	robotsFailureAge = 500 * time.Millisecond
)

func (j *Job) robotsKey(u weburl.URL) robotsKey {
	return robotsKey{u.Origin(), j.spec.Options.Country()}
}

// knownRules returns the rules for u if a fresh enough copy is at hand, or nil.
func (j *Job) knownRules(u weburl.URL) *robots.Rules {
	if good := j.robots.copyOf(j.robotsKey(u)); good != nil && good.at.After(j.robotsAfter) && time.Since(good.at) < maxRobotsAge {
		return good.rules
	}
	return nil
}

// rules returns the rules for u, fetching them if need be.
func (t *trip) rules(ctx context.Context, u weburl.URL) (*robots.Rules, error) {
	if rules := t.knownRules(u); rules != nil {
		return rules, nil
	}
	since := time.Now().Add(-robotsFailureAge)
	file := t.robots.file(t.robotsKey(u))
	if err := t.loadRobots(ctx, u, func(f *robotsFile) bool { return f.completed.After(since) }); err != nil {
		return nil, err
	}
	if good := file.good.Load(); good != nil {
		return good.rules, nil
	}
	return nil, errNotNow // the cache dropped the file in between
}

// obey returns a *skip if robots.txt forbids u.
func (t *trip) obey(ctx context.Context, u weburl.URL) error {
	if t.spec.IgnoreRobots {
		return nil
	}
	rules, err := t.rules(ctx, u)
	if err != nil {
		return err
	}
	if allowed, rule := rules.Check(u.Target()); !allowed {
		return &skip{Skip: t.robotsSkip(rule), url: u}
	}
	return nil
}

func (j *Job) robotsSkip(rule string) crawl.Skip {
	return crawl.Skip{Reason: api.ReasonRobots, Detail: oneline.Shorten(j.credentials.Secrets().RedactString(rule), 300)}
}

// loadRobots requests u's robots.txt, one caller at a time, unless the last
// attempt is recent enough. It returns that attempt's failure.
func (t *trip) loadRobots(ctx context.Context, u weburl.URL, recent func(*robotsFile) bool) error {
	file := t.robots.file(t.robotsKey(u))
	select {
	case file.turn <- struct{}{}:
		defer func() { <-file.turn }()
	case <-ctx.Done():
		return ctx.Err()
	}
	if recent(file) {
		return file.err
	}
	began := time.Now()
	rules, err := t.fetchRobots(ctx, u)
	if failed, ok := errors.AsType[*failure](err); err != nil && (!ok || failed.cause.Code == api.CodeBlockedAddress) {
		return err // it says nothing of the site, and `drover allow` must work at once
	}
	file.began, file.completed, file.err = began, time.Now(), err
	if err == nil {
		t.robots.keep(file, &robotsCopy{rules, file.completed})
	}
	return err
}

func (t *trip) fetchRobots(ctx context.Context, u weburl.URL) (*robots.Rules, error) {
	location, err := u.Resolve(robotsPath)
	if err != nil {
		return nil, err
	}
	own := t.newTrip(t.lane, t.use.memory)
	defer own.use.free()
	defer own.release()
	a, err := own.follow(ctx, location, wish{accept: "text/plain, */*;q=0.5", maxBytes: robots.MaxBytes + 1, bare: true})
	failed, _ := errors.AsType[*failure](err)
	if err == nil {
		failed = a.refusal()
		if failed == nil {
			return own.parseRobots(ctx, a.Body)
		}
	}
	switch {
	case failed == nil:
		return nil, err
	case failed.cause.Code == api.CodeBlockedAddress || failed.cause.Code == api.CodeTLS:
		return nil, &failure{cause: failed.cause, url: u}
	case failed.transient || failed.cause.Code == api.CodeUnreadable:
		return nil, &failure{url: u, transient: true, cause: api.Errorf(api.CodeRobotsUnreachable,
			"%s could not be read, so nothing there may be fetched: %s. Check the address, or retry later", location, failed.cause.Message)}
	}
	// A 4xx, or redirects that lead nowhere: there is no file, and so no rule.
	return &robots.Rules{}, nil
}

func (t *trip) parseRobots(ctx context.Context, body []byte) (rules *robots.Rules, err error) {
	err = t.use.compute(ctx, robotsMemory*int64(len(body)), func() error {
		rules = robots.Parse(body, robotsToken)
		return nil
	})
	return rules, err
}
