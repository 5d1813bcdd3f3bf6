package search

import (
	"cmp"
	"context"
	"maps"
	"math"
	"slices"

	"github.com/drover/drover/internal/passage/term"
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

// holders are the spans that have a term, in their text and in their title.
type holders struct{ text, title store.Matches }

// shortlist weighs the query's terms, and orders the spans that have any of them
// by what the GIN index alone can tell.
func (l *lookup) shortlist(ctx context.Context) ([]int64, error) {
	byTerm, err := l.weigh(ctx)
	if err != nil {
		return nil, err
	}
	scores := estimates{}
	note := func(m store.Matches, weight float64) {
		if len(m.IDs) == l.reach {
			weight, l.cutShort = weight*partialWeight, true
		}
		scores.add(m, weight)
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
		if len(byTerm[i].text.IDs) == l.reach {
			common.Words, commonWeight = append(common.Words, prefixed(t.Forms, inHeading, often)), commonWeight+weight
		} else {
			patterns, weights = append(patterns, anyOf(t.Forms, inHeading, often)), append(weights, weight*strongWeight)
		}
	}
	// Common terms were seen only in part, but few spans may dwell on them all.
	if len(common.Words) > 0 {
		patterns, weights = append(patterns, common), append(weights, commonWeight)
	}
	matches, err := l.store.Match(ctx, l.scope, patterns, l.reach)
	if err != nil {
		return nil, err
	}
	for i, m := range matches {
		note(m, weights[i])
	}
	if len(l.query.Phrases) == 0 {
		return scores.order(slices.Collect(maps.Keys(scores))), nil
	}
	// Testing the order of words means reading a span, so that waits until it is ranked.
	reach := max(l.reach, usualReach)
	matches, err = l.store.Match(ctx, l.scope, []store.Pattern{{Words: slices.Concat(l.phrases().Phrases...)}}, reach)
	if err != nil {
		return nil, err
	}
	l.cutShort = len(matches[0].IDs) == reach
	return scores.order(matches[0].IDs), nil
}

// weigh sets the scorer, and returns the holders of each term but the fillers.
func (l *lookup) weigh(ctx context.Context) ([]holders, error) {
	var patterns []store.Pattern
	for _, t := range l.query.Terms {
		if !t.Filler {
			patterns = append(patterns, anyOf(t.Forms, ""), anyOf(t.Forms, inTitle))
		}
	}
	if l.scope.URLPrefix != "" {
		patterns = append(patterns, store.Pattern{}) // every span under the prefix
	}
	matches, err := l.store.Match(ctx, l.scope, patterns, l.reach)
	if err != nil {
		return nil, err
	}
	byTerm := make([]holders, len(l.query.Terms))
	for i, t := range l.query.Terms {
		if !t.Filler {
			byTerm[i], matches = holders{text: matches[0], title: matches[1]}, matches[2:]
		}
	}
	spans := l.spans
	if len(matches) > 0 && len(matches[0].IDs) < l.reach {
		spans = len(matches[0].IDs)
	}
	l.scorer = l.query.Weigh(func(i int) float64 {
		n := max(len(byTerm[i].text.IDs), len(byTerm[i].title.IDs))
		if n == l.reach {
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

// estimates are rough scores, by span.
type estimates map[int64]float64

func (e estimates) add(m store.Matches, weight float64) {
	for n, id := range m.IDs {
		// A long span has many terms by chance.
		e[id] += weight / (1 + float64(m.Words[n])/(2*spanWords))
	}
}

// order sorts spans, best first and then newest.
func (e estimates) order(ids []int64) []int64 {
	type scored struct {
		id    int64
		score float64
	}
	all := make([]scored, len(ids))
	for i, id := range ids {
		all[i] = scored{id, e[id]}
	}
	slices.SortFunc(all, func(a, b scored) int { return cmp.Or(cmp.Compare(b.score, a.score), cmp.Compare(b.id, a.id)) })
	for i, s := range all {
		ids[i] = s.id
	}
	return ids
}
