package main

import (
	"context"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"time"

	"github.com/drover/drover/api"
	"github.com/drover/drover/bench/rig"
	"github.com/drover/drover/client"
	"github.com/drover/drover/internal/testing/testsite"
)

const (
	innocentText = "The ferry leaves at nine."
	rivalHeader  = "X-Api-Key"
)

// world is a server with two tenants.
type world struct {
	*rig.Install
	server          *rig.Process
	innocent, rival *client.Client
	// site is the innocent tenant's. It tells the rival's key to wait for an hour.
	site string

	// The rest belong to the abuse in progress.
	ctx     context.Context
	cancel  context.CancelFunc
	callers sync.WaitGroup
	hosts   []*httptest.Server
	crawls  []string
}

func newWorld(binary string) *world {
	w := &world{Install: rig.New(binary)}
	w.server = w.Serve()
	tenant := func(name string) *client.Client {
		return client.New(w.Info.APIURL, rig.Do(w, api.CreateToken, api.TokenArgs{Name: name}).Secret)
	}
	w.innocent, w.rival = tenant("innocent"), tenant("rival")
	w.site = rig.Host(http.HandlerFunc(func(rw http.ResponseWriter, r *http.Request) {
		switch {
		case r.Header.Get(rivalHeader) != "":
			testsite.Reply(http.StatusTooManyRequests, "", "Retry-After", "3600")(rw, r)
		case r.URL.Path == "/times.pdf":
			testsite.ServePDF(testsite.OnePagePDF(innocentText))(rw, r)
		default:
			testsite.Page(innocentText)(rw, r)
		}
	}))
	return w
}

func (w *world) plainScrape() { w.scrape(api.ScrapeArgs{URL: w.site}) }

func (w *world) scrape(args api.ScrapeArgs) {
	pages := rig.Do(w.innocent, api.Scrape, args).Pages
	rig.Expect(len(pages) == 1 && pages[0].Text != nil && strings.Contains(*pages[0].Text, innocentText), "the innocent tenant got %+v", pages)
}

func (w *world) begin() { w.ctx, w.cancel = context.WithCancel(context.Background()) }

// serve starts n hosts that have these routes, and returns their origins.
func (w *world) serve(n int, routes testsite.Routes) (origins []string) {
	for range n {
		site := testsite.New(routes)
		site.Start()
		w.hosts, origins = append(w.hosts, site.Server), append(origins, site.URL)
	}
	return origins
}

// crawl starts one of the rival's.
func (w *world) crawl(args api.StartArgs) {
	args.MaxPages = 100_000
	w.crawls = append(w.crawls, rig.Do(w.rival, api.Start, args).CrawlID)
}

// call keeps n of the rival's callers repeating a call. It may be refused, but must not fail.
func (w *world) call(n int, operation string, args []byte) {
	for range n {
		w.callers.Go(func() {
			for w.ctx.Err() == nil {
				_, err := w.rival.Call(w.ctx, operation, args)
				if api.CodeOf(err) == api.CodeInternal {
					panic(err)
				}
				if api.CodeOf(err) == api.CodeRateLimited {
					time.Sleep(time.Second)
				}
			}
		})
	}
}

// end deletes the rival's crawls, and waits for the server to have nothing left of their work.
func (w *world) end() {
	w.cancel()
	w.callers.Wait()
	for _, id := range w.crawls {
		rig.Do(w, api.Delete, api.CrawlArgs{CrawlID: id})
	}
	rig.Until(time.Minute, "the abuse's work to end", func() bool {
		metrics := w.metrics()
		return strings.Contains(metrics, "\ndrover_reserved_bytes 0\n") && strings.Contains(metrics, "\ndrover_lanes 0\n")
	})
	const glance = 500 * time.Millisecond
	rig.Until(2*time.Minute, "the server to be idle", func() bool {
		before := rig.CPU(w.server.Pid)
		time.Sleep(glance)
		return rig.CPU(w.server.Pid)-before < glance/5
	})
	for _, host := range w.hosts {
		host.CloseClientConnections()
		host.Close()
	}
	w.hosts, w.crawls = nil, nil
}

func (w *world) metrics() string {
	request := rig.Must(http.NewRequest(http.MethodGet, w.Info.APIURL+"/metrics", nil))
	request.Header.Set("Authorization", "Bearer "+w.Info.Token())
	response, err := http.DefaultClient.Do(request)
	rig.Check(err)
	defer response.Body.Close()
	return string(rig.Must(io.ReadAll(response.Body)))
}
