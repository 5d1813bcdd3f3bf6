package search

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/drover/drover/internal/search/passage/term"
	"github.com/drover/drover/internal/store"
)

const (
	// strongWeight is what a term adds for being in a heading or repeated.
	strongWeight = 0.7
	// partialWeight is for matches that were cut short, which favour the oldest spans.
	partialWeight = 0.05
)

func prefixed(forms []string, prefixes ...string) (lexemes []string) {
	for _, prefix := range prefixes {
		for _, form := range forms {
			lexemes = append(lexemes, prefix+form)
		}
	}
	return lexemes
}

func anyOf(forms []string, prefixes ...string) store.Pattern {
	return store.Pattern{Words: [][]string{prefixed(forms, prefixes...)}}
}

// termMatches are the spans that have a term, in their text and in their title.
type termMatches struct{ text, title store.Matches }

// shortlist weighs the query's terms, and orders the spans that have any of them
// by what the GIN index alone can tell.
func (l *lookup) shortlist(ctx context.Context) ([]int64, error) {
	byTerm, err := l.weigh(ctx)
	if err != nil {
		return nil, err
	}
	var noted []weighted
	note := func(m store.Matches, weight float64) {
		if len(m.IDs) == l.scanLimit {
			weight *= partialWeight
			l.hitLimit = true
		}
		noted = append(noted, weighted{m, weight})
	}
	var patterns []store.Pattern
	var weights []float64
	var common store.Pattern
	var commonWeight float64
	for i, t := range l.query.Terms {
		if t.Filler {
			continue
		}
		weight := l.scorer.Weights[i]
		note(byTerm[i].text, weight)
		note(byTerm[i].title, weight*titleWeight)
		if len(byTerm[i].text.IDs) == l.scanLimit {
			common.Words = append(common.Words, prefixed(t.Forms, inHeading, often))
			commonWeight += weight
		} else {
			patterns = append(patterns, anyOf(t.Forms, inHeading, often))
			weights = append(weights, weight*strongWeight)
		}
	}
	// Common terms were seen only in part, but few spans may dwell on them all.
	if len(common.Words) > 0 {
		patterns = append(patterns, common)
		weights = append(weights, commonWeight)
	}
	matches, err := l.store.Match(ctx, l.scope, patterns, l.scanLimit)
	if err != nil {
		return nil, err
	}
	for i, m := range matches {
		note(m, weights[i])
	}
	scores := estimateAll(noted)
	if len(l.query.Phrases) == 0 {
		return scores.order(), nil
	}
	// Testing the order of words means reading a span, so that waits until it is ranked.
	scanLimit := max(l.scanLimit, usualScanLimit)
	matches, err = l.store.Match(ctx, l.scope, []store.Pattern{{Words: slices.Concat(l.phrases().Phrases...)}}, scanLimit)
	if err != nil {
		return nil, err
	}
	l.hitLimit = len(matches[0].IDs) == scanLimit
	return scores.of(matches[0].IDs).order(), nil
}

// weigh sets the scorer, and returns the matches of each term but the fillers.
func (l *lookup) weigh(ctx context.Context) ([]termMatches, error) {
	var patterns []store.Pattern
	for _, t := range l.query.Terms {
		if !t.Filler {
			patterns = append(patterns, anyOf(t.Forms, ""), anyOf(t.Forms, inTitle))
		}
	}
	if l.scope.URLPrefix != "" {
		patterns = append(patterns, store.Pattern{}) // every span under the prefix
	}
	matches, err := l.store.Match(ctx, l.scope, patterns, l.scanLimit)
	if err != nil {
		return nil, err
	}
	byTerm := make([]termMatches, len(l.query.Terms))
	for i, t := range l.query.Terms {
		if !t.Filler {
			byTerm[i] = termMatches{text: matches[0], title: matches[1]}
			matches = matches[2:]
		}
	}
	spans := l.spans
	if len(matches) > 0 && len(matches[0].IDs) < l.scanLimit {
		spans = len(matches[0].IDs)
	}
	l.scorer = l.query.Weigh(func(i int) float64 {
		n := max(len(byTerm[i].text.IDs), len(byTerm[i].title.IDs))
		if n == l.scanLimit {
			n = int(math.Sqrt(float64(n) * float64(spans))) // between the least and the most it can be
		}
		return term.Rarity(n, spans)
	})
	return byTerm, nil
}

// phrases matches the spans that have every quoted phrase.
func (l *lookup) phrases() (p store.Pattern) {
	for _, phrase := range l.query.Phrases {
		var words [][]string
		for _, i := range phrase {
			words = append(words, l.query.Terms[i].Forms)
		}
		p.Phrases = append(p.Phrases, words)
	}
	return p
}

// weighted are the spans that match a pattern, and what that is worth.
type weighted struct {
	store.Matches
	weight float64
}

// estimate is the rough score of a span.
type estimate struct {
	id    int64
	score float64
}

// estimates are in the order of their ids. A map would take three times the memory.
type estimates []estimate

func byID(a, b estimate) int { return cmp.Compare(a.id, b.id) }

func estimateAll(matches []weighted) estimates {
	total := 0
	for _, m := range matches {
		total += len(m.IDs)
	}
	all := make(estimates, 0, total)
	for _, m := range matches {
		for n, id := range m.IDs {
			// A long span has many terms by chance.
			all = append(all, estimate{id, m.weight / (1 + float64(m.Words[n])/(2*spanWords))})
		}
	}
	// Like spans add up their scores in the same order, and so tie exactly.
	slices.SortFunc(all, func(a, b estimate) int {
		if a.id != b.id {
			return byID(a, b)
		}
		return cmp.Compare(a.score, b.score)
	})
	sums := all[:0]
	for _, e := range all {
		if last := len(sums) - 1; last >= 0 && sums[last].id == e.id {
			sums[last].score += e.score
		} else {
			sums = append(sums, e)
		}
	}
	return sums
}

// of returns the estimates of some spans, for order.
func (es estimates) of(ids []int64) estimates {
	some := make(estimates, len(ids))
	for i, id := range ids {
		some[i].id = id
		if at, ok := slices.BinarySearchFunc(es, some[i], byID); ok {
			some[i] = es[at]
		}
	}
	return some
}

// order returns the spans, best first and then newest. It leaves es in that order.
func (es estimates) order() []int64 {
	slices.SortFunc(es, func(a, b estimate) int { return cmp.Or(cmp.Compare(b.score, a.score), byID(b, a)) })
	ids := make([]int64, len(es))
	for i, e := range es {
		ids[i] = e.id
	}
	return ids
}
