// Package websearch asks SearXNG or Brave Search, and gives both one result shape.
package websearch

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"

	"github.com/drover/drover/api"
	"github.com/drover/drover/internal/crawl/oneline"
	"github.com/drover/drover/internal/crawl/weburl"
	"github.com/drover/drover/internal/fetch"
)

// The providers.
const (
	SearXNG = "searxng"
	Brave   = "brave"
)

const (
	timeout       = 20 * time.Second
	maxReplyBytes = 4 << 20
	maxTextChars  = 1000
	maxHighlights = 6
)

// Config is the operator's choice of provider.
type Config struct {
	Provider string
	// URL is the SearXNG instance. For Brave it replaces the public endpoint.
	URL string
	// Key is Brave's subscription token, or a bearer token for a proxy before SearXNG.
	Key string
}

// Result is one page that the search found.
type Result struct {
	Title      string   `json:"title"`
	URL        string   `json:"url"`
	Highlights []string `json:"highlights"`
}

// hit is a result as a provider gave it, with its text already plain.
type hit struct {
	Result
	// published starts with YYYY-MM-DD if the date is known.
	published string
}

// provider is what differs between the services.
type provider interface {
	prepare(request *fetch.ServiceRequest, q Query, key string)
	hits(body []byte) ([]hit, error)
	// explain returns the error for a status that means something special, or nil.
	explain(status int, body []byte) error
}

// Client searches through one provider. It is safe for concurrent use.
type Client struct {
	provider provider
	name     string
	endpoint url.URL
	key      string
	service  *fetch.ServiceClient
}

// New checks config.
func New(config Config) (*Client, error) {
	c := &Client{key: strings.TrimSpace(config.Key)}
	if strings.ContainsFunc(c.key, unicode.IsControl) {
		return nil, api.Errorf(api.CodeInvalidArgument, "the search key contains a control character; copy it again")
	}
	var path string
	switch strings.ToLower(config.Provider) {
	case SearXNG:
		c.provider = searxng{}
		c.name = "SearXNG"
		path = "/search"
	case Brave:
		c.provider = brave{}
		c.name = "Brave Search"
		path = "/res/v1/web/search"
		config.URL = cmp.Or(config.URL, "https://api.search.brave.com")
		if c.key == "" {
			return nil, api.Errorf(api.CodeInvalidArgument, "Brave Search needs an API key; set the search key")
		}
	default:
		return nil, api.Errorf(api.CodeInvalidArgument, "unknown search provider; use %s or %s", SearXNG, Brave)
	}
	endpoint, ok := fetch.ParseServiceURL(config.URL)
	if !ok {
		return nil, api.Errorf(api.CodeInvalidArgument, "%s needs a URL; set the search URL to one such as http://localhost:8080", c.name)
	}
	endpoint.Path = strings.TrimRight(endpoint.Path, "/")
	if !strings.HasSuffix(endpoint.Path, "/search") {
		endpoint.Path += path
	}
	c.endpoint = *endpoint
	c.service = fetch.NewServiceClient(c.key)
	return c, nil
}

// Search returns up to q.Limit results, best first; none is not an error.
// Every error is a *api.Error, and quotes nothing that the provider sent.
func (c *Client) Search(ctx context.Context, q Query) ([]Result, error) {
	q, err := q.normalised()
	if err != nil {
		return nil, err
	}
	body, err := c.ask(ctx, q)
	if err != nil {
		return nil, err
	}
	hits, err := c.provider.hits(body)
	if err != nil {
		return nil, err
	}
	results := []Result{}
	for _, hit := range hits {
		u, err := weburl.Parse(hit.URL)
		if err != nil || !q.admits(u, hit.published) || c.service.Redact(u.String()) != u.String() ||
			slices.ContainsFunc(results, func(r Result) bool { return r.URL == u.String() }) {
			continue
		}
		result := Result{Title: c.tidy(hit.Title), URL: u.String(), Highlights: []string{}}
		for _, text := range hit.Highlights {
			text = c.tidy(text)
			if text != "" && len(result.Highlights) < maxHighlights && !slices.Contains(result.Highlights, text) {
				result.Highlights = append(result.Highlights, text)
			}
		}
		results = append(results, result)
		if len(results) == q.Limit {
			break
		}
	}
	return results, nil
}

func (c *Client) ask(ctx context.Context, q Query) ([]byte, error) {
	request := fetch.ServiceRequest{URL: c.endpoint, Header: http.Header{"Accept": {"application/json"}}, Timeout: timeout, MaxBytes: maxReplyBytes}
	c.provider.prepare(&request, q, c.key)
	body, err := c.service.Do(ctx, request)
	if refused, ok := errors.AsType[*fetch.StatusError](err); ok {
		return nil, c.refused(refused)
	}
	switch {
	case errors.Is(err, fetch.ErrAnswerTooLong):
		return nil, errNotResults
	case errors.Is(err, context.DeadlineExceeded), errors.Is(err, context.Canceled):
		return nil, api.Errorf(api.CodeUnavailable, "%s did not answer in time; try again", c.name)
	case err != nil:
		return nil, api.Errorf(api.CodeUnavailable, "%s could not be reached; try again, or have the operator check the search URL and its certificate", c.name)
	}
	return body, nil
}

func (c *Client) refused(answer *fetch.StatusError) error {
	status := answer.Status
	if err := c.provider.explain(status, answer.Body); err != nil {
		return err
	}
	switch {
	case status == http.StatusTooManyRequests:
		return api.Errorf(api.CodeRateLimited, "%s is limiting requests; try again %s", c.name, retryHint(answer.Header))
	case status == http.StatusBadRequest, status == http.StatusUnprocessableEntity:
		return api.Errorf(api.CodeInvalidArgument, "%s rejected the search (HTTP %d); shorten the query or use fewer filters", c.name, status)
	case status >= http.StatusInternalServerError:
		return api.Errorf(api.CodeUnavailable, "%s failed (HTTP %d); try again later", c.name, status)
	}
	return api.Errorf(api.CodeUnavailable, "%s answered HTTP %d; the operator should check the search URL and key", c.name, status)
}

// retryHint reads Retry-After, or the shortest of the windows that Brave lists.
func retryHint(header http.Header) string {
	first, _, _ := strings.Cut(cmp.Or(header.Get("Retry-After"), header.Get("X-RateLimit-Reset")), ",")
	if seconds, err := strconv.ParseUint(first, 10, 24); err == nil && seconds > 0 {
		return fmt.Sprintf("in %d s", seconds)
	}
	return "later"
}

// tidy makes a provider's text one short line without the key.
func (c *Client) tidy(text string) string {
	return oneline.Shorten(c.service.Redact(oneline.Collapse(text)), maxTextChars)
}

var errNotResults = api.Errorf(api.CodeUnavailable, "the search provider's reply is not a list of results; the operator should check the search URL")

func decode[T any](body []byte) (reply T, ok bool) {
	ok = json.Unmarshal(body, &reply) == nil
	return reply, ok
}
