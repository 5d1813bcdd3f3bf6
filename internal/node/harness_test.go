package node_test

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/drover/drover/api"
	"github.com/drover/drover/internal/testing/drovertest"
	"github.com/drover/drover/internal/testing/pgtest"
	"github.com/drover/drover/internal/testing/testsite"
)

func TestMain(m *testing.M) { pgtest.Main(m) }

// user is one test's view of a server.
type user struct {
	*testing.T
	api.Caller
	server *drovertest.Server
}

// together runs tests at once on one server. They mostly wait, so they are not
// held to the limit on parallel tests.
func together(t *testing.T, settings map[string]string, tests map[string]func(user)) {
	server := drovertest.Start(t, settings)
	done := make(chan struct{}, len(tests))
	for name, test := range tests {
		go func() {
			defer func() { done <- struct{}{} }()
			t.Run(name, func(t *testing.T) { test(user{t, server, server}) })
		}()
	}
	for range tests {
		<-done
	}
}

func do[A, R any](u user, op api.Op[A, R], args A) R {
	u.Helper()
	result, err := op.Call(u.Context(), u.Caller, args)
	if err != nil {
		u.Fatalf("%s: %v", op, err)
	}
	return result
}

// refused checks that a call fails with this code, and a message that has this part.
func refused[A, R any](u user, op api.Op[A, R], args A, code api.Code, part string) {
	u.Helper()
	if _, err := op.Call(u.Context(), u.Caller, args); api.CodeOf(err) != code || !strings.Contains(err.Error(), part) {
		u.Errorf("%s %+v: got %v, want %s with %q", op, args, err, code, part)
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

func (u user) until(what string, condition func() bool) {
	u.Helper()
	for deadline := time.Now().Add(time.Minute); !condition(); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			u.Fatalf("still waiting for %s", what)
		}
	}
}

func (u user) site(routes testsite.Routes) *testsite.Site { return testsite.Start(u, routes) }

func (u user) status(id string) api.Status { return do(u, api.GetStatus, api.StatusArgs{CrawlID: id}) }

func (u user) wait(status api.Status) api.Status {
	u.Helper()
	u.until("the crawl to end", func() bool {
		status = do(u, api.GetStatus, api.StatusArgs{CrawlID: status.CrawlID, WaitSeconds: 10})
		return status.State != api.StateRunning
	})
	return status
}

func (u user) crawl(args api.StartArgs) api.Status {
	u.Helper()
	return u.wait(do(u, api.Start, args))
}

// rows returns a crawl's rows by path and query, and fails if a URL has two.
func (u user) rows(status api.Status) map[string]api.Page {
	u.Helper()
	rows, args := map[string]api.Page{}, api.PagesArgs{CrawlID: status.CrawlID, Paging: api.Paging{Limit: 100}}
	for more := true; more; {
		list := do(u, api.Pages, args)
		for _, page := range list.Pages {
			target := "/" + strings.SplitN(page.URL, "/", 4)[3]
			if _, twice := rows[target]; twice {
				u.Errorf("%s has two rows", target)
			}
			rows[target] = page
		}
		more, args.AfterCursor = list.HasMore, list.NextCursor
	}
	return rows
}

// has checks a crawl's rows, each written as its path and any error code or change.
func (u user) has(status api.Status, want string) {
	u.Helper()
	var got []string
	for target, page := range u.rows(status) {
		if page.Change != "" {
			target += ":" + string(page.Change)
		} else if page.Error != nil {
			target += ":" + string(page.Error.Code)
		}
		got = append(got, target)
	}
	slices.Sort(got)
	equal(u, "rows", strings.Join(got, " "), strings.Join(slices.Sorted(strings.FieldsSeq(want)), " "))
}

func (u user) text(ref string) string {
	u.Helper()
	return *do(u, api.Read, api.ReadArgs{Ref: ref, Length: 1 << 30}).Text
}

func (u user) fate(status api.Status, url string) api.URLStatus {
	u.Helper()
	return do(u, api.URLs, api.URLsArgs{CrawlID: status.CrawlID, URL: url}).URLs[0]
}

// fetchedOnce checks that no page of a tree was requested twice.
func (u user) fetchedOnce(site *testsite.Site, size int) {
	u.Helper()
	for n := range size {
		equal(u, "requests for "+testsite.TreePath(n), len(site.Hits(testsite.TreePath(n))), 1)
	}
}
