package search

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/drover/drover/internal/passage/term"
	"github.com/drover/drover/internal/store"
)

const (
	// matchLimit bounds the spans visited for one pattern. A term with more is common.
	matchLimit = 20_000
	// phraseLimit is lower, since Postgres reads a span's terms to test a phrase.
	phraseLimit = 2000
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
func (x *Index) shortlist(ctx context.Context, scope store.SearchScope, q term.Query, spans int) (term.Scorer, []int64, error) {
	var patterns []store.Pattern
	first := make([]int, len(q.Terms))
	for i, t := range q.Terms {
		if first[i] = len(patterns); !t.Filler {
			patterns = append(patterns, anyOf(t.Forms, "", inTitle), anyOf(t.Forms, inHeading, often), anyOf(t.Forms, inTitle))
		}
	}
	if scope.URLPrefix != "" {
		patterns = append(patterns, store.Pattern{})
	}
	matches, err := x.store.Match(ctx, scope, patterns, matchLimit)
	if err != nil {
		return term.Scorer{}, nil, err
	}
	if n := len(matches[len(matches)-1].IDs); scope.URLPrefix != "" && n < matchLimit {
		spans = n
	}
	scorer := q.Weigh(func(i int) float64 {
		holders := len(matches[first[i]].IDs)
		if holders == matchLimit {
			holders = int(math.Sqrt(matchLimit * float64(spans))) // between the least and the most it can be
		}
		return term.Rarity(holders, spans)
	})

	scores := estimates{}
	var common store.Pattern
	var commonWeight float64
	for i, t := range q.Terms {
		if t.Filler {
			continue
		}
		found := matches[first[i]:][:ways]
		if len(found[anywhere].IDs) == matchLimit {
			common.Words, commonWeight = append(common.Words, prefixed(t.Forms, "", inTitle)), commonWeight+scorer.Weights[i]
		}
		scores.add(found[anywhere], scorer.Weights[i])
		scores.add(found[strongly], scorer.Weights[i]*strongWeight)
		scores.add(found[titled], scorer.Weights[i]*titleWeight)
	}
	// Common terms were seen only in part, but the spans that have them all may be few.
	if len(common.Words) > 1 {
		together, err := x.store.Match(ctx, scope, []store.Pattern{common}, matchLimit)
		if err != nil {
			return scorer, nil, err
		}
		scores.add(together[0], commonWeight)
	}
	if len(q.Phrases) > 0 {
		quoting, err := x.store.Match(ctx, scope, []store.Pattern{phrasePattern(q)}, phraseLimit)
		if err != nil {
			return scorer, nil, err
		}
		return scorer, scores.order(quoting[0].IDs), nil
	}
	ids := make([]int64, 0, len(scores))
	for id := range scores {
		ids = append(ids, id)
	}
	return scorer, scores.order(ids), nil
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
