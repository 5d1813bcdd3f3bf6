package fetch

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"testing"
	"time"
)

const serviceKey = "service/key"

// startService returns a client, and a request with the key in its URL.
func startService(t *testing.T, handler http.HandlerFunc) (*ServiceClient, ServiceRequest) {
	t.Helper()
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	client := NewServiceClient(serviceKey)
	t.Cleanup(client.Close)
	u, ok := ParseServiceURL(server.URL + "/?key=" + serviceKey)
	if !ok {
		t.Fatalf("%s is refused", server.URL)
	}
	return client, ServiceRequest{URL: *u}
}

func TestAServiceOnLoopbackAnswersWithinTheLimit(t *testing.T) {
	client, req := startService(t, func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		fmt.Fprintf(w, "%s %s %s", r.Method, r.Header.Get("X-Given"), body)
	})
	const want = "POST header body"
	req.Method = http.MethodPost
	req.Header = http.Header{"X-Given": {"header"}}
	req.Body = []byte("body")
	req.MaxBytes = int64(len(want))
	if got, err := client.Do(t.Context(), req); err != nil || string(got) != want {
		t.Errorf("got %q, %v", got, err)
	}
	req.MaxBytes--
	if _, err := client.Do(t.Context(), req); !errors.Is(err, ErrAnswerTooLong) {
		t.Errorf("one byte too many: %v", err)
	}
}

func TestAServiceIsNotFollowedElsewhere(t *testing.T) {
	client, req := startService(t, http.RedirectHandler("/elsewhere", http.StatusFound).ServeHTTP)
	_, err := client.Do(t.Context(), req)
	refused, ok := errors.AsType[*StatusError](err)
	if !ok || refused.Status != http.StatusFound || refused.Header.Get("Location") != "/elsewhere" || len(refused.Body) == 0 {
		t.Errorf("got %#v", err)
	}
}

func TestASilentServiceEndsWithTheContextsError(t *testing.T) {
	client, req := startService(t, func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() })
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := client.Do(ctx, req); !errors.Is(err, context.Canceled) || strings.Contains(err.Error(), "key") {
		t.Errorf("canceled: %v", err)
	}
	req.Timeout = time.Millisecond
	if _, err := client.Do(t.Context(), req); !errors.Is(err, context.DeadlineExceeded) || strings.Contains(err.Error(), "key") {
		t.Errorf("out of time: %v", err)
	}
}

func TestAServicesKeyIsNotShown(t *testing.T) {
	client, req := startService(t, func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) })
	if _, err := client.Do(t.Context(), req); err == nil || strings.Contains(err.Error(), "key") {
		t.Errorf("a dropped connection: %v", err)
	}
	if got := client.Redact("bad " + serviceKey + " in " + url.QueryEscape(serviceKey)); got != "bad REDACTED in REDACTED" {
		t.Errorf("got %q", got)
	}
}

func TestAServiceURLNeedsAWebSchemeAndAHost(t *testing.T) {
	for _, text := range []string{"", "service.test", "ftp://service.test", "http://", "http://%"} {
		if _, ok := ParseServiceURL(text); ok {
			t.Errorf("%q is accepted", text)
		}
	}
}
