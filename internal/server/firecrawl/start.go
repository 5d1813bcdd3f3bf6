package firecrawl

import (
	"cmp"
	"encoding/json"
	"errors"
	"math"
	"strings"

	"github.com/drover/drover/api"
	"github.com/drover/drover/internal/crawl/weburl"
)

const (
	defaultLimit = 10000
	// Firecrawl bounds a job by its pages alone, so these are far off.
	farBytes   = 100 << 30
	farSeconds = 30 * 24 * 3600

	maxDelaySeconds = 3600
)

// jobOptions are those that crawls and batches share.
type jobOptions struct {
	MaxConcurrency int          `json:"maxConcurrency,omitempty" min:"1" max:"1000000"`
	Webhook        *api.Webhook `json:"webhook,omitempty"`
}

type crawlRequest struct {
	URL                   string          `json:"url"`
	Limit                 int64           `json:"limit,omitempty" min:"1"`
	MaxDiscoveryDepth     *int            `json:"maxDiscoveryDepth,omitempty" min:"0" max:"1000000"`
	IncludePaths          []string        `json:"includePaths,omitempty" max:"1000"`
	ExcludePaths          []string        `json:"excludePaths,omitempty" max:"1000"`
	RegexOnFullURL        bool            `json:"regexOnFullURL,omitempty"`
	CrawlEntireDomain     bool            `json:"crawlEntireDomain,omitempty"`
	AllowSubdomains       bool            `json:"allowSubdomains,omitempty"`
	Sitemap               string          `json:"sitemap,omitempty" enum:"include,skip,only"`
	IgnoreQueryParameters bool            `json:"ignoreQueryParameters,omitempty"`
	IgnoreRobotsTxt       bool            `json:"ignoreRobotsTxt,omitempty"`
	Delay                 json.RawMessage `json:"delay,omitempty"`
	ScrapeOptions         json.RawMessage `json:"scrapeOptions,omitempty"`
	jobOptions
}

type batchRequest struct {
	URLs              []string `json:"urls" max:"10000"`
	IgnoreInvalidURLs *bool    `json:"ignoreInvalidURLs,omitempty"`
	scrapeOptions
	jobOptions
}

type startAnswer struct {
	Success     bool     `json:"success"`
	ID          string   `json:"id"`
	URL         string   `json:"url"`
	InvalidURLs []string `json:"invalidURLs,omitzero"`
}

func (c *call) startCrawl() (any, error) {
	request, err := decode[crawlRequest]("", c.body)
	if err != nil {
		return nil, err
	}
	args := api.StartArgs{
		URL: request.URL, BoundsArgs: api.BoundsArgs{MaxPages: request.Limit, MaxDepth: request.MaxDiscoveryDepth},
		ScopeArgs: request.scopeArgs(), IgnoreQuery: request.IgnoreQueryParameters, IgnoreRobots: request.IgnoreRobotsTxt,
	}
	if len(request.IncludePaths)+len(request.ExcludePaths) > 0 {
		args.Regexps = &api.RegexpArgs{Include: request.IncludePaths, Exclude: request.ExcludePaths, FullURL: request.RegexOnFullURL}
	}
	if request.Delay != nil {
		var seconds float64
		if json.Unmarshal(request.Delay, &seconds) != nil || seconds < 0 || seconds > maxDelaySeconds {
			return nil, invalid("delay must be a number of seconds from 0 to %d", maxDelaySeconds)
		}
		args.DelayMs = int(math.Round(seconds * 1000))
	}
	if request.ScrapeOptions != nil {
		options, err := decode[scrapeOptions]("scrapeOptions", request.ScrapeOptions)
		if err != nil {
			return nil, err
		}
		args.ContentArgs, err = options.contentArgs()
		if err != nil {
			return nil, within("scrapeOptions", err)
		}
	}
	return c.start(args, request.jobOptions)
}

func (r crawlRequest) scopeArgs() api.ScopeArgs {
	scope := api.ScopeArgs{Sitemap: r.Sitemap}
	switch {
	case r.AllowSubdomains:
		scope.Scope = api.ScopeDomain
		// Subdomains alone do not lift the limit to the seed's path. A bad URL is Start's to refuse.
		if seed, err := weburl.ParseArgument(r.URL); err == nil && !r.CrawlEntireDomain && seed.Path() != "/" {
			path := strings.TrimSuffix(seed.Path(), "/")
			scope.IncludeURLs = []string{path + "/", path + "$", path + "?"}
		}
	case r.CrawlEntireDomain:
		scope.Scope = api.ScopeHost
	}
	return scope
}

func (c *call) startBatch() (any, error) {
	request, err := decode[batchRequest]("", c.body)
	if err != nil {
		return nil, err
	}
	args := api.StartArgs{Batch: &api.Batch{MaxAgeSeconds: request.maxAgeSeconds()}}
	args.ContentArgs, err = request.contentArgs()
	if err != nil {
		return nil, err
	}
	invalidURLs := []string{}
	for _, typed := range request.URLs {
		if _, err := weburl.ParseArgument(typed); err != nil && *cmp.Or(request.IgnoreInvalidURLs, new(true)) {
			invalidURLs = append(invalidURLs, typed)
		} else {
			args.URLs = append(args.URLs, typed)
		}
	}
	if len(args.URLs) == 0 {
		return nil, invalid("urls holds no valid URL; give web addresses such as https://example.com/docs")
	}
	// Given outright, so that a list above the server's ceiling is refused and not cut.
	args.MaxPages = int64(len(args.URLs))
	answer, err := c.start(args, request.jobOptions)
	answer.InvalidURLs = invalidURLs
	return answer, err
}

// start submits a job. A bound that the caller did not give is Firecrawl's, or
// the server's ceiling if that is lower, which Start's refusal names.
func (c *call) start(args api.StartArgs, job jobOptions) (startAnswer, error) {
	args.MaxConcurrency = job.MaxConcurrency
	args.Webhook = job.Webhook
	args.IdempotencyKey = c.Header.Get("X-Idempotency-Key")
	args.MaxBytes = farBytes
	args.MaxSeconds = farSeconds
	// chosen has the bounds that may still be lowered, each once.
	chosen := map[api.StopCause]*int64{api.StopMaxBytes: &args.MaxBytes, api.StopMaxSeconds: &args.MaxSeconds}
	if args.MaxPages == 0 {
		args.MaxPages = defaultLimit
		chosen[api.StopMaxPages] = &args.MaxPages
	}
	for {
		status, err := api.Start.Call(c.Context(), c.caller, args)
		refusal, refused := errors.AsType[*api.Error](err)
		if !refused || refusal.Ceiling == nil || chosen[refusal.Ceiling.Bound] == nil {
			return startAnswer{Success: true, ID: status.CrawlID, URL: c.link(c.URL.Path + "/" + status.CrawlID)}, err
		}
		*chosen[refusal.Ceiling.Bound] = refusal.Ceiling.Max
		delete(chosen, refusal.Ceiling.Bound)
	}
}
