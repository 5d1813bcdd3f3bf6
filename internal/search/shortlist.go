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
	// phraseCost shortens the reach for a phrase, which Postgres tests by reading a span's terms.
	phraseCost = 2
	// partialWeight is for matches that were cut short, which favour the oldest spans.
	partialWeight = 0.05
	// strongWeight is what a term adds for being in a heading or repeated.
	strongWeight = 0.7
)

// Each term is looked up in three ways.
const (
	anywhere = iota
	strongly
	titled
	ways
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
			weight *= partialWeight
		}
		scores.add(m, weight)
	}
	var common store.Pattern
	var commonWeight float64
	for i, found := range byTerm {
		if found == nil {
			continue
		}
		weight := l.scorer.Weights[i]
		note(found[anywhere], weight)
		note(found[strongly], weight*strongWeight)
		note(found[titled], weight*titleWeight)
		if len(found[anywhere].IDs) == l.reach {
			common.Words, commonWeight = append(common.Words, l.query.Terms[i].Forms), commonWeight+weight
		}
	}
	// Common terms were seen only in part, but the spans that have them all may be few.
	if len(common.Words) > 1 {
		together, err := l.store.Match(ctx, l.scope, []store.Pattern{common}, l.reach)
		if err != nil {
			return nil, err
		}
		note(together[0], commonWeight)
	}
	if len(l.query.Phrases) == 0 {
		l.cutShort = len(common.Words) > 0
		return scores.order(slices.Collect(maps.Keys(scores))), nil
	}
	quoting, err := l.store.Match(ctx, l.scope, []store.Pattern{phrasePattern(l.query)}, l.reach/phraseCost)
	if err != nil {
		return nil, err
	}
	l.cutShort = len(quoting[0].IDs) == l.reach/phraseCost
	return scores.order(quoting[0].IDs), nil
}

// weigh sets the scorer, and returns the matches of each term in each way; none for a filler.
func (l *lookup) weigh(ctx context.Context) ([][]store.Matches, error) {
	var patterns []store.Pattern
	for _, t := range l.query.Terms {
		if !t.Filler {
			patterns = append(patterns, anyOf(t.Forms, ""), anyOf(t.Forms, inHeading, often), anyOf(t.Forms, inTitle))
		}
	}
	if l.scope.URLPrefix != "" {
		patterns = append(patterns, store.Pattern{}) // every span under the prefix
	}
	matches, err := l.store.Match(ctx, l.scope, patterns, l.reach)
	if err != nil {
		return nil, err
	}
	byTerm := make([][]store.Matches, len(l.query.Terms))
	for i, t := range l.query.Terms {
		if !t.Filler {
			byTerm[i], matches = matches[:ways], matches[ways:]
		}
	}
	spans := l.spans
	if len(matches) > 0 && len(matches[0].IDs) < l.reach {
		spans = len(matches[0].IDs)
	}
	l.scorer = l.query.Weigh(func(i int) float64 {
		holders := max(len(byTerm[i][anywhere].IDs), len(byTerm[i][titled].IDs))
		if holders == l.reach {
			holders = int(math.Sqrt(float64(holders) * float64(spans))) // between the least and the most it can be
		}
		return term.Rarity(holders, spans)
	})
	return byTerm, nil
}

func phrasePattern(q term.Query) (p store.Pattern) {
	for _, phrase := range q.Phrases {
		var words [][]string
		for _, i := range phrase {
			words = append(words, q.Terms[i].Forms)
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
