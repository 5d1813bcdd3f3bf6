package webhook_test

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/drover/drover/internal/crawl"
	"github.com/drover/drover/internal/fetch"
	"github.com/drover/drover/internal/webhook"
)

// Check connects to nothing, and these hosts need no resolver.
func TestCheck(t *testing.T) {
	const loopback = "http://127.0.0.1:9/hunter2"
	with := func(name, value string) crawl.Webhook {
		return crawl.Webhook{URL: loopback, Headers: map[string]string{name: value}}
	}
	for _, test := range []struct {
		hook crawl.Webhook
		code crawl.Code
		says string
	}{
		{crawl.Webhook{}, crawl.InvalidArgument, "webhook.url"},
		{crawl.Webhook{URL: "ftp://localhost/hunter2"}, crawl.InvalidArgument, "http"},
		{crawl.Webhook{URL: "http://me:hunter2@localhost/"}, crawl.InvalidArgument, "password"},
		{with("X-Key", "hunter2\r\nX: y"), crawl.InvalidArgument, "webhook.headers"},
		{with("Host", "hunter2"), crawl.InvalidArgument, "webhook.headers may not set Host"},
		{with("x-firecrawl-signature", "hunter2"), crawl.InvalidArgument, "X-Firecrawl-Signature"},
		{with("X-Key", strings.Repeat("hunter2", 10000)), crawl.InvalidArgument, "webhook.headers hold"},
		{crawl.Webhook{URL: loopback, Metadata: map[string]json.RawMessage{"a": []byte(strings.Repeat("1", 20000))}}, crawl.InvalidArgument, "webhook.metadata"},
		{with("X-Key", "hunter2"), crawl.Forbidden, "drover allow 127.0.0.1:9"},
	} {
		err := webhook.Check(t.Context(), fetch.NewGuard(fetch.Policy{}), test.hook)
		if crawl.CodeOf(err) != test.code || !strings.Contains(err.Error(), test.says) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("got %v, want %s with %q and no secret", err, test.code, test.says)
		}
	}
}
