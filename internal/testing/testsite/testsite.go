// Package testsite serves scripted and generated sites on loopback, for tests
// and benchmarks, and records what they were asked.
package testsite

import (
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
)

// Routes map a path with its query to its handler. "*" takes the rest.
type Routes map[string]http.HandlerFunc

// Request is one that a site received.
type Request struct {
	Target string
	Header http.Header
	At     time.Time
}

// Site is a running site.
type Site struct {
	*httptest.Server

	mu       sync.Mutex
	routes   Routes
	requests []Request
}

// Start serves routes until the test ends.
func Start(t testing.TB, routes Routes) *Site {
	site := New(routes)
	site.Start()
	t.Cleanup(site.Close)
	return site
}

// New returns a site that is not yet started.
func New(routes Routes) *Site {
	s := &Site{routes: routes}
	s.Server = httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		s.mu.Lock()
		s.requests = append(s.requests, Request{Target: r.RequestURI, Header: r.Header, At: time.Now()})
		handler, ok := s.routes[r.RequestURI]
		if !ok {
			handler = s.routes["*"]
		}
		s.mu.Unlock()
		if handler == nil {
			handler = http.NotFound
		}
		handler(w, r)
	}))
	return s
}

// Set changes a route. A nil handler answers 404.
func (s *Site) Set(target string, handler http.HandlerFunc) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.routes[target] = handler
}

// Requests returns those received so far.
func (s *Site) Requests() []Request {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.requests)
}

// Hits returns the requests for one target.
func (s *Site) Hits(target string) []Request {
	return slices.DeleteFunc(s.Requests(), func(r Request) bool { return r.Target != target })
}

// HTML is a page with this text and these links.
func HTML(text string, links ...string) string {
	var page strings.Builder
	fmt.Fprintf(&page, "<!doctype html><title>%.40s</title><main><p>%s</p><p>", text, text)
	for _, link := range links {
		fmt.Fprintf(&page, `<a href="%s">more</a> `, link)
	}
	return page.String() + "</p></main>"
}

// Page answers with HTML(text, links...).
func Page(text string, links ...string) http.HandlerFunc {
	return Reply(http.StatusOK, HTML(text, links...), "Content-Type", "text/html; charset=utf-8")
}

// Text answers with plain text, in which {origin} stands for the site's own.
func Text(text string) http.HandlerFunc {
	return Reply(http.StatusOK, text, "Content-Type", "text/plain")
}

// Redirect answers 302.
func Redirect(to string, header ...string) http.HandlerFunc {
	return Reply(http.StatusFound, "", append(header, "Location", to)...)
}

// Reply answers with a status, a body, and headers given as name and value in turn.
func Reply(status int, body string, header ...string) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		for pair := range slices.Chunk(header, 2) {
			w.Header().Add(pair[0], pair[1])
		}
		w.WriteHeader(status)
		_, _ = io.WriteString(w, strings.ReplaceAll(body, "{origin}", "http://"+r.Host)) // a crawler may hang up
	}
}

// Slow answers as handler does, after a delay.
func Slow(delay time.Duration, handler http.HandlerFunc) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		select {
		case <-time.After(delay):
			handler(w, r)
		case <-r.Context().Done():
		}
	}
}

// TreePath is the path of page n of a Tree, whose root is page 0.
func TreePath(n int) string {
	if n == 0 {
		return "/"
	}
	return "/s" + strconv.Itoa(n%100) + "/p" + strconv.Itoa(n)
}

// TreeText is the words that only page n of a Tree has.
func TreeText(n int) string { return "This is page number " + strconv.Itoa(n) + "." }

// Tree generates a site of size pages. Each links to the root, its parent and
// ten children, and has the given number of filler paragraphs.
func Tree(size, paragraphs int) http.HandlerFunc {
	filler := strings.Repeat("</p><p>The harbour office keeps a record of every boat that ties up, with its berth, its length and the fee that was paid.", paragraphs)
	return func(w http.ResponseWriter, r *http.Request) {
		n, _ := strconv.Atoi(r.URL.Path[strings.LastIndexByte(r.URL.Path, 'p')+1:])
		if n < 0 || n >= size || r.URL.Path != TreePath(n) {
			http.NotFound(w, r)
			return
		}
		links := []string{"/", TreePath(max(n-1, 0) / 10)}
		for child := 10*n + 1; child <= 10*n+10 && child < size; child++ {
			links = append(links, TreePath(child))
		}
		page := HTML(TreeText(n)+filler, links...)
		w.Header().Set("Content-Type", "text/html; charset=utf-8")
		w.Header().Set("Content-Length", strconv.Itoa(len(page)))
		_, _ = io.WriteString(w, page) // a crawler may hang up
	}
}
