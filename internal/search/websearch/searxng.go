package websearch

import (
	"encoding/json"
	"net/http"
	"time"

	"github.com/drover/drover/api"
	"github.com/drover/drover/internal/fetch"
)

type searxng struct{}

func (searxng) prepare(request *fetch.ServiceRequest, q Query, key string) {
	if key != "" {
		request.Header.Set("Authorization", "Bearer "+key)
	}
	values := request.URL.Query()
	values.Set("q", q.withOperators())
	values.Set("format", "json")
	if span := timeRange(q.After); span != "" {
		values.Set("time_range", span)
	}
	request.URL.RawQuery = values.Encode()
}

// timeRange is the narrowest of SearXNG's spans that reaches back to after, or "".
func timeRange(after time.Time) string {
	const day = 24 * time.Hour
	switch age := time.Since(after); {
	case age <= day:
		return "day"
	case age <= 30*day:
		return "month"
	case age <= 365*day:
		return "year"
	}
	return ""
}

func (searxng) hits(body []byte) ([]hit, error) {
	reply, ok := decode[struct {
		Results      []struct{ Title, URL, Content, PublishedDate string }
		Unresponsive []json.RawMessage `json:"unresponsive_engines"`
	}](body)
	if !ok || reply.Results == nil {
		return nil, errNotResults
	}
	// SearXNG answers 200 even when every engine behind it failed.
	if len(reply.Results) == 0 && len(reply.Unresponsive) > 0 {
		return nil, api.Errorf(api.CodeUnavailable, "SearXNG found nothing, but %d of its engines did not answer; try again later, or with other words", len(reply.Unresponsive))
	}
	var hits []hit
	for _, r := range reply.Results {
		hits = append(hits, hit{Result{Title: r.Title, URL: r.URL, Highlights: []string{r.Content}}, r.PublishedDate})
	}
	return hits, nil
}

func (searxng) explain(status int, _ []byte) error {
	if status == http.StatusForbidden {
		return api.Errorf(api.CodeUnavailable, "SearXNG refuses to answer in JSON; the operator should add json to search.formats in its settings.yml")
	}
	return nil
}
