package firecrawl

import (
	"cmp"
	"context"
	"time"

	"github.com/drover/drover/api"
	"github.com/drover/drover/internal/export/firecrawljson"
)

const (
	// defaultTimeout is Firecrawl's, in milliseconds, for the whole of a scrape or map.
	defaultTimeout = 60000
	longestWait    = 45
)

type scrapeRequest struct {
	URL string `json:"url"`
	scrapeOptions
}

type scrapeAnswer struct {
	Success bool                   `json:"success"`
	Data    firecrawljson.Document `json:"data"`
}

func (c *call) scrape() (any, error) {
	request, err := decode[scrapeRequest]("", c.body)
	if err != nil {
		return nil, err
	}
	content, err := request.contentArgs()
	if err != nil {
		return nil, err
	}
	status, err := api.Start.Call(c.Context(), c.caller,
		api.StartArgs{URL: request.URL, ContentArgs: content, Batch: &api.Batch{MaxAgeSeconds: request.maxAgeSeconds()}})
	if err != nil {
		return nil, err
	}
	status, err = c.await(status, cmp.Or(request.Timeout, defaultTimeout+request.WaitFor))
	if err != nil {
		return nil, err
	}
	list, err := api.Pages.Call(c.Context(), c.caller, api.PagesArgs{CrawlID: status.CrawlID})
	if err != nil {
		return nil, err
	}
	if len(list.Pages) == 0 {
		return nil, cmp.Or(status.Error, api.Errorf(api.CodeUnavailable, "the scrape was stopped (%s) before it had the page; try again", status.StoppedBy))
	}
	page := list.Pages[0]
	// As with Firecrawl, a site's error status is a document, whose metadata says so.
	if failure := page.Error; failure != nil && failure.Code != api.CodeHTTPError && failure.Code != api.CodeRateLimited {
		if failure.Code == api.CodeTimeout {
			failure.Code = scrapeTimeout
		}
		return nil, failure
	}
	document, err := readDocument(c.Context(), c.caller, page, status.Formats)
	return scrapeAnswer{Success: true, Data: document}, err
}

// await returns a scrape once it has ended. One that nobody waits for any more is stopped.
func (c *call) await(status api.Status, timeout int) (_ api.Status, err error) {
	ctx, cancel := context.WithTimeout(c.Context(), time.Duration(timeout)*time.Millisecond)
	defer cancel()
	id := status.CrawlID
	for err == nil && status.State == api.StateRunning {
		status, err = api.GetStatus.Call(ctx, c.caller, api.StatusArgs{CrawlID: id, WaitSeconds: longestWait})
	}
	if err == nil || ctx.Err() == nil {
		return status, err
	}
	// Stopping waits for the request in flight, and the answer must not. If it
	// fails, the scrape ends by itself.
	go api.Stop.Call(context.WithoutCancel(ctx), c.caller, api.CrawlArgs{CrawlID: id}) //nolint:errcheck // see above
	return status, api.Errorf(scrapeTimeout, "the page was not ready within %d ms; raise timeout, or use a batch scrape", timeout)
}

type mapRequest struct {
	URL                   string `json:"url"`
	Search                string `json:"search,omitempty" max:"1000"`
	Sitemap               string `json:"sitemap,omitempty" enum:"include,skip,only"`
	IncludeSubdomains     *bool  `json:"includeSubdomains,omitempty"`
	IgnoreQueryParameters *bool  `json:"ignoreQueryParameters,omitempty"`
	Limit                 int    `json:"limit,omitempty" min:"1" max:"100000"`
	Timeout               int    `json:"timeout,omitempty" min:"1" max:"300000"`
}

type mapAnswer struct {
	Success bool `json:"success"`
	api.SiteMap
}

func (c *call) siteMap() (any, error) {
	request, err := decode[mapRequest]("", c.body)
	if err != nil {
		return nil, err
	}
	timeout := cmp.Or(request.Timeout, defaultTimeout)
	ctx, cancel := context.WithTimeout(c.Context(), time.Duration(timeout)*time.Millisecond)
	defer cancel()
	listed, err := api.Map.Call(ctx, c.caller, api.MapArgs{
		URL: request.URL, Search: request.Search, Sitemap: request.Sitemap, Limit: request.Limit,
		IncludeSubdomains: *cmp.Or(request.IncludeSubdomains, new(true)), IgnoreQuery: *cmp.Or(request.IgnoreQueryParameters, new(true)),
	})
	if err != nil && ctx.Err() != nil {
		return nil, api.Errorf(mapTimeout, "the site was not mapped within %d ms; raise timeout, or lower limit", timeout)
	}
	if listed.Links == nil {
		listed.Links = []api.MapLink{}
	}
	return mapAnswer{Success: true, SiteMap: listed}, err
}
