package service_test

import (
	"net/http"
	"strings"
	"testing"

	"github.com/drover/drover/api"
	"github.com/drover/drover/client"
	"github.com/drover/drover/internal/service"
	"github.com/drover/drover/internal/store"
	"github.com/drover/drover/internal/testing/drovertest"
	"github.com/drover/drover/internal/testing/pgtest"
	"github.com/drover/drover/internal/testing/testsite"
)

func TestMain(m *testing.M) { pgtest.Main(m) }

// user calls the service directly, as one tenant.
type user struct {
	*testing.T
	service *service.Service
	tenant  service.Tenant
}

// runEach runs tests on one service, each as a tenant of its own.
func runEach(t *testing.T, settings map[string]string, tests map[string]func(user)) {
	svc := drovertest.Start(t, settings).Node.Service
	for name, test := range tests {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(user{T: t, service: svc}.newTenant(name))
		})
	}
}

func (u user) operator() user {
	u.tenant = u.service.As(store.Operator)
	return u
}

func (u user) newTenant(name string) user {
	u.Helper()
	token := do(u.operator(), api.CreateToken, api.TokenArgs{Name: name})
	tenant, err := u.service.Authenticate(u.Context(), token.Secret)
	if err != nil {
		u.Fatal(err)
	}
	u.tenant = tenant
	return u
}

func do[A, R any](u user, op api.Op[A, R], args A) R {
	u.Helper()
	result, err := op.Call(u.Context(), u.tenant, args)
	if err != nil {
		u.Fatalf("%s: %v", op, err)
	}
	return result
}

// refused checks that a call fails with this code, and a message that has this part.
// In the part, each mention stands in angle brackets.
func refused[A, R any](u user, op api.Op[A, R], args A, code api.Code, part string) {
	u.Helper()
	_, err := op.Call(u.Context(), u.tenant, args)
	u.failed(err, code, part)
}

func (u user) failed(err error, code api.Code, part string) {
	u.Helper()
	coded, ok := err.(*api.Error) //nolint:errorlint // the service returns it bare
	if !ok {
		u.Fatalf("got %v, want %s with %q", err, code, part)
	}
	message := coded.Reword(func(m api.Mention) string { return "<" + m.Name + ">" })
	if coded.Code != code || !strings.Contains(message, part) {
		u.Errorf("got %s: %s, want %s with %q", coded.Code, message, code, part)
	}
}

func equal[T comparable](u user, what string, got, want T) {
	u.Helper()
	if got != want {
		u.Errorf("%s: got %+v, want %+v", what, got, want)
	}
}

func (u user) contains(what, text, part string) {
	u.Helper()
	if !strings.Contains(text, part) {
		u.Errorf("%s: %q lacks %q", what, text, part)
	}
}

func (u user) site(routes testsite.Routes) *testsite.Site { return testsite.Start(u, routes) }

// stalledSite has a seed that answers only once release is called.
func (u user) stalledSite() (site *testsite.Site, release func()) {
	released := make(chan struct{})
	site = u.site(testsite.Routes{"/": func(w http.ResponseWriter, r *http.Request) {
		select {
		case <-released:
			testsite.Page("At last")(w, r)
		case <-r.Context().Done():
		case <-u.Context().Done():
		}
	}})
	return site, func() { close(released) }
}

func (u user) wait(status api.Status) api.Status {
	u.Helper()
	status, err := client.Over(u.tenant).Wait(u.Context(), status.CrawlID)
	if err != nil {
		u.Fatal(err)
	}
	return status
}

func (u user) crawl(args api.StartArgs) api.Status {
	u.Helper()
	return u.wait(do(u, api.Start, args))
}

func (u user) firstPage(crawlID string) api.Page {
	u.Helper()
	return do(u, api.Pages, api.PagesArgs{CrawlID: crawlID}).Pages[0]
}

func html(body string) http.HandlerFunc {
	return testsite.Reply(http.StatusOK, "<!doctype html><title>Guide</title><main>"+body+"</main>", "Content-Type", "text/html")
}

func formats(formats ...api.Format) api.ContentArgs { return api.ContentArgs{Formats: formats} }
