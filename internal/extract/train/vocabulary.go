package main

import (
	"math"
	"math/rand/v2"

	"github.com/drover/drover/internal/extract/content"
)

// A word is learnt only if this many hosts use it, so that it says nothing of one site or subject.
const (
	textHosts = 25
	nameHosts = 12
)

// learnNames weighs the words of the classes around a block.
func learnNames(pages []*page) map[string]int8 {
	return learnWords(pages, nameHosts, 0.02, func(b *block) ([]string, float64) { return b.names, 0 })
}

// learnText weighs a block's own words by what they add to the first forest's judgement.
func learnText(pages []*page) map[string]int8 {
	return learnWords(pages, textHosts, 0.03, func(b *block) ([]string, float64) { return b.text, b.logOdds })
}

// evidence gives a block's words, and the log odds of its being content before they are read.
type evidence func(*block) (words []string, logOdds float64)

// learnWords fits a logistic regression on the words of each block, by stochastic gradient descent.
func learnWords(pages []*page, minHosts int, rate float64, evidenceOf evidence) map[string]int8 {
	const (
		epochs = 3
		decay  = 0.02
	)
	ids := commonWords(pages, minHosts, evidenceOf)
	type example struct {
		*block
		words []int
		prior float64
	}
	var all []example
	for _, p := range pages {
		for i := range p.blocks {
			words, prior := evidenceOf(&p.blocks[i])
			e := example{block: &p.blocks[i], prior: prior}
			for _, word := range words {
				if id, ok := ids[word]; ok {
					e.words = append(e.words, id)
				}
			}
			all = append(all, e)
		}
	}
	weights, bias, random := make([]float64, len(ids)), 0.0, rand.New(rand.NewPCG(1, 1))
	for epoch := range epochs {
		random.Shuffle(len(all), func(i, j int) { all[i], all[j] = all[j], all[i] })
		for _, e := range all {
			sum := bias + e.prior
			for _, id := range e.words {
				sum += weights[id]
			}
			step := rate / float64(1+epoch) * math.Sqrt(float64(e.weight))
			miss := float64(e.content) - 1/(1+math.Exp(-sum))
			bias += step * miss / 4
			for _, id := range e.words {
				weights[id] += step * (miss - decay*weights[id])
			}
		}
	}
	learnt := map[string]int8{}
	for word, id := range ids {
		if weight := math.Round(weights[id] * content.WeightScale); math.Abs(weight) >= 2 {
			learnt[word] = int8(min(max(weight, math.MinInt8), math.MaxInt8))
		}
	}
	return learnt
}

// commonWords numbers the words that enough hosts use.
func commonWords(pages []*page, minHosts int, evidenceOf evidence) map[string]int {
	type use struct {
		hosts int
		last  uint32 // a shard's pages are sorted by host
	}
	uses, ids := map[string]*use{}, map[string]int{}
	for _, p := range pages {
		for i := range p.blocks {
			words, _ := evidenceOf(&p.blocks[i])
			for _, word := range words {
				u := uses[word]
				if u == nil {
					u = new(use)
					uses[word] = u
				}
				if u.last != p.host {
					if u.hosts, u.last = u.hosts+1, p.host; u.hosts == minHosts {
						ids[word] = len(ids)
					}
				}
			}
		}
	}
	return ids
}
