package visit

import (
	"context"
	"errors"
	"net/http"
	"net/http/cookiejar"
	"strconv"
	"time"

	"github.com/drover/drover/api"

	"golang.org/x/net/publicsuffix"

	"github.com/drover/drover/internal/crawl"
	"github.com/drover/drover/internal/crawl/oneline"
	"github.com/drover/drover/internal/crawl/weburl"
	"github.com/drover/drover/internal/fair"
	"github.com/drover/drover/internal/fetch"
	"github.com/drover/drover/internal/fetch/pace"
	"github.com/drover/drover/internal/frontier"
	"github.com/drover/drover/internal/store"
)

const (
	maxHops = 20
	// maxReturns lets a chain come back to a URL, as one that sets a cookie does.
	maxReturns = 2
	// smallBody is worth reading though unwanted, to keep the connection.
	smallBody = 256 << 10
)

// trip is the requests made for one URL. It is for one goroutine.
type trip struct {
	*Job
	lane  Lane
	claim frontier.Claim
	use   resources

	hops []weburl.URL
	// mustWait is set for requests that are not a claim's first, and so cannot
	// simply return to the frontier.
	mustWait bool
	jar      http.CookieJar
	bytes    int64
	// permit is the last request's, and so is tenantPermit if it carried credentials.
	permit, tenantPermit *pace.Permit
	linger               *time.Timer
}

// wish is what a trip asks of each hop.
type wish struct {
	accept   string
	maxBytes int64
	// want decides on the body of a 2xx answer; see fetch.Request. Nil wants all.
	want func(u weburl.URL, header http.Header, head []byte) bool
	// admit, if set, may refuse a hop after the first.
	admit func(context.Context, weburl.URL) error
	// since makes the first hop conditional.
	since *store.Record
	// bare requests are for robots.txt: they obey none, and carry no credentials.
	bare bool
}

// answer is the end of a chain of redirects.
type answer struct {
	*fetch.Response
	url weburl.URL
}

func (j *Job) newTrip(lane Lane, memory *fair.Hold) *trip {
	return &trip{Job: j, lane: lane, use: resources{lane: lane, memory: memory, cores: j.Cores, key: j.key}}
}

func (t *trip) release() {
	if t.linger != nil {
		t.linger.Stop()
		t.linger = nil
	}
	if t.permit != nil {
		t.permit.Release()
		t.permit = nil
	}
}

// aside returns a trip for a further chain of requests. t must hold no permit.
func (t *trip) aside() *trip {
	own := t.newTrip(t.lane, t.use.memory)
	own.claim, own.jar, own.mustWait = t.claim, t.jar, true
	return own
}

// follow requests u, and each URL that it redirects to.
func (t *trip) follow(ctx context.Context, u weburl.URL, w wish) (answer, error) {
	u = t.credentials.Reveal(u)
	for {
		if err := t.begin(ctx, u, w); err != nil {
			return answer{}, err
		}
		resp, err := t.request(ctx, u, w)
		if err != nil {
			return answer{}, err
		}
		location := resp.Header.Get("Location")
		if !isRedirect(resp.Status) || location == "" {
			t.linger = time.AfterFunc(permitLinger, t.permit.Release)
			return answer{resp, u}, nil
		}
		t.keepCookies(u, resp.Header)
		next, err := u.Resolve(location)
		if err != nil {
			return answer{}, &failure{url: u, status: resp.Status, cause: api.Errorf(api.CodeHTTPError, "the redirect cannot be followed: %v", err)}
		}
		u = next
	}
}

func isRedirect(status int) bool {
	return status >= 300 && status < 400 && status != http.StatusNotModified
}

func (t *trip) keepCookies(u weburl.URL, header http.Header) {
	if cookies := (&http.Response{Header: header}).Cookies(); len(cookies) > 0 {
		if t.jar == nil {
			t.jar, _ = cookiejar.New(&cookiejar.Options{PublicSuffixList: publicsuffix.List}) // it has no error to return
		}
		t.jar.SetCookies(u.Std(), cookies)
	}
}

