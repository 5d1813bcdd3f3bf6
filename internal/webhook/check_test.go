package webhook_test

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/drover/drover/api"
	"github.com/drover/drover/internal/fetch"
	"github.com/drover/drover/internal/webhook"
)

// Check connects to nothing, and these hosts need no resolver.
func TestCheck(t *testing.T) {
	const loopback = "http://127.0.0.1:9/hunter2"
	with := func(name, value string) api.Webhook {
		return api.Webhook{URL: loopback, Headers: map[string]string{name: value}}
	}
	for _, test := range []struct {
		hook api.Webhook
		code api.Code
		says string
	}{
		{api.Webhook{}, api.CodeInvalidArgument, "webhook.url"},
		{api.Webhook{URL: "ftp://localhost/hunter2"}, api.CodeInvalidArgument, "http"},
		{api.Webhook{URL: "http://me:hunter2@localhost/"}, api.CodeInvalidArgument, "password"},
		{with("X-Key", "hunter2\r\nX: y"), api.CodeInvalidArgument, "webhook.headers"},
		{with("Host", "hunter2"), api.CodeInvalidArgument, "webhook.headers may not set Host"},
		{with("x-firecrawl-signature", "hunter2"), api.CodeInvalidArgument, "X-Firecrawl-Signature"},
		{with("X-Key", strings.Repeat("hunter2", 10000)), api.CodeInvalidArgument, "webhook.headers hold"},
		{api.Webhook{URL: loopback, Metadata: map[string]json.RawMessage{"a": []byte(strings.Repeat("1", 20000))}}, api.CodeInvalidArgument, "webhook.metadata"},
		{with("X-Key", "hunter2"), api.CodeForbidden, "drover allow 127.0.0.1:9"},
	} {
		err := webhook.Check(t.Context(), fetch.NewGuard(fetch.Policy{}), test.hook)
		if api.CodeOf(err) != test.code || !strings.Contains(err.Error(), test.says) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("got %v, want %s with %q and no secret", err, test.code, test.says)
		}
	}
}
