package node_test

import (
	"fmt"
	"net"
	"net/http"
	"path"
	"path/filepath"
	"sync"
	"testing"
	"time"

	"github.com/drover/drover/api"
	"github.com/drover/drover/client"
	"github.com/drover/drover/internal/node"
	"github.com/drover/drover/internal/testing/drovertest"
	site "github.com/drover/drover/internal/testing/testsite"
)

func startNode(t *testing.T, config node.Config) *node.Node {
	t.Helper()
	n, err := node.Start(t.Context(), config)
	check(t, err)
	t.Cleanup(n.Stop)
	return n
}

// serverWithoutWorker returns the operator of a server that runs no crawl itself.
func serverWithoutWorker(t *testing.T, settings map[string]string) user {
	server := drovertest.Start(t, settings)
	server.Node.Stop()
	config := server.Node.Config
	config.Work = false
	var err error
	config.Listener, err = net.Listen("tcp", "127.0.0.1:0")
	check(t, err)
	server.Node = startNode(t, config)
	server.APIURL = "http://" + config.Listener.Addr().String()
	server.Client = client.New(server.APIURL, server.Token)
	return user{t, server, server}
}

// startWorker adds a worker with the server's settings, as edit leaves them.
func (u user) startWorker(edit func(*node.Config)) *node.Node {
	config := u.server.Node.Config
	config.Serve = false
	config.Work = true
	config.Listener = nil
	if edit != nil {
		edit(&config)
	}
	return startNode(u.T, config)
}

// growingSite links to new pages until it is told to end, so that a crawl lasts
// as long as a test needs on any machine.
type growingSite struct {
	*site.Site

	mu           sync.Mutex
	ended        bool
	pages        int
	active, peak int
}

func (u user) growingSite() *growingSite {
	s := &growingSite{pages: 1}
	s.Site = u.site(site.Routes{"*": s.serve})
	return s
}

func (s *growingSite) serve(w http.ResponseWriter, r *http.Request) {
	if path.Ext(r.URL.Path) != "" { // robots.txt, and the guesses at a listing
		http.NotFound(w, r)
		return
	}
	s.mu.Lock()
	s.active++
	s.peak = max(s.peak, s.active)
	s.mu.Unlock()
	time.Sleep(40 * time.Millisecond) // so that requests overlap

	s.mu.Lock()
	s.active--
	var links []string
	for !s.ended && len(links) < 2 {
		links = append(links, site.TreePath(s.pages))
		s.pages++
	}
	s.mu.Unlock()
	site.Page("The page "+r.URL.Path, links...)(w, r)
}

// end returns how many pages the site has come to.
func (s *growingSite) end() int {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.ended = true
	return s.pages
}

func (s *growingSite) mostAtOnce() int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.peak
}

// crawlOnAll starts a crawl, and returns once each worker has committed some of its pages.
func (u user) crawlOnAll(url string, workers ...*node.Node) api.Status {
	before := map[*node.Node]int64{}
	for _, worker := range workers {
		before[worker] = worker.PagesCommitted()
	}
	status := do(u, api.Start, api.StartArgs{URL: url, BoundsArgs: api.BoundsArgs{MaxPages: 100_000}})
	for _, worker := range workers {
		u.until("each worker to commit pages", func() bool { return worker.PagesCommitted() >= before[worker]+10 })
	}
	return status
}

func TestTwoWorkersShareACrawl(t *testing.T) {
	t.Parallel()
	const hostLimit = 4
	u := serverWithoutWorker(t, map[string]string{"DROVER_HOST_CONCURRENCY": fmt.Sprint(hostLimit)})
	first := u.startWorker(nil)
	second := u.startWorker(nil)

	growing := u.growingSite()
	status := u.crawlOnAll(growing.URL, first, second)
	size := growing.end()
	equal(u, "counts", u.wait(status).Counts, api.Counts{Stored: int64(size)})
	u.fetchedOnce(growing.Site, size)
	if most := growing.mostAtOnce(); most > hostLimit {
		t.Errorf("the host had %d requests at once", most)
	}

	// A request that the stop cuts short is made again, so these pages do not change.
	const pages = 1000
	fixed := u.site(site.Routes{"*": site.Slow(200*time.Millisecond, site.Tree(pages, 0))})
	status = u.crawlOnAll(fixed.URL, first, second)
	first.Stop()
	equal(u, "state after the stop", u.status(status.CrawlID).State, api.StateRunning)
	fixed.Set("*", site.Tree(pages, 0))
	equal(u, "counts with one worker left", u.wait(status).Counts, api.Counts{Stored: pages})
	equal(u, "pages", len(u.rows(status)), pages)
}

func TestWorkersUnlikeTheirServer(t *testing.T) {
	t.Parallel()
	absent := filepath.Join(t.TempDir(), "no-browser")
	u := serverWithoutWorker(t, map[string]string{"DROVER_TENANT_MAX_STORED_BYTES": "20KB", "DROVER_BROWSER": absent})
	u.startWorker(func(c *node.Config) { c.Settings.TenantMaxStoredBytes = 0 })

	t.Run("the server's tenant limits hold", func(t *testing.T) {
		u := user{t, u.Caller, u.server}
		const size = 2000
		s := u.site(site.Routes{"*": site.Tree(size, 0)})
		status := u.as(u.token("limited")).crawl(api.StartArgs{URL: s.URL, BoundsArgs: api.BoundsArgs{MaxPages: size}})
		equal(u, "stop", status.StoppedBy, api.StopMaxBytes)
		u.contains("hint", status.Hint, "storage is full")
	})

	t.Run("rendering needs a browser on a worker, not on the server", func(t *testing.T) {
		u := user{t, u.Caller, u.server}
		s := u.site(site.Routes{"/": html(`<main></main><script>document.querySelector("main").textContent = "Drawn by " + "a script"</script>`)})
		args := api.StartArgs{URL: s.URL, ContentArgs: api.ContentArgs{Options: api.Options{JSRender: &api.JSRender{}}}}
		refused(u, api.Start, args, api.CodeInvalidArgument, "DROVER_BROWSER")

		u.startWorker(func(c *node.Config) {
			c.Settings.Browser = ""
			c.Settings.BrowserNoSandbox = true
		})
		u.contains("text", u.text(u.rows(u.crawl(args))["/"].MarkdownRef), "Drawn by a script")
	})
}
