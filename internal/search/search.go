package search

import (
	"bytes"
	"context"
	"errors"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/google/uuid"

	"github.com/drover/drover/api"
	"github.com/drover/drover/internal/search/passage"
	"github.com/drover/drover/internal/search/passage/term"
	"github.com/drover/drover/internal/store"
)

const (
	// spansRead are scored passage by passage, beside two for each hit asked for.
	spansRead = 80
	// maxReads bounds the search for more pages, when long ones fill each read.
	maxReads = 6

	// A term in one span of commonShare says little, so no more are visited for it.
	commonShare     = 4
	minScanLimit    = 2000
	usualScanLimit  = 20_000
	scanLimitGrowth = 10
	// maxMatches bounds the spans that all the patterns of a query visit, and so its memory.
	maxMatches = 500_000

	// quotedLength is the most code points read of a passage. Only a link's target makes one longer.
	quotedLength = 1 << 14
)

// Query is a search.
type Query struct {
	Tenant string
	// Crawl is nil for the tenant's newest copy of each page, scrapes included.
	Crawl *store.Crawl
	// URLPrefix is the start of a URL, or of its path.
	Text, URLPrefix string
	Limit           int
}

// Hit is a page that answers a query.
type Hit struct {
	CrawlID uuid.UUID
	Row     store.Row
	// Offset is where its best passage starts in the Markdown.
	Offset     int
	Highlights []string
}

// Answer is the hits, best first, and how much of what is stored they were drawn from.
type Answer struct {
	Hits                      []Hit
	IndexedPages, StoredPages int64
}

// Search returns the pages that best answer a query, each once.
func (x *Index) Search(ctx context.Context, q Query) (Answer, error) {
	if len(term.Parse(q.Text).Terms) == 0 {
		return Answer{}, api.Errorf(api.CodeInvalidArgument, "the query has no word to search for; punctuation is not indexed, so add a word or a number")
	}
	if !utf8.ValidString(q.URLPrefix) || strings.ContainsRune(q.URLPrefix, 0) {
		return Answer{}, api.Errorf(api.CodeInvalidArgument, "%s is not text; give the start of a URL, such as https://example.com/docs/", api.Arg("urlPrefix"))
	}
	if q.Crawl != nil && q.Tenant == store.AnyTenant {
		q.Tenant = q.Crawl.Tenant
	}
	scope := store.SearchScope{Tenant: q.Tenant, Crawl: q.Crawl, URLPrefix: q.URLPrefix}
	coverage, err := x.store.Coverage(ctx, scope)
	answer := Answer{Hits: []Hit{}, IndexedPages: coverage.IndexedPages, StoredPages: coverage.StoredPages}
	if err != nil || coverage.Spans == 0 {
		return answer, err
	}
	var languages []term.Language
	for _, language := range slices.Sorted(slices.Values(coverage.Languages)) {
		languages = append(languages, term.Language(language))
	}
	l := &lookup{store: x.store, blobs: x.blobs, scope: scope, query: term.Parse(q.Text, languages...), spans: coverage.Spans}
	pages, err := l.find(ctx, q.Limit)
	if err != nil {
		return answer, err
	}
	for _, page := range pages {
		hit, err := l.describe(ctx, page)
		if errors.Is(err, store.ErrNotFound) {
			continue // deleted just now
		} else if err != nil {
			return answer, err
		}
		answer.Hits = append(answer.Hits, hit)
	}
	return answer, nil
}

// lookup is one search in progress.
type lookup struct {
	store *store.SearchIndex
	blobs *store.Blobs
	scope store.SearchScope
	query term.Query
	// spans is how many the scope has.
	spans int
	// scanLimit is the most spans visited for one pattern, and hitLimit is set if any had more.
	scanLimit int
	hitLimit  bool
	scorer    term.Scorer
	analyzers term.Analyzers
}

// find returns the best pages. It scans further if what it saw of common terms
// gave too few, as when those spans are all of earlier refreshes.
func (l *lookup) find(ctx context.Context, limit int) ([]*rankedPage, error) {
	most := maxScanLimit(l.query)
	for scanLimit := min(max(l.spans/commonShare, minScanLimit), usualScanLimit); ; scanLimit *= scanLimitGrowth {
		l.scanLimit = min(scanLimit, most)
		l.hitLimit = false
		ids, err := l.shortlist(ctx)
		if err != nil {
			return nil, err
		}
		pages, err := l.rank(ctx, ids, limit)
		if err != nil || len(pages) >= limit || !l.hitLimit || l.scanLimit > usualScanLimit || l.scanLimit == most {
			return pages, err
		}
	}
}

// maxScanLimit shares maxMatches between the patterns of a shortlist: three for
// each term, and one for the prefix.
func maxScanLimit(q term.Query) int {
	patterns := 1
	for _, t := range q.Terms {
		if !t.Filler {
			patterns += 3
		}
	}
	return maxMatches / patterns
}

// rank reads the spans at the head of the shortlist, and returns the best pages.
func (l *lookup) rank(ctx context.Context, ids []int64, limit int) ([]*rankedPage, error) {
	r := newRanking(l.scorer)
	size := spansRead + 2*limit
	for read := 0; read < maxReads && len(ids) > 0 && len(r.pages) < limit; read++ {
		candidates, err := l.store.Candidates(ctx, l.scope, ids, l.phrases(), r.lexemes(), size)
		if err != nil {
			return nil, err
		}
		for _, c := range candidates {
			r.add(c)
		}
		if len(candidates) < size {
			break
		}
		ids = ids[candidates[size-1].Place:]
	}
	return r.best(limit), nil
}

// describe reads a page's best passages, to quote them.
func (l *lookup) describe(ctx context.Context, page *rankedPage) (Hit, error) {
	hit := Hit{CrawlID: page.crawlID, Row: page.row, Offset: int(page.passages[0].Offset), Highlights: []string{}}
	content, _ := page.row.Record.Content(api.FormatMarkdown)
	analyzer := l.analyzers.Of(term.LanguageOf(page.row.Record.Page.Language))
	for i, p := range page.passages {
		if i > 0 && p.score <= passage.WeakShare*page.passages[0].score {
			break
		}
		markdown, err := l.readPassage(ctx, content, p.SpanPassage)
		if err != nil {
			return hit, err
		}
		text := passage.Text(markdown, p.InCode)
		found, _ := l.scorer.Match(analyzer, text)
		if excerpt := passage.Excerpt(text, found, l.scorer, passage.ExcerptChars); excerpt != "" && !slices.Contains(hit.Highlights, excerpt) {
			hit.Highlights = append(hit.Highlights, excerpt)
		}
	}
	return hit, nil
}

// readPassage returns a passage's Markdown, without the target of a very long link at its end.
func (l *lookup) readPassage(ctx context.Context, content store.Content, p store.SpanPassage) ([]byte, error) {
	length := int(p.End - p.Offset)
	markdown, err := l.blobs.Read(ctx, content, int(p.Offset), min(length, quotedLength))
	if err != nil || length <= quotedLength {
		return markdown, err
	}
	if target := bytes.LastIndex(markdown, []byte("](")); target >= 0 {
		markdown = append(markdown[:target], "]()"...)
	}
	return markdown, nil
}
