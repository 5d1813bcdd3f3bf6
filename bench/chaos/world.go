//go:build unix

package main

import (
	"context"
	"encoding/json"
	"io"
	"math/rand/v2"
	"net/http"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/drover/drover/api"
	"github.com/drover/drover/bench/rig"
	"github.com/drover/drover/internal/testing/testsite"
)

const (
	sitePages = 2500
	// tagHeader tells the site's log which crawl made a request.
	tagHeader = "X-Crawl"
)

// world is an installation, a site, and the crawl under watch.
type world struct {
	*rig.Install
	random *rand.Rand
	site   *testsite.Site

	server, temporal *rig.Process
	workers          [2]*rig.Process
	temporalCommand  func() *exec.Cmd

	watched                  *watch
	crawls, pages, refetches int
	// lastFresh is when the newest page seen so far was fetched.
	lastFresh time.Time
}

// watch follows one crawl with a live cursor, as an agent would.
type watch struct {
	id, tag, cursor string
	maxPages        int
	// seen is when each URL's row was first read, which is after its commit.
	seen map[string]time.Time
}

var healthy = testsite.Slow(30*time.Millisecond, testsite.Tree(sitePages, 3))

func newWorld(binary, temporal string, random *rand.Rand) *world {
	w := &world{random: random, site: testsite.New(testsite.Routes{"*": healthy})}
	settings := []string{"DROVER_HOST_INTERVAL=0s", "DROVER_HOST_CONCURRENCY=8"}
	if temporal != "" {
		port := rig.FreePort()
		settings = append(settings, "DROVER_TEMPORAL_ADDRESS=127.0.0.1:"+port)
		w.temporalCommand = func() *exec.Cmd {
			return exec.Command(temporal, "server", "start-dev", "--headless", "--ip", "127.0.0.1", "--port", port, "--log-level", "never", "--db-filename", w.temporalData())
		}
	}
	w.Install = rig.New(binary, settings...)
	return w
}

func (w *world) temporalData() string { return filepath.Join(w.Folder, "temporal.db") }

func (w *world) start() {
	w.site.Start()
	if w.temporalCommand != nil {
		w.startTemporal()
	}
	w.server = w.Serve("--no-worker")
	for i := range w.workers {
		w.workers[i] = w.Spawn(w.Command("worker"))
	}
	w.begin()
	rig.Until(time.Minute, "the first page", func() bool { return !w.advance().IsZero() })
}

func (w *world) startTemporal() {
	command := w.temporalCommand()
	w.temporal = w.Spawn(command)
	address := "127.0.0.1:" + command.Args[7]
	rig.Until(time.Minute, "Temporal", func() bool {
		return exec.Command(command.Path, "operator", "namespace", "describe", "-n", "default", "--address", address).Run() == nil
	})
}

// patiently retries a call while a part is coming back.
func patiently[A, R any](w *world, op api.Op[A, R], args A) (result R) {
	rig.Until(30*time.Second, string(op)+" to answer", func() bool {
		var err error
		result, err = op.Call(context.Background(), w, args)
		if api.CodeOf(err) != api.CodeUnavailable {
			rig.Check(err)
		}
		return err == nil
	})
	return result
}

func (w *world) submit(tag string, maxPages int) string {
	return patiently(w, api.Start, api.StartArgs{URL: w.site.URL, IdempotencyKey: tag, BoundsArgs: api.BoundsArgs{MaxPages: int64(maxPages)},
		ContentArgs: api.ContentArgs{Options: api.Options{Headers: map[string]string{tagHeader: tag}}}}).CrawlID
}

// begin starts the next crawl. Every other one is cut short by maxPages.
func (w *world) begin() {
	w.crawls++
	next := &watch{tag: strconv.Itoa(w.crawls), maxPages: sitePages + 1, seen: map[string]time.Time{}}
	if w.crawls%2 == 0 {
		next.maxPages = sitePages/2 + w.random.IntN(sitePages/4)
	}
	next.id, w.watched = w.submit(next.tag, next.maxPages), next
}

// read takes the rows that are waiting, and reports whether the crawl has ended.
func (w *world) read() (ended bool) {
	for c := w.watched; ; {
		list := patiently(w, api.Pages, api.PagesArgs{CrawlID: c.id, Paging: api.Paging{Limit: 100, AfterCursor: c.cursor}})
		for _, page := range list.Pages {
			_, twice := c.seen[page.URL]
			rig.Expect(!twice && page.Status == api.OutcomeStored, "%s: stored twice (%v), or failed (%v)", page.URL, twice, page.Error)
			c.seen[page.URL] = time.Now()
			if page.FetchedAt.After(w.lastFresh) {
				w.lastFresh = page.FetchedAt
			}
		}
		c.cursor = list.NextCursor
		if !list.HasMore {
			return list.State != api.StateRunning
		}
	}
}

// advance keeps a crawl running, and returns when its newest page was fetched.
func (w *world) advance() time.Time {
	if !w.read() {
		return w.lastFresh
	}
	if status := patiently(w, api.GetStatus, api.StatusArgs{CrawlID: w.watched.id}); status.StoppedBy == api.StopRequest {
		patiently(w, api.Resume, api.ResumeArgs{CrawlID: w.watched.id})
	} else {
		w.verify(status)
		w.begin()
	}
	return w.lastFresh
}

func (w *world) finish() {
	crawls := w.crawls
	rig.Until(2*time.Minute, "the last crawl to end", func() bool { w.advance(); return w.crawls > crawls })
	w.crawls = crawls
}

// verify holds an ended crawl to its bound, the site's content and the site's log.
func (w *world) verify(status api.Status) {
	c := w.watched
	expected := min(c.maxPages, sitePages)
	rig.Expect(len(c.seen) == expected && status.Counts.Stored == int64(expected) && (status.State == api.StateCompleted) == (expected == sitePages),
		"crawl %s has %d rows, not %d: %+v", c.tag, len(c.seen), expected, status)
	body := rig.Must(w.Export(context.Background(), c.id, "jsonl"))
	defer body.Close()
	exported := 0
	for rows := json.NewDecoder(body); ; exported++ {
		var row struct{ URL, Markdown string }
		if err := rows.Decode(&row); err == io.EOF {
			break
		} else if err != nil {
			rig.Check(err)
		}
		n, _ := strconv.Atoi(row.URL[strings.LastIndexByte(row.URL, 'p')+1:])
		rig.Expect(strings.Contains(row.Markdown, testsite.TreeText(n)), "%s has the wrong content: %q", row.URL, row.Markdown)
	}
	rig.Expect(exported == expected, "the export has %d rows, not %d", exported, expected)

	asked := map[string]int{}
	for _, r := range w.site.Requests() {
		if committed, ok := c.seen[w.site.URL+r.Target]; ok && r.Header.Get(tagHeader) == c.tag {
			rig.Expect(r.At.Before(committed), "%s was requested %v after its commit", r.Target, r.At.Sub(committed))
			asked[r.Target]++
			w.refetches++
		}
	}
	rig.Expect(len(asked) == expected, "%d pages were stored, but %d were requested", expected, len(asked))
	w.pages, w.refetches = w.pages+expected, w.refetches-expected
	// The next crawl then stores the same blobs while this one's are being swept.
	rig.Do(w, api.Delete, api.CrawlArgs{CrawlID: c.id})
}

func hangUp(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }
