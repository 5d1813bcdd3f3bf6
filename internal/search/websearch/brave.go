package websearch

import (
	"cmp"
	"html"
	"net/http"
	"strconv"
	"time"

	"github.com/drover/drover/api"
	"github.com/drover/drover/internal/convert/document"
	"github.com/drover/drover/internal/fetch"
)

type brave struct{}

func (brave) prepare(request *fetch.ServiceRequest, q Query, key string) {
	request.Header.Set("X-Subscription-Token", key)
	values := request.URL.Query()
	values.Set("q", q.withOperators())
	values.Set("count", strconv.Itoa(q.Limit))
	if len(q.IncludeDomains)+len(q.ExcludeDomains) > 0 {
		// A request costs the same at any count, and the filters may drop some.
		values.Set("count", strconv.Itoa(MaxLimit))
	}
	values.Set("result_filter", "web")
	values.Set("text_decorations", "false")
	values.Set("extra_snippets", "true")
	if !q.After.IsZero() || !q.Before.IsZero() {
		// A range needs both ends.
		after, before := cmp.Or(q.After, time.Unix(0, 0).UTC()), cmp.Or(q.Before, time.Now().AddDate(0, 0, 1))
		values.Set("freshness", day(after)+"to"+day(before))
	}
	request.URL.RawQuery = values.Encode()
}

func (brave) hits(body []byte) ([]hit, error) {
	// "web" is absent when nothing was found.
	reply, ok := decode[struct {
		Type string
		Web  struct {
			Results []struct {
				Title, URL, Description string
				ExtraSnippets           []string `json:"extra_snippets"`
			}
		}
	}](body)
	if !ok || reply.Type == "ErrorResponse" {
		return nil, errNotResults
	}
	var hits []hit
	for _, r := range reply.Web.Results {
		// Brave has applied the dates itself. Its description is HTML.
		highlights := append([]string{document.StripTags(r.Description)}, r.ExtraSnippets...)
		hits = append(hits, hit{Result: Result{Title: html.UnescapeString(r.Title), URL: r.URL, Highlights: highlights}})
	}
	return hits, nil
}

func (brave) explain(status int, body []byte) error {
	reply, _ := decode[struct{ Error struct{ Code string } }](body)
	switch code := reply.Error.Code; {
	// A wrong key is a 422, like a wrong parameter.
	case code == "SUBSCRIPTION_TOKEN_INVALID", status == http.StatusUnauthorized:
		return api.Errorf(api.CodeUnavailable, "Brave Search refused the API key; the operator should check the search key")
	case code == "OPTION_NOT_IN_PLAN":
		return api.Errorf(api.CodeUnavailable, "the Brave Search plan does not cover web search; the operator should use a Search plan's key")
	case code == "QUOTA_LIMITED", status == http.StatusPaymentRequired:
		return api.Errorf(api.CodeRateLimited, "the Brave Search quota is used up; the operator can raise it, or wait for the next month")
	}
	return nil
}
