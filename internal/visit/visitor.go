// Package visit turns one URL into one result: it follows redirects under
// robots.txt, the scope and the host's pace, tells a failing page from a host
// that is down, and converts what it gets.
package visit

import (
	"context"
	"log/slog"
	"sync"
	"time"

	"github.com/google/uuid"

	"github.com/drover/drover/api"

	"github.com/drover/drover/internal/browser"
	"github.com/drover/drover/internal/convert/extract"
	"github.com/drover/drover/internal/convert/pdf"
	"github.com/drover/drover/internal/crawl"
	"github.com/drover/drover/internal/crawl/weburl"
	"github.com/drover/drover/internal/fair"
	"github.com/drover/drover/internal/fetch"
	"github.com/drover/drover/internal/fetch/pace"
	"github.com/drover/drover/internal/node/metrics"
	"github.com/drover/drover/internal/store"
)

// StoredPages is all that a visit asks of the database.
type StoredPages interface {
	// Stored reports whether the crawl has stored a page for u.
	Stored(ctx context.Context, c *store.Crawl, u weburl.URL) (bool, error)
	// HasAnswered reports whether the crawl has stored any page of an origin.
	HasAnswered(ctx context.Context, crawlID uuid.UUID, origin string) (bool, error)
}

// Config is what a Visitor works with.
type Config struct {
	Store    StoredPages
	Client   *fetch.Client
	Pacer    *pace.Pacer
	Renderer browser.Renderer
	PDFs     *pdf.Reader
	Metrics  *metrics.Metrics
	Log      *slog.Logger
	// Memory is the process's budget. Cores admits one conversion for each: a short run
	// queue keeps commits, Temporal and callers prompt while crawls take all the CPU there is.
	Memory, Cores *fair.Pool

	HostConcurrency  int
	HostInterval     time.Duration
	MaxResponseBytes int64
}

// Visitor is what all the crawls of one process share.
type Visitor struct {
	Config
	robots *robotsCache
}

// New returns a Visitor.
func New(config Config) *Visitor {
	return &Visitor{Config: config, robots: newRobotsCache(robotsCacheBytes)}
}

// Job is one run of a crawl on one worker. It outlives the run's lanes, and is
// safe for concurrent use.
type Job struct {
	*Visitor
	crawl *store.Crawl
	spec  crawl.Spec
	key   fair.Key
	// personal is set if the site can tell this job's requests from anyone else's.
	personal    bool
	filter      *crawl.Filter
	extractor   *extract.Extractor
	credentials *fetch.Credentials
	// robotsAfter is the age limit of a robots.txt that this job will rely on.
	robotsAfter time.Time

	mu    sync.Mutex
	sites map[string]*site
}

// NewJob prepares to visit the URLs of c.
func (v *Visitor) NewJob(c *store.Crawl, secrets crawl.Secrets) (*Job, error) {
	j := &Job{Visitor: v, crawl: c, spec: c.Spec, key: c.Share(), personal: secrets.Private(),
		filter: crawl.NewFilter(c.Spec.Rules), sites: map[string]*site{}}
	j.spec.Options = crawl.WithSecrets(c.Spec.Options, secrets)
	var actions []api.Action
	if script := j.spec.Options.JSRender; script != nil {
		actions = script.Actions
	}
	own := fetch.NewCredentials(secrets.Headers, secrets.Cookies, secrets.Origins, actions...)
	j.credentials = v.Client.WithProxySecrets(own, j.spec.Options.Country())
	j.robotsAfter = time.Now().Add(-crawlRobotsAge)
	if c.Spec.Scrape {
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
		CleanHTML: spec.Wants(api.FormatHTML),
	})
}

// Screen returns why a link is not worth a place in the frontier. It makes no
// request, so robots.txt counts only where it is already known.
func (j *Job) Screen(link weburl.URL) crawl.Skip {
	if skip := j.filter.Check(link); skip.Reason != "" {
		return skip
	}
	if rules := j.knownRules(link); rules != nil && !j.spec.IgnoreRobots {
		if allowed, rule := rules.Check(j.credentials.Reveal(link).Target()); !allowed {
			return j.robotsSkip(rule)
		}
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
	// Enter and Leave tell at which step a URL is.
	Enter(api.WaitCode)
	Leave(api.WaitCode)
}
