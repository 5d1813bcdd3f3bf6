package webhook_test

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"go.temporal.io/sdk/client"

	"github.com/drover/drover/api"
	"github.com/drover/drover/internal/export/firecrawljson"
	"github.com/drover/drover/internal/testing/drovertest"
	"github.com/drover/drover/internal/testing/pgtest"
)

const patience = 90 * time.Second

func TestMain(m *testing.M) { pgtest.Main(m) }

// chain serves /0 to /(pages-1), each linking to the next, so rows have one order.
func chain(t *testing.T, pages int) string {
	site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		n, err := strconv.Atoi(r.URL.Path[1:])
		if err != nil || n >= pages {
			http.NotFound(w, r)
			return
		}
		fmt.Fprintf(w, "<!doctype html><title>Page %d</title><h1>Page %d</h1><p>The text of page %d.</p>", n, n, n)
		if n+1 < pages {
			fmt.Fprintf(w, `<a href="/%d">Next</a>`, n+1)
		}
	}))
	t.Cleanup(site.Close)
	return site.URL
}

// delivery is one request to a receiver.
type delivery struct {
	Success   bool
	Type      string
	ID        string
	WebhookID string
	Data      []firecrawljson.Document
	Metadata  json.RawMessage
	firecrawljson.JobStatus

	header http.Header
	body   []byte
	status int
}

// String is the event's type, or its page's path.
func (d delivery) String() string {
	if len(d.Data) > 0 {
		url := d.Data[0].Metadata.URL
		return url[strings.LastIndexByte(url, '/'):]
	}
	return d.Type
}

type receiver struct {
	url string

	mu     sync.Mutex
	answer func(delivery) int
	got    []delivery
}

func always(status int) func(delivery) int { return func(delivery) int { return status } }

func newReceiver(t *testing.T, answer func(delivery) int) *receiver {
	r := &receiver{answer: answer}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		d := delivery{header: request.Header}
		var err error
		d.body, err = io.ReadAll(request.Body)
		if err != nil {
			return // the sender was stopped
		}
		if err := json.Unmarshal(d.body, &d); err != nil {
			t.Errorf("an event is not JSON: %v", err)
		}
		r.mu.Lock()
		defer r.mu.Unlock()
		d.status = r.answer(d)
		r.got = append(r.got, d)
		w.WriteHeader(d.status)
	}))
	t.Cleanup(server.Close)
	r.url = server.URL + "/hooks/secret-path"
	return r
}

func (r *receiver) answerWith(answer func(delivery) int) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.answer = answer
}

func (r *receiver) all() []delivery {
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.Clone(r.got)
}

func (r *receiver) taken() []delivery {
	return slices.DeleteFunc(r.all(), func(d delivery) bool { return d.status != http.StatusOK })
}

// expect waits until the receiver has taken exactly these events, each with an id of its own.
func (r *receiver) expect(t *testing.T, events string) []delivery {
	t.Helper()
	count := len(strings.Fields(events))
	eventually(t, "the events "+events, func() bool { return len(r.taken()) >= count })
	taken := r.taken()
	if got := fmt.Sprint(taken); got != "["+events+"]" {
		t.Fatalf("took %s, want [%s]", got, events)
	}
	ids := map[string]bool{}
	for _, d := range taken {
		ids[d.WebhookID] = true
	}
	if len(ids) != count {
		t.Errorf("%d events have %d ids", count, len(ids))
	}
	return taken
}

func eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(patience); !holds(); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("still waiting for %s", what)
		}
	}
}

func call[A, R any](t *testing.T, caller api.Caller, op api.Op[A, R], args A) R {
	t.Helper()
	result, err := op.Call(t.Context(), caller, args)
	if err != nil {
		t.Fatalf("%s: %v", op, err)
	}
	return result
}

// ended waits for a crawl to reach a state.
func ended(t *testing.T, caller api.Caller, status api.Status, want api.State) api.Status {
	t.Helper()
	status = call(t, caller, api.GetStatus, api.StatusArgs{CrawlID: status.CrawlID, WaitSeconds: 45})
	if status.State != want {
		t.Fatalf("the crawl is %s, want %s: %+v", status.State, want, status)
	}
	return status
}

func temporalOf(t *testing.T, server *drovertest.Server) client.Client {
	t.Helper()
	options, err := server.Node.Temporal.ClientOptions()
	if err != nil {
		t.Fatal(err)
	}
	temporal, err := client.NewLazyClient(options)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(temporal.Close)
	return temporal
}

func workflowID(status api.Status) string { return "webhook_local_" + status.CrawlID }
