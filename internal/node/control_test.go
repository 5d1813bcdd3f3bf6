package node_test

import (
	"fmt"
	"testing"
	"time"

	"go.temporal.io/sdk/client"

	"github.com/drover/drover/api"
	site "github.com/drover/drover/internal/testing/testsite"
)

func (u user) temporal() client.Client { return u.server.Node.TemporalClient() }

func workflowID(status api.Status) string { return "crawl_127.0.0.1_local_" + status.CrawlID }

// interrupted ends a crawl midway by some means, and checks that a resume makes it whole.
func interrupted(interrupt func(user, api.Status) error) func(user) {
	return func(u user) {
		const size = 200
		// Later pages hang, so the crawl cannot finish before the interruption is noticed.
		s := u.site(site.Routes{"*": site.Slow(time.Hour, nil), "/robots.txt": nil, "/sitemap.xml": nil, "/llms.txt": nil})
		for n := range 20 {
			s.Set(site.TreePath(n), site.Tree(size, 0))
		}
		status := do(u, api.Start, api.StartArgs{URL: s.URL, BoundsArgs: api.BoundsArgs{MaxPages: size}})
		u.until("some pages", func() bool { return len(s.Requests()) > 20 })
		if err := interrupt(u, status); err != nil {
			u.Fatal(err)
		}
		equal(u, "stop", u.wait(status).StoppedBy, api.StopRequest)
		s.Set("*", site.Tree(size, 0))
		equal(u, "counts", u.wait(do(u, api.Resume, api.ResumeArgs{CrawlID: status.CrawlID})).Counts, api.Counts{Stored: size})
		equal(u, "rows", len(u.rows(status)), size)
	}
}

