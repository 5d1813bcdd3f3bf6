package websearch

import (
	"io"
	"net/http"
	"net/http/httptest"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/drover/drover/api"
)

const key = "secret-key"

// mock returns a client whose provider gives one answer, and the requests it gets.
func mock(t *testing.T, provider string, status int, body string) (*Client, <-chan *http.Request) {
	requests := make(chan *http.Request, 20)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		requests <- r
		w.Header().Set("Location", "/elsewhere")
		w.Header().Set("X-RateLimit-Reset", "2, 86400")
		w.WriteHeader(status)
		_, _ = io.WriteString(w, body)
	}))
	t.Cleanup(server.Close)
	client, err := New(Config{Provider: provider, URL: server.URL + "/", Key: key})
	if err != nil {
		t.Fatal(err)
	}
	return client, requests
}

func TestBrave(t *testing.T) {
	client, requests := mock(t, Brave, 200, `{"type": "search", "web": {"results": [
		{"title": "Vec<T> &amp; co", "url": "https://docs.a.test/1", "description": "It&#x27;s <strong>high</strong>", "extra_snippets": ["More `+key+`"]},
		{"url": "https://nota.test/"}, {"url": "https://old.a.test/"}, {"url": "javascript:x"}]}}`)
	got, err := client.Search(t.Context(), Query{
		Text: "tides", IncludeDomains: []string{"https://A.test/"}, ExcludeDomains: []string{"old.a.test"},
		Before: time.Date(2020, 2, 3, 0, 0, 0, 0, time.UTC),
	})
	if want := []Result{{"Vec<T> & co", "https://docs.a.test/1", []string{"It's high", "More REDACTED"}}}; err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("got %q, %v", got, err)
	}
	if r := <-requests; r.URL.Path != "/res/v1/web/search" || r.Header.Get("X-Subscription-Token") != key ||
		r.URL.Query().Get("q") != "tides site:a.test -site:old.a.test" || r.URL.Query().Get("freshness") != "1970-01-01to2020-02-03" {
		t.Errorf("asked %s", r.URL)
	}
}

func TestSearXNG(t *testing.T) {
	client, requests := mock(t, SearXNG, 200, `{"unresponsive_engines": [["x", "timeout"]], "results": [
		{"url": "https://a.test/old", "publishedDate": "2001-01-01T00:00:00"},
		{"title": "One", "url": "https://a.test/1", "content": "a\n b", "publishedDate": null},
		{"url": "https://a.test/1#again"}, {"url": "https://a.test/2"}, {"url": "https://a.test/3"}]}`)
	got, err := client.Search(t.Context(), Query{Text: "a&b", Limit: 2, After: time.Now().AddDate(0, 0, -7)})
	if want := []Result{{"One", "https://a.test/1", []string{"a b"}}, {"", "https://a.test/2", []string{}}}; err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("got %q, %v", got, err)
	}
	if r := <-requests; r.RequestURI != "/search?format=json&q=a%26b&time_range=month" {
		t.Errorf("asked %s", r.RequestURI)
	}
}

func TestNoResultsIsNoError(t *testing.T) {
	for provider, body := range map[string]string{Brave: `{"type": "search"}`, SearXNG: `{"results": []}`} {
		client, _ := mock(t, provider, 200, body)
		if got, err := client.Search(t.Context(), Query{Text: "x"}); err != nil || got == nil || len(got) > 0 {
			t.Errorf("%s: got %#v, %v", provider, got, err)
		}
	}
}

func TestProviderErrors(t *testing.T) {
	for _, c := range []struct {
		provider   string
		status     int
		body, says string
		code       api.Code
	}{
		{Brave, 422, `{"error": {"code": "SUBSCRIPTION_TOKEN_INVALID", "detail": "` + key + `"}}`, "API key", api.CodeUnavailable},
		{Brave, 422, `{"error": {"code": "VALIDATION"}}`, "rejected", api.CodeInvalidArgument},
		{Brave, 429, `{"error": {"code": "RATE_LIMITED"}}`, "in 2 s", api.CodeRateLimited},
		{Brave, 429, `{"error": {"code": "QUOTA_LIMITED"}}`, "quota", api.CodeRateLimited},
		{Brave, 302, "", "HTTP 302", api.CodeUnavailable},
		{Brave, 503, key, "HTTP 503", api.CodeUnavailable},
		{SearXNG, 403, "", "search.formats", api.CodeUnavailable},
		{SearXNG, 200, "<html>", "not a list", api.CodeUnavailable},
		{SearXNG, 200, `{"results": [], "unresponsive_engines": [["x", "CAPTCHA"]]}`, "engines", api.CodeUnavailable},
	} {
		client, requests := mock(t, c.provider, c.status, c.body)
		_, err := client.Search(t.Context(), Query{Text: "x"})
		if api.CodeOf(err) != c.code || !strings.Contains(err.Error(), c.says) || strings.Contains(err.Error(), key) || len(requests) != 1 {
			t.Errorf("%s %d: %v after %d requests", c.provider, c.status, err, len(requests))
		}
	}
}

func TestANetworkErrorHidesTheURL(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }))
	defer server.Close()
	client, err := New(Config{Provider: SearXNG, URL: server.URL + "/?tokens=" + key})
	if err == nil {
		_, err = client.Search(t.Context(), Query{Text: "x"})
	}
	if api.CodeOf(err) != api.CodeUnavailable || strings.Contains(err.Error(), key) {
		t.Errorf("got %v", err)
	}
}

func TestBadInputIsRefused(t *testing.T) {
	for _, config := range []Config{{}, {Provider: Brave}, {Provider: SearXNG}, {Provider: SearXNG, URL: "ftp://" + key}, {Provider: Brave, Key: key + "\nx"}} {
		if _, err := New(config); err == nil || strings.Contains(err.Error(), key) {
			t.Errorf("%+v: %v", config, err)
		}
	}
	client, requests := mock(t, SearXNG, 200, "")
	for _, q := range []Query{
		{Text: " "}, {Text: strings.Repeat("a ", 51)}, {Text: "x", Limit: 21}, {Text: "x", IncludeDomains: []string{"a b"}},
		{Text: "x", After: time.Unix(2e9, 0), Before: time.Unix(1e9, 0)},
	} {
		if _, err := client.Search(t.Context(), q); api.CodeOf(err) != api.CodeInvalidArgument || len(requests) > 0 {
			t.Errorf("%+v: %v", q, err)
		}
	}
}
