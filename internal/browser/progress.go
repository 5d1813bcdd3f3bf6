package browser

import (
	"regexp"
	"strings"
	"sync"
	"time"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/page"

	"github.com/drover/drover/api"
)

// A page chooses how many requests it makes and how long their URLs are, and
// observe runs on the one connection that all tabs share.
const (
	maxFollowedRequests = 2048
	maxFollowedURLBytes = 8 << 10
)

// progress follows a tab's loading from its events.
type progress struct {
	mu    sync.Mutex
	frame cdp.FrameID

	// answered becomes shown when the frame commits it, which a download or a 204 never does.
	answered, shown document
	// leaving holds from the start of a navigation until its document is parsed or dropped.
	leaving, loading bool
	hops, totalHops  int
	clockStops       int

	inFlight   map[network.RequestID]string
	lastActive time.Time
	awaited    map[string]*awaitedRequest // by urlPattern
}

// awaitedRequest is the urlPattern of an action, and when a match last finished.
type awaitedRequest struct {
	pattern  *regexp.Regexp
	finished time.Time
}

func newProgress(actions []api.Action) *progress {
	p := &progress{inFlight: map[network.RequestID]string{}, awaited: map[string]*awaitedRequest{}}
	for _, action := range actions {
		if action.Type == "waitForRequestCompletion" {
			quoted := regexp.QuoteMeta(strings.ToValidUTF8(action.URLPattern, ""))
			p.awaited[action.URLPattern] = &awaitedRequest{pattern: regexp.MustCompile(strings.ReplaceAll(quoted, `\*`, ".*"))}
		}
	}
	return p
}

func (p *progress) observe(event any) {
	p.mu.Lock()
	defer p.mu.Unlock()
	switch event := event.(type) {
	case *page.EventFrameStartedLoading:
		if event.FrameID == p.frame {
			p.loading = true
		}
	case *page.EventFrameStoppedLoading:
		if event.FrameID == p.frame {
			p.leaving = false
			p.loading = false
		}
	case *page.EventFrameNavigated:
		if event.Frame.ID == p.frame {
			p.shown = p.answered
			p.leaving = true
			p.lastActive = time.Now()
			for id := range p.inFlight { // the old document's requests end without a word
				if string(id) != string(event.Frame.LoaderID) {
					delete(p.inFlight, id)
				}
			}
		}
	case *page.EventDomContentEventFired:
		p.leaving = false
		p.lastActive = time.Now()
	case *network.EventRequestWillBeSent:
		p.begin(event)
	case *network.EventLoadingFinished:
		p.end(event.RequestID, true)
	case *network.EventLoadingFailed:
		p.end(event.RequestID, false)
	}
}

func (p *progress) begin(event *network.EventRequestWillBeSent) {
	switch {
	case event.Type == network.ResourceTypeDocument && event.FrameID == p.frame:
		p.leaving = true
	// The end of an iframe's or a worker's source is reported to its own target, and streams have none.
	case event.Type == network.ResourceTypeDocument, event.LoaderID == "", strings.HasPrefix(event.Request.URL, "data:"),
		event.Type == network.ResourceTypeEventSource, event.Type == network.ResourceTypeMedia, event.Type == network.ResourceTypePing:
		return
	}
	// A redirect keeps its id, and a pattern may name either URL.
	urls, followed := p.inFlight[event.RequestID]
	if (followed || len(p.inFlight) < maxFollowedRequests) && len(urls) < maxFollowedURLBytes {
		url := event.Request.URL
		p.inFlight[event.RequestID] = urls + url[:min(len(url), maxFollowedURLBytes)] + "\n"
	}
	p.lastActive = time.Now()
}

func (p *progress) end(id network.RequestID, complete bool) {
	urls, ok := p.inFlight[id]
	if !ok {
		return
	}
	delete(p.inFlight, id)
	p.lastActive = time.Now()
	for _, awaited := range p.awaited {
		if complete && awaited.pattern.MatchString(urls) {
			awaited.finished = p.lastActive
		}
	}
}

// locked reads or changes p under its lock.
func locked[T any](p *progress, f func() T) T {
	p.mu.Lock()
	defer p.mu.Unlock()
	return f()
}

func (p *progress) setFrame(frame cdp.FrameID) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.frame = frame
}

// touch notes that the page was acted on, and may be about to load more.
func (p *progress) touch() time.Time {
	return locked(p, func() time.Time {
		p.hops = 0
		p.lastActive = time.Now()
		return p.lastActive
	})
}

func (p *progress) countHop() (sinceAction, total int) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.hops++
	p.totalHops++
	return p.hops, p.totalHops
}

func (p *progress) answer(d document) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.answered = d
}

func (p *progress) document() document { return locked(p, func() document { return p.shown }) }

// stopClock suspends the tab's time limits, for a wait that is not the page's doing or has a limit of its own.
func (p *progress) stopClock() (resume func()) {
	add := func(n int) {
		p.mu.Lock()
		defer p.mu.Unlock()
		p.clockStops += n
	}
	add(1)
	return func() { add(-1) }
}

func (p *progress) clockRuns() bool { return locked(p, func() bool { return p.clockStops == 0 }) }

// parsed reports whether the frame shows a whole document and is not on its way to another.
func (p *progress) parsed() bool {
	return locked(p, func() bool { return !p.shown.url.IsZero() && !p.leaving && p.clockStops == 0 })
}

// quiet reports whether nothing has been loading for d.
func (p *progress) quiet(d time.Duration) bool {
	return locked(p, func() bool { return !p.loading && len(p.inFlight) == 0 && time.Since(p.lastActive) >= d })
}

func (p *progress) finished(urlPattern string) time.Time {
	return locked(p, func() time.Time { return p.awaited[urlPattern].finished })
}