func TestBoundsAndControl(t *testing.T) {
	together(t, nil, map[string]func(user){
		"each bound stops a crawl, and raising it fetches nothing twice": func(u user) {
			const size = 150
			s := u.site(site.Routes{"*": site.Tree(size, 10)})
			status := u.crawl(api.StartArgs{URL: s.URL, BoundsArgs: api.BoundsArgs{MaxPages: 7}})
			equal(u, "at maxPages", fmt.Sprint(status.StoppedBy, status.Counts.Stored), "maxPages7")
			u.contains("hint", status.Hint, "maxPages above 7")
			cursor := do(u, api.Pages, api.PagesArgs{CrawlID: status.CrawlID}).NextCursor
			resume := func(bounds api.BoundsArgs) api.ResumeArgs {
				return api.ResumeArgs{CrawlID: status.CrawlID, BoundsArgs: bounds}
			}
			refused(u, api.Resume, resume(api.BoundsArgs{}), api.CodeInvalidArgument, "maxPages")

			status = u.wait(do(u, api.Resume, resume(api.BoundsArgs{MaxPages: 1000, MaxDepth: new(1)})))
			equal(u, "at maxDepth", fmt.Sprint(status.StoppedBy, status.Counts.Stored), "maxDepth11")
			equal(u, "rows after the old cursor", len(do(u, api.Pages, api.PagesArgs{CrawlID: status.CrawlID, Paging: api.Paging{AfterCursor: cursor}}).Pages), 4)
			refused(u, api.Resume, resume(api.BoundsArgs{MaxPages: 2000}), api.CodeInvalidArgument, "maxDepth")

			status = u.wait(do(u, api.Resume, resume(api.BoundsArgs{MaxDepth: new(9), MaxBytes: status.Bytes + 1})))
			// Only those requests are made that start before the first answer.
			equal(u, "at maxBytes", status.StoppedBy == api.StopMaxBytes && status.Counts.Stored <= 11+8, true)
			equal(u, "at the end", u.wait(do(u, api.Resume, resume(api.BoundsArgs{MaxBytes: 1 << 30}))).State, api.StateCompleted)
			u.fetchedOnce(s, size)
		},
		"maxSeconds abandons a request": func(u user) {
			s := u.site(site.Routes{"/": site.Page("Seed", "/slow"), "/slow": site.Slow(time.Hour, nil)})
			status := u.crawl(api.StartArgs{URL: s.URL, BoundsArgs: api.BoundsArgs{MaxSeconds: 5}})
			equal(u, "stop", status.StoppedBy, api.StopMaxSeconds)
			equal(u, "frontier", do(u, api.URLs, api.URLsArgs{CrawlID: status.CrawlID}).URLs[0].URL, s.URL+"/slow")
		},
		"stop": interrupted(func(u user, s api.Status) error {
			refused(u, api.Resume, api.ResumeArgs{CrawlID: s.CrawlID}, api.CodeConflict, "running")
			equal(u, "state", do(u, api.Stop, api.CrawlArgs{CrawlID: s.CrawlID}).State, api.StateStopped)
			return nil
		}),
		"cancel": interrupted(func(u user, s api.Status) error { return u.temporal().CancelWorkflow(u.Context(), workflowID(s), "") }),
		"terminate": interrupted(func(u user, s api.Status) error {
			return u.temporal().TerminateWorkflow(u.Context(), workflowID(s), "", "")
		}),
		"a wider scope takes up what was skipped": func(u user) {
			s := u.site(site.Routes{"/d/": site.Page("Seed", "/d/a", "/d/no", "/blog/1", "/blog/2", "https://elsewhere.example/"), "/robots.txt": nil, "*": site.Page("Page")})
			status := u.crawl(api.StartArgs{URL: s.URL + "/d/", ScopeArgs: api.ScopeArgs{ExcludeURLs: []string{"/d/no"}}})
			u.contains("hint", status.Hint, "under /blog; crawl_resume with scope host")
			refused(u, api.Resume, api.ResumeArgs{CrawlID: status.CrawlID, ScopeArgs: api.ScopeArgs{ExcludeURLs: []string{"/d/"}}}, api.CodeInvalidArgument, "narrow")
			status = u.wait(do(u, api.Resume, api.ResumeArgs{CrawlID: status.CrawlID, ScopeArgs: api.ScopeArgs{Scope: api.ScopeHost, ExcludeURLs: []string{}}}))
			u.has(status, "/d/ /d/a /d/no /blog/1 /blog/2")
			equal(u, "requests for the seed", len(s.Hits("/d/")), 1)
			equal(u, "skipped", status.Counts.Skipped, 1)
		},
		"delayMs spaces requests": func(u user) {
			s := u.site(site.Routes{"*": site.Tree(4, 0)})
			u.crawl(api.StartArgs{URL: s.URL, DelayMs: 500})
			requests := s.Requests()
			equal(u, "spaced", requests[len(requests)-1].At.Sub(requests[0].At) > time.Duration(len(requests)-2)*500*time.Millisecond, true)
		},
		"cursors go both ways, and belong to one crawl": func(u user) {
			url := u.site(site.Routes{"*": site.Tree(25, 0)}).URL
			id, other := u.crawl(api.StartArgs{URL: url}).CrawlID, u.crawl(api.StartArgs{URL: url}).CrawlID
			page := func(after, before string) api.PageList {
				return do(u, api.Pages, api.PagesArgs{CrawlID: id, Paging: api.Paging{Limit: 10, AfterCursor: after}, BeforeCursor: before})
			}
			one := page("", "")
			three := page(page(one.NextCursor, "").NextCursor, "")
			back := page("", page("", three.PrevCursor).PrevCursor)
			equal(u, "back at the start", fmt.Sprint(back), fmt.Sprint(one))
			equal(u, "the ends", fmt.Sprint(one.PrevCursor == "", len(three.Pages), three.HasMore, len(page(three.NextCursor, "").Pages)), "true 5 false 0")
			refused(u, api.Pages, api.PagesArgs{CrawlID: other, Paging: api.Paging{AfterCursor: one.NextCursor}}, api.CodeInvalidArgument, "cursor")
			newest := do(u, api.List, api.ListArgs{URLPrefix: url + "/", Paging: api.Paging{Limit: 1}})
			older := do(u, api.List, api.ListArgs{URLPrefix: url + "/", Paging: api.Paging{AfterCursor: newest.NextCursor}})
			equal(u, "list", newest.Crawls[0].CrawlID+older.Crawls[0].CrawlID, other+id)
		},
		"an idempotency key, and a delete": func(u user) {
			args := api.StartArgs{URL: u.site(site.Routes{"*": site.Tree(1, 0)}).URL, IdempotencyKey: "key"}
			status := u.crawl(args)
			ref := u.rows(status)["/"].MarkdownRef
			equal(u, "a repeat", do(u, api.Start, args).CrawlID, status.CrawlID)
			args.MaxPages = 5
			refused(u, api.Start, args, api.CodeConflict, "idempotencyKey")
			do(u, api.Delete, api.CrawlArgs{CrawlID: status.CrawlID})
			refused(u, api.Read, api.ReadArgs{Ref: ref}, api.CodeNotFound, "ref")
			equal(u, "the key is free", u.crawl(args).State, api.StateCompleted)
		},
		"bad submissions": func(u user) {
			for part, args := range map[string]api.StartArgs{
				"url or urls": {}, "urls[1]": {URLs: []string{"https://a.example", "ftp://a.example"}}, "password": {URL: "https://a:b@a.example"},
				"DROVER_MAX_BYTES": {URL: "a.example", BoundsArgs: api.BoundsArgs{MaxBytes: 1 << 50}}, "path pattern": {URL: "a.example", ScopeArgs: api.ScopeArgs{IncludeURLs: []string{"docs"}}},
				"a[": {URL: "a.example", ContentArgs: api.ContentArgs{Options: api.Options{TargetSelector: "a["}}},
			} {
				refused(u, api.Start, args, api.CodeInvalidArgument, part)
			}
			refused(u, api.Start, api.StartArgs{URL: "a.example", IgnoreRobots: true}, api.CodeForbidden, "DROVER_ALLOW_ROBOTS_OPT_OUT")
		},
	})
}
