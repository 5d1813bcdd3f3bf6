package visit

import (
	"context"
	"errors"
	"net/http"
	"path"
	"slices"
	"strings"

	"github.com/drover/drover/api"

	"github.com/drover/drover/internal/convert/document"
	"github.com/drover/drover/internal/crawl/weburl"
)

// maxGuesses is how many pages of a site are tried for a .md twin before, with
// none found, it is taken to have none.
const maxGuesses = 3

// markdownHabits is whether a site keeps Markdown beside its pages.
type markdownHabits struct {
	misses int
	found  bool
}

// markdownPaths returns where a page's Markdown twin would be.
func markdownPaths(u weburl.URL) []weburl.URL {
	own := u.Path()
	bare := strings.TrimSuffix(own, "/")
	paths := []string{bare + ".md", bare + "/index.md"}
	switch ext := path.Ext(own); {
	case ext == ".md":
		return nil
	case ext == ".html" || ext == ".htm":
		paths = []string{strings.TrimSuffix(own, ext) + ".md", own + ".md"}
	case bare == "":
		paths = paths[1:]
	}
	for i := range paths {
		paths[i] = u.Origin() + paths[i]
	}
	return resolveAll(u, paths)
}

// preferMarkdown pairs the site's own Markdown with the links of its HTML,
// whichever of the two came first.
func (t *trip) preferMarkdown(ctx context.Context, p *page) error {
	if p.kind == document.Markdown {
		if path.Ext(p.url.Path()) == ".md" || !t.spec.FollowsLinks() && !t.spec.Wants(api.FormatHTML) {
			return nil
		}
		html, err := t.twin(ctx, p.url, acceptHTML, document.HTML)
		if html != nil {
			html.Markdown, html.Links = p.Markdown, append(html.Links, p.Links...)
			p.Document = html.Document
		}
		return err
	}
	if p.kind != document.HTML {
		return nil
	}
	s := t.site(p.url)
	s.mu.Lock()
	guess := s.markdown.found || s.markdown.misses < maxGuesses
	s.mu.Unlock()
	var candidates []weburl.URL
	if !p.MarkdownAlternate.IsZero() {
		candidates = append(candidates, p.MarkdownAlternate)
	}
	// A twin found by path cannot answer for a query.
	if guess && p.url.Query() == "" {
		candidates = slices.Compact(append(candidates, markdownPaths(p.url)...))
	}
	for _, candidate := range candidates {
		twin, err := t.twin(ctx, candidate, acceptMarkdown, document.Markdown)
		if err != nil {
			return err
		}
		if twin != nil {
			p.Markdown, p.Warning, p.Truncated = twin.Markdown, "", twin.Truncated
			p.WarningCode = ""
			// The HTML's validators say nothing of the twin.
			p.Header.Del("ETag")
			p.Header.Del("Last-Modified")
			s.mu.Lock()
			defer s.mu.Unlock()
			s.markdown.found = true
			return nil
		}
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.markdown.misses++
	return nil
}

// twin returns the document at u if it is of the kind wanted, and otherwise nil.
func (t *trip) twin(ctx context.Context, u weburl.URL, accept string, kind document.Kind) (*page, error) {
	t.release()
	own := t.aside()
	defer own.release()
	a, err := own.follow(ctx, u, wish{accept: accept, maxBytes: t.MaxResponseBytes,
		want: func(u weburl.URL, header http.Header, head []byte) bool {
			found, _ := document.Classify(header.Get("Content-Type"), u, head)
			return head == nil || found == kind
		}})
	if isAbsence(err) || err == nil && (a.refusal() != nil || a.Declined || len(a.Body) == 0) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	t.spend(int64(len(a.Body)))
	return own.convert(ctx, a)
}

// isAbsence reports whether an error only means that an optional file is not to be had.
func isAbsence(err error) bool {
	_, failed := errors.AsType[*failure](err)
	_, skipped := errors.AsType[*skip](err)
	return failed || skipped || errors.Is(err, errNotNow)
}
