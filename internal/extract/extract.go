// Package extract turns a web page into Markdown, metadata and links.
//
// A page passes through the packages below this one: dom parses it, view works
// out what a reader sees, content drops the chrome, and markdown writes the rest.
package extract

import (
	"bytes"
	"context"
	"sync"

	"github.com/drover/drover/internal/extract/content"
	"github.com/drover/drover/internal/extract/dom"
	"github.com/drover/drover/internal/extract/markdown"
	"github.com/drover/drover/internal/extract/view"
	"github.com/drover/drover/internal/weburl"
)

const (
	// maxPageBytes keeps offsets within 32 bits. The rest of a longer page is not read.
	maxPageBytes = 256 << 20
	// maxPooledBytes is the largest page whose working memory is kept for the next.
	maxPooledBytes = 4 << 20
)

// trainedModel is decoded once, since a crawl makes many Extractors.
var trainedModel = sync.OnceValues(content.Trained)

// Extractor converts pages. It is safe for concurrent use.
type Extractor struct {
	options   Options
	selectors selectors
	model     *content.Model
}

// workspaces is shared by all Extractors, so that a new one starts with memory that has grown to fit.
var workspaces = sync.Pool{New: func() any { return new(workspace) }}

// workspace is the memory that converting one page needs.
type workspace struct {
	page     view.Page
	links    linkReader
	content  content.Selector
	markdown markdown.Renderer
}

// New checks the options and returns an Extractor for them.
func New(o Options) (*Extractor, error) {
	model, err := trainedModel()
	if err != nil {
		return nil, err
	}
	return NewWithModel(o, model)
}

// NewWithModel is New with another model than the built-in one, as cross-validation needs.
func NewWithModel(o Options, model *content.Model) (*Extractor, error) {
	selectors, err := compileSelectors(o)
	if err != nil {
		return nil, err
	}
	return &Extractor{options: o, selectors: selectors, model: model}, nil
}

// Extract reads the HTML of a page, which is valid UTF-8. It neither changes nor keeps html.
// The error is ctx's, or says why the page cannot be converted with these options.
func (e *Extractor) Extract(ctx context.Context, html []byte, page weburl.URL) (Document, error) {
	if err := ctx.Err(); err != nil {
		return Document{}, err
	}
	doc := Document{Truncated: len(html) > maxPageBytes}
	if len(html) > maxPooledBytes {
		err := e.extract(ctx, new(workspace), html[:min(len(html), maxPageBytes)], page, &doc)
		return doc, err
	}
	w := workspaces.Get().(*workspace)
	if err := e.extract(ctx, w, html, page, &doc); err != nil {
		return Document{}, err
	}
	w.links.release()
	w.page.Release()
	workspaces.Put(w)
	return doc, nil
}

func (e *Extractor) extract(ctx context.Context, w *workspace, html []byte, address weburl.URL, doc *Document) error {
	page := &w.page
	page.Load(html)
	head := readHead(page)
	w.links.read(page, address, head.base, doc)
	head.describe(doc, &w.links)

	matched, err := e.selectors.match(ctx, page)
	if err != nil {
		return err
	}
	roots, unmatched := matched.apply(page)
	findMain := len(roots) == 0 && !e.options.WholePage
	if findMain {
		roots = append(roots, w.content.Select(page, head.clues, e.model))
	} else if len(roots) == 0 {
		roots = []dom.ID{0}
	}
	text := w.markdown.Render(page, roots, &w.links)
	if len(text) == 0 && findMain { // all that the page shows was taken for chrome
		page.Load(html)
		matched.apply(page)
		roots[0] = 0
		text = w.markdown.Render(page, roots, &w.links)
	}
	doc.Markdown = bytes.Clone(text)
	if e.options.CleanHTML {
		doc.HTML = cleanHTML(page, roots, &w.links)
	}
	doc.MoreLinks = w.links.full
	doc.Warning = warning(page, &head, doc, unmatched, w.links.full)
	return nil
}

// CluesOf returns what a page's metadata tells the model, as training needs.
func CluesOf(page *view.Page) content.Clues { return readHead(page).clues }
