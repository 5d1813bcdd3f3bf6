// Package client calls a Drover server over HTTP.
package client

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/drover/drover/api"
)

// answerLimit is a little more than the longest that a server takes to answer.
const answerLimit = 50 * time.Second

// Client is an api.Caller for one server and token.
type Client struct {
	url, token string
	http       *http.Client
}

// New returns a client of the server at baseURL.
func New(baseURL, token string) *Client {
	return &Client{url: strings.TrimSuffix(baseURL, "/"), token: token, http: &http.Client{
		Transport: &http.Transport{Proxy: http.ProxyFromEnvironment, ResponseHeaderTimeout: answerLimit, MaxIdleConnsPerHost: 16, IdleConnTimeout: time.Minute},
	}}
}

// Call runs an operation.
func (c *Client) Call(ctx context.Context, operation string, args json.RawMessage) (json.RawMessage, error) {
	body, err := c.do(ctx, http.MethodPost, "/api/"+operation, args)
	if err != nil {
		return nil, err
	}
	defer body.Close()
	result, err := io.ReadAll(body)
	if err != nil {
		return nil, c.unreachable(err)
	}
	return result, nil
}

// Export streams a crawl in a format. A stream that was cut short ends in an error.
func (c *Client) Export(ctx context.Context, crawlID, format string) (io.ReadCloser, error) {
	return c.do(ctx, http.MethodGet, "/api/export?"+url.Values{"crawlId": {crawlID}, "format": {format}}.Encode(), nil)
}

// Ready returns an error unless the server, its Postgres and its Temporal answer.
func (c *Client) Ready(ctx context.Context) error {
	body, err := c.do(ctx, http.MethodGet, "/readyz", nil)
	if err != nil {
		return err
	}
	return body.Close()
}

func (c *Client) do(ctx context.Context, method, path string, body []byte) (io.ReadCloser, error) {
	request, err := http.NewRequestWithContext(ctx, method, c.url+path, bytes.NewReader(body))
	if err != nil {
		return nil, c.unreachable(err)
	}
	request.Header.Set("Authorization", "Bearer "+c.token)
	request.Header.Set("Content-Type", "application/json")
	response, err := c.http.Do(request)
	if err != nil {
		return nil, c.unreachable(err)
	}
	if response.StatusCode == http.StatusOK {
		return response.Body, nil
	}
	defer response.Body.Close()
	var failure api.Failure
	if json.NewDecoder(io.LimitReader(response.Body, 1<<20)).Decode(&failure) != nil || failure.Error == nil {
		return nil, api.Errorf(api.CodeUnavailable, "%s answered %s, and not as Drover does; check DROVER_SERVER", c.url, response.Status)
	}
	return nil, failure.Error
}

func (c *Client) unreachable(err error) error {
	if urlErr, ok := errors.AsType[*url.Error](err); ok {
		err = urlErr.Err
	}
	return api.Errorf(api.CodeUnavailable, "the server at %s does not answer (%v); check that it is running, and try again", c.url, err)
}
