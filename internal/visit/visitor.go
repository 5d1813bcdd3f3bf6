// Package visit turns one URL into one result: it follows redirects under
// robots.txt, the scope and the host's pace, tells a failing page from a host
// that is down, and converts what it gets.
package visit

import (
	"context"
	"log/slog"
	"runtime"
	"sync"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"

	"github.com/drover/drover/internal/browser"
	"github.com/drover/drover/internal/crawl"
	"github.com/drover/drover/internal/document/pdf"
	"github.com/drover/drover/internal/extract"
	"github.com/drover/drover/internal/fetch"
	"github.com/drover/drover/internal/metrics"
	"github.com/drover/drover/internal/pace"
	"github.com/drover/drover/internal/store"
	"github.com/drover/drover/internal/weburl"
)

// Config is what a Visitor works with.
type Config struct {
	Store    *store.Store
	Client   *fetch.Client
	Pacer    *pace.Pacer
	Renderer browser.Renderer
	PDFs     *pdf.Reader
	Metrics  *metrics.Metrics
	Log      *slog.Logger

	HostConcurrency  int
	HostInterval     time.Duration
	MaxResponseBytes int64
}

// Visitor is what all the crawls of one process share.
type Visitor struct {
	Config
	robots *lru.Cache[robotsKey, *robotsFile]
	// cores admits one conversion for each. A short run queue keeps commits,
	// Temporal and callers prompt while crawls take all the CPU there is.
	cores chan struct{}
}

// New returns a Visitor.
func New(config Config) *Visitor {
	files, _ := lru.New[robotsKey, *robotsFile](robotsCacheSize) // fails only for a size below 1
	return &Visitor{Config: config, robots: files, cores: make(chan struct{}, runtime.GOMAXPROCS(0))}
}

// Job is one run of a crawl on one worker. It outlives the run's lanes, and is
// safe for concurrent use.
type Job struct {
	*Visitor
	crawl       *store.Crawl
	spec        crawl.Spec
	party       string
	extractor   *extract.Extractor
	credentials *fetch.Credentials
	// robotsAfter is the age limit of a robots.txt that this job will rely on.
	robotsAfter time.Time

	mu    sync.Mutex
	sites map[string]*site
}

// NewJob prepares to visit the URLs of c.
func (v *Visitor) NewJob(c *store.Crawl, secrets crawl.Secrets) (*Job, error) {
	j := &Job{Visitor: v, crawl: c, spec: c.Spec, party: c.PublicID.String(), sites: map[string]*site{}}
	j.spec.Options = c.Spec.Options.WithSecrets(secrets)
	var actions []crawl.Action
	if script := j.spec.Options.JSRender; script != nil {
		actions = script.Actions
	}
	j.credentials = fetch.NewCredentials(secrets.Headers, secrets.Cookies, secrets.Origins, actions...)
	if j.robotsAfter = time.Now().Add(-crawlRobotsAge); c.Spec.Scrape {
		j.robotsAfter = time.Now().Add(-scrapeRobotsAge)
	}
	var err error
	j.extractor, err = NewExtractor(c.Spec)
	return j, err
}

// NewExtractor returns the extractor that a spec asks for. Its error names a bad selector.
func NewExtractor(spec crawl.Spec) (*extract.Extractor, error) {
	o := spec.Options
	return extract.New(extract.Options{
		WholePage: o.OnlyMainContent != nil && !*o.OnlyMainContent,
		Include:   o.IncludeTags,
		Exclude:   append(o.ExcludeTags[:len(o.ExcludeTags):len(o.ExcludeTags)], o.RemoveSelectors...),
		Target:    o.TargetSelector,
		CleanHTML: spec.Wants(crawl.HTML),
	})
}

// Screen returns why a link is not worth a place in the frontier. It makes no
// request, so robots.txt counts only where it is already known.
func (j *Job) Screen(from, to weburl.URL) crawl.Skip {
	if rules := j.knownRules(to); rules != nil && !j.spec.IgnoreRobots {
		if allowed, rule := rules.Check(to.Target()); !allowed {
			return robotsSkip(rule)
		}
	}
	if detail := weburl.Trap(from, to, time.Now()); detail != "" {
		return crawl.Skip{Reason: crawl.ByTrap, Detail: detail}
	}
	return crawl.Skip{}
}

// Lane is what a visit needs from the lane that claimed its URL.
type Lane interface {
	// Waiting ends when a URL that has not been requested should go back to the frontier.
	Waiting() context.Context
	Scope() *crawl.Scope
	// Spend counts body bytes toward maxBytes.
	Spend(bytes int64)
	// MayRequest is false once maxBytes is reached, or the lane's lease is in doubt.
	MayRequest() bool
	// Fetched reports whether the lane has a page for u, committed or not.
	Fetched(u weburl.URL) bool
}
