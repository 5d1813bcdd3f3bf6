package search

import (
	"cmp"
	"maps"
	"slices"

	"github.com/google/uuid"

	"github.com/drover/drover/api"
	"github.com/drover/drover/internal/search/passage/term"
	"github.com/drover/drover/internal/store"
)

const (
	// A page scores its best passage, plus these shares for the terms in its title,
	// by their role there, and for the whole span around that passage.
	titleWeight = 0.7
	leadWeight  = 1.1
	partWeight  = 0.45
	spanWeight  = 0.7
	// usualSpanWords is the length of a span that is neither favoured nor held back.
	usualSpanWords = 1000
	passagesQuoted = 2
)

type scoredPassage struct {
	store.SpanPassage
	score float64
}

type rankedPage struct {
	crawlID uuid.UUID
	row     store.Row
	score   float64
	// passages are its best few, best first.
	passages []scoredPassage
}

// ranking scores pages from the positions of a query's terms in their spans.
type ranking struct {
	scorer term.Scorer
	// pages are by URL.
	pages map[string]*rankedPage
}

func newRanking(scorer term.Scorer) *ranking {
	return &ranking{scorer: scorer, pages: map[string]*rankedPage{}}
}

// lexemes lists those whose positions add needs.
func (r *ranking) lexemes() (lexemes []string) {
	for _, t := range r.scorer.Terms {
		if !t.Filler || len(r.scorer.Phrases) > 0 {
			lexemes = append(lexemes, prefixed(t.Forms, "", inHeading, inTitle)...)
		}
	}
	return lexemes
}

func (r *ranking) add(c store.Candidate) {
	page := r.pages[c.Row.Record.Page.URL]
	// Crawls that differ in ignoreQuery each have a newest copy of one URL.
	if page == nil || page.row.Record.Page.FetchedAt.Before(c.Row.Record.Page.FetchedAt) {
		page = &rankedPage{crawlID: c.CrawlID, row: c.Row}
		r.pages[c.Row.Record.Page.URL] = page
	} else if page.crawlID != c.CrawlID {
		return
	}
	found := r.occurrences(c.Span, "")
	score := r.titleScore(c.Span) + spanWeight*r.spanScore(c.Span, found)
	passages := r.scorePassages(c.Span, found)
	page.score = max(page.score, score+slices.MinFunc(passages, byScore).score)
	passages = append(page.passages, passages...)
	slices.SortFunc(passages, byScore)
	// The store can list one span twice.
	passages = slices.Compact(passages)
	page.passages = passages[:min(len(passages), passagesQuoted)]
}

func byScore(a, b scoredPassage) int {
	return cmp.Or(cmp.Compare(b.score, a.score), cmp.Compare(a.Offset, b.Offset))
}

// occurrences lists, in order, where a span has the query's terms with a prefix.
func (r *ranking) occurrences(span store.Span, prefix string) (found []term.Occurrence) {
	for i, t := range r.scorer.Terms {
		for _, form := range t.Forms {
			for _, position := range span.Positions[prefix+form] {
				found = append(found, term.Occurrence{Term: i, Position: int(position)})
			}
		}
	}
	slices.SortFunc(found, func(a, b term.Occurrence) int { return cmp.Or(a.Position-b.Position, a.Term-b.Term) })
	return found
}

func (r *ranking) titleScore(span store.Span) (score float64) {
	for _, o := range r.occurrences(span, inTitle) {
		weight := titleWeight
		switch uint16(o.Position) {
		case leadsTitle:
			weight = leadWeight
		case partOfTitleWord:
			weight = partWeight
		}
		score += weight * r.scorer.Weights[o.Term]
	}
	return score
}

func (r *ranking) spanScore(span store.Span, found []term.Occurrence) (score float64) {
	var worth float64
	for _, p := range span.Passages {
		worth += float64(p.Worth) / 100 / float64(len(span.Passages))
	}
	var counts [term.MaxTerms]int
	for _, o := range found {
		counts[o.Term]++
	}
	for i, weight := range r.scorer.Weights {
		score += weight * term.Frequency(counts[i], float64(span.Words)/usualSpanWords)
	}
	return worth * score
}

func (r *ranking) scorePassages(span store.Span, found []term.Occurrence) []scoredPassage {
	headed := r.occurrences(span, inHeading)
	scored := make([]scoredPassage, len(span.Passages))
	for i, p := range span.Passages {
		end := span.Words + 1
		if i+1 < len(span.Passages) {
			end = int(span.Passages[i+1].FirstWord)
		}
		score := r.scorer.Score(takeBefore(&found, end), end-int(p.FirstWord), term.SetOf(takeBefore(&headed, end)))
		scored[i] = scoredPassage{p, score * float64(p.Worth) / 100}
	}
	return scored
}

// takeBefore removes and returns the occurrences before a position.
func takeBefore(found *[]term.Occurrence, position int) (taken []term.Occurrence) {
	n, _ := slices.BinarySearchFunc(*found, position, func(o term.Occurrence, p int) int { return cmp.Compare(o.Position, p) })
	taken, *found = (*found)[:n], (*found)[n:]
	return taken
}

// best returns the top pages. Of a page that one crawl has under several URLs,
// only the shortest is kept.
func (r *ranking) best(limit int) (pages []*rankedPage) {
	type content struct {
		crawlID     uuid.UUID
		title, hash string
	}
	seen := map[content]bool{}
	for _, page := range slices.SortedFunc(maps.Values(r.pages), func(a, b *rankedPage) int {
		urlA, urlB := a.row.Record.Page.URL, b.row.Record.Page.URL
		return cmp.Or(cmp.Compare(b.score, a.score), cmp.Compare(len(urlA), len(urlB)), cmp.Compare(urlA, urlB))
	}) {
		markdown, _ := page.row.Record.Content(api.FormatMarkdown)
		if key := (content{page.crawlID, page.row.Record.Page.Title, string(markdown.Hash)}); !seen[key] && len(pages) < limit {
			seen[key] = true
			pages = append(pages, page)
		}
	}
	return pages
}