// begin makes every check that a request for u must pass, and waits for its turn.
func (t *trip) begin(ctx context.Context, u weburl.URL, w wish) error {
	t.release()
	t.use.free()
	if u.HasLongHost() {
		return &failure{cause: api.Errorf(api.CodeNetwork, "%s cannot be requested: %v", oneline.Shorten(u.Origin(), 80), weburl.ErrLongHost)}
	}
	first, visits := len(t.hops) == 0 && !t.mustWait, 0
	for _, hop := range t.hops {
		if hop == u {
			visits++
		}
	}
	t.hops = append(t.hops, u)
	if visits > maxReturns || len(t.hops) > maxHops+1 {
		return &failure{cause: api.Errorf(api.CodeRedirectLoop, "the redirects did not end after %d hops", len(t.hops)-1)}
	}
	if first && !w.bare {
		ctx = t.lane.Waiting()
	} else if w.admit != nil {
		if err := w.admit(ctx, u); err != nil {
			return err
		}
	}
	turn := pace.Request{Host: u.HostPort(), Key: t.key, Concurrency: t.HostConcurrency, Gap: t.HostInterval, MustWait: !first}
	if w.bare {
		turn.Key.Job += robotsPath // a job of its own, so it never queues behind the pages that wait for it
	} else {
		if err := t.awaitRecovery(ctx, u); err != nil {
			return err
		}
		if err := t.obey(ctx, u); err != nil {
			return err
		}
	}
	if rules := t.knownRules(u); rules != nil && !t.spec.IgnoreRobots {
		turn.Gap = max(turn.Gap, rules.CrawlDelay)
	}
	if err := t.wait(ctx, turn, w.bare || !t.personal); err != nil || w.bare {
		return err
	}
	// Much can have happened during the wait.
	switch {
	case !t.lane.MayRequest():
		return errNotNow
	case w.admit != nil && t.lane.Fetched(u):
		return alreadyStored(t.claim, u)
	}
	return t.site(u).paused()
}

func alreadyStored(claim frontier.Claim, u weburl.URL) error {
	if u == claim.URL {
		return errNotNow
	}
	return &skip{Skip: crawl.Skip{Reason: api.ReasonRedirect, Detail: u.String()}, url: u}
}

// request makes the request that begin cleared.
func (t *trip) request(ctx context.Context, u weburl.URL, w wish) (*fetch.Response, error) {
	options := t.spec.Options
	req := fetch.Request{URL: u, Header: t.header(u, w), Timeout: options.RequestTimeout(), MaxBytes: w.maxBytes,
		Country: options.Country(), Mobile: options.Mobile, Memory: &t.use,
		Want: func(status int, header http.Header, head []byte) bool {
			if status/100 == 2 {
				return w.want == nil || w.want(u, header, head)
			}
			length, err := strconv.Atoi(header.Get("Content-Length"))
			return err == nil && length <= smallBody || err != nil && mayChallenge(status)
		}}
	if w.bare && options.Timeout == 0 {
		req.Timeout = robotsTimeout
	}
	began := time.Now()
	t.lane.Enter(api.WaitResponse)
	resp, err := t.Client.Do(ctx, req)
	t.lane.Leave(api.WaitResponse)
	if cause, ok := errors.AsType[*api.Error](err); ok {
		t.Metrics.FetchSeconds.WithLabelValues(string(cause.Code)).Observe(time.Since(began).Seconds())
		return nil, &failure{cause: cause, url: u, transient: cause.Code == api.CodeTimeout || cause.Code == api.CodeNetwork}
	} else if err != nil {
		return nil, err
	}
	t.Metrics.FetchSeconds.WithLabelValues(strconv.Itoa(resp.Status/100) + "xx").Observe(time.Since(began).Seconds())
	t.report(resp, w.bare)
	if !isTransient(resp.Status) {
		t.site(u).answered(u, !w.bare && resp.Status == http.StatusOK)
	}
	return resp, nil
}

func (t *trip) header(u weburl.URL, w wish) http.Header {
	header := http.Header{"Accept": {w.accept}}
	if w.since != nil && len(t.hops) == 1 {
		if w.since.ETag != "" {
			header.Set("If-None-Match", w.since.ETag)
		}
		if w.since.LastModified != "" {
			header.Set("If-Modified-Since", w.since.LastModified)
		}
	}
	for _, cookie := range t.cookies(u) {
		(&http.Request{Header: header}).AddCookie(cookie)
	}
	if !w.bare {
		t.credentials.Apply(u, header)
	}
	return header
}

// cookies are those that earlier hops set for u.
func (t *trip) cookies(u weburl.URL) []*http.Cookie {
	if t.jar == nil {
		return nil
	}
	return t.jar.Cookies(u.Std())
}

// spend counts bytes toward maxBytes.
func (t *trip) spend(bytes int64) {
	t.bytes += bytes
	t.lane.Spend(bytes)
}

func isTransient(status int) bool { return status == http.StatusTooManyRequests || status >= 500 }

// mayChallenge reports whether bot challenges come with this status.
func mayChallenge(status int) bool {
	return status == http.StatusForbidden || status == http.StatusTooManyRequests || status == http.StatusServiceUnavailable
}

// refusal is the failure that an answer's status stands for, or nil for a 2xx.
func (a answer) refusal() *failure {
	if a.Status/100 == 2 {
		return nil
	}
	cause := api.Errorf(api.CodeHTTPError, "the site answered %d %s", a.Status, http.StatusText(a.Status))
	if a.Status == http.StatusTooManyRequests {
		cause = api.Errorf(api.CodeRateLimited, "the site answered 429 Too Many Requests; retry later, or crawl with a %s", api.Arg("delayMs"))
	}
	return &failure{cause: cause, url: a.url, status: a.Status, transient: isTransient(a.Status)}
}
