package service

import (
	"cmp"
	"context"
	"errors"

	"github.com/drover/drover/api"
	"github.com/drover/drover/internal/search"
	"github.com/drover/drover/internal/search/passage"
	"github.com/drover/drover/internal/store"
)

const (
	defaultHits = 10
	// maxOutlineBytes of an outline come in one call.
	maxOutlineBytes = 256 << 10
	// searchMemory is what a search commonly holds.
	searchMemory = 8 << 20
)

var errNoRef = api.Errorf(api.CodeNotFound, "no such ref; crawl_pages lists a crawl's refs")

func (t Tenant) read(ctx context.Context, args api.ReadArgs) (api.Chunk, error) {
	page, content, err := t.locate(ctx, args)
	if err != nil {
		return api.Chunk{}, err
	}
	if args.Offset > content.Length {
		return api.Chunk{}, invalid("offset is past the end; the total is %d", content.Length)
	}
	chunk := api.Chunk{URL: page.URL, Unit: "codePoints", Offset: args.Offset, Total: content.Length}
	end := content.Length
	if args.Outline || args.Section != "" {
		end, err = t.navigate(ctx, content, args, &chunk)
		if err != nil || args.Outline {
			return chunk, err
		}
	}
	length := min(cmp.Or(args.Length, api.DefaultLength), end-chunk.Offset)
	data, err := t.readPart(ctx, content, chunk.Offset, length)
	if content.Binary {
		chunk.Unit, chunk.Base64, chunk.ContentType = "bytes", data, cmp.Or(content.Format.MediaType(), page.ContentType)
	} else {
		chunk.Text = new(string(data))
	}
	if next := chunk.Offset + length; next < end {
		chunk.NextOffset = &next
	}
	return chunk, err
}

// locate finds the content that a ref names, or the Markdown of a crawl's URL.
func (t Tenant) locate(ctx context.Context, args api.ReadArgs) (page api.Page, content store.Content, err error) {
	if byURL := args.CrawlID != "" && args.URL != ""; byURL == (args.Ref != "") {
		return page, content, invalid("give either ref, or crawlId and url")
	} else if byURL {
		return t.locateURL(ctx, args.CrawlID, args.URL)
	}
	r, ok := parseRef(args.Ref)
	if !ok {
		return page, content, errNoRef
	}
	var row store.Row
	c, err := t.Store.Crawls.Get(ctx, t.name, r.crawlID)
	if err == nil {
		row, err = t.Store.Pages.Get(ctx, c, r.seq)
	}
	if errors.Is(err, store.ErrNotFound) || err == nil && r.content >= len(row.Record.Contents) {
		return page, content, errNoRef
	} else if err != nil {
		return page, content, err
	}
	return row.Record.Page, row.Record.Contents[r.content], nil
}

func (t Tenant) locateURL(ctx context.Context, crawlID, url string) (page api.Page, content store.Content, err error) {
	c, err := t.find(ctx, crawlID)
	if err != nil {
		return page, content, err
	}
	u, err := parseURL(url)
	if err != nil {
		return page, content, err
	}
	row, err := t.Store.Pages.At(ctx, c, u)
	if errors.Is(err, store.ErrNotFound) || err == nil && len(row.Record.Contents) == 0 {
		return page, content, api.Errorf(api.CodeNotFound, "the crawl has no content for this URL; crawl_urls says what became of it")
	} else if err != nil {
		return page, content, err
	}
	return row.Record.Page, row.Record.Contents[0], nil // the Markdown, if there is any
}

// navigate gives chunk the outline, or moves it into a section and returns the section's end.
func (t Tenant) navigate(ctx context.Context, content store.Content, args api.ReadArgs, chunk *api.Chunk) (end int, _ error) {
	if args.Outline && args.Section != "" {
		return 0, invalid("give outline or section, not both")
	}
	if content.Format != api.FormatMarkdown {
		return 0, invalid("outline and section need a markdownRef")
	}
	if args.Outline {
		return 0, t.scan(ctx, content, func(markdown []byte) error { return listHeadings(ctx, markdown, chunk) })
	}
	var start int
	err := t.scan(ctx, content, func(markdown []byte) (err error) {
		start, end, err = passage.Section(ctx, markdown, args.Section)
		return err
	})
	if errors.Is(err, passage.ErrNoHeading) {
		return 0, api.Errorf(api.CodeNotFound, "the page has no such heading; outline: true lists them")
	}
	chunk.Offset = min(max(start, args.Offset), end)
	return end, err
}

// listHeadings gives chunk the outline from its offset on, as far as maxOutlineBytes.
func listHeadings(ctx context.Context, markdown []byte, chunk *api.Chunk) error {
	const headingOverhead = 50
	chunk.Outline = []api.Heading{}
	size := 0
	for heading, err := range passage.Outline(ctx, markdown, chunk.Offset) {
		if err != nil {
			return err
		}
		if size >= maxOutlineBytes {
			chunk.NextOffset = &heading.Offset
			break
		}
		size += len(heading.Heading) + headingOverhead
		chunk.Outline = append(chunk.Outline, api.Heading(heading))
	}
	return nil
}

func (t Tenant) search(ctx context.Context, args api.SearchArgs) (hits api.Hits, err error) {
	query := search.Query{Tenant: t.name, Text: args.Query, URLPrefix: args.URLPrefix, Limit: cmp.Or(args.Limit, defaultHits)}
	if args.CrawlID != "" {
		query.Crawl, err = t.find(ctx, args.CrawlID)
		if err != nil {
			return hits, err
		}
		query.URLPrefix, err = t.prefixIn(ctx, query.Crawl, args.URLPrefix)
		if err != nil {
			return hits, err
		}
	}
	var answer search.Answer
	defer t.memory.Keep(t.memory.Size())
	err = t.compute(ctx, searchMemory, func() (err error) {
		answer, err = t.Index.Search(ctx, query)
		return err
	})
	hits = api.Hits{Results: []api.Hit{}, IndexedPages: answer.IndexedPages, StoredPages: answer.StoredPages}
	for _, hit := range answer.Hits {
		page := pageOf(hit.CrawlID, hit.Row)
		hits.Results = append(hits.Results, api.Hit{URL: page.URL, Title: page.Title, CrawlID: hit.CrawlID.String(),
			FetchedAt: page.FetchedAt, Ref: page.MarkdownRef, Offset: hit.Offset, Highlights: hit.Highlights})
	}
	return hits, err
}
