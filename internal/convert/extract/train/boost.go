package main

import (
	"math"
	"math/rand/v2"

	"github.com/drover/drover/internal/convert/extract/content"
)

const (
	firstTrees   = 120
	secondTrees  = 100
	learningRate = 0.13
	smoothing    = 150    // added to each leaf's weight, against leaves that fit one page
	sampledRows  = 12_000 // for each tree
	featureShare = 0.5    // of the features that each tree may ask about
	bins         = content.MaxFeature + 1
)

// slope is the first and second derivative of the loss.
type slope struct{ gradient, curvature float32 }

func (s *slope) add(o slope) {
	s.gradient += o.gradient
	s.curvature += o.curvature
}

func (s slope) gain() float32 { return s.gradient * s.gradient / (s.curvature + smoothing) }

// boost fits a forest by gradient boosting on the logistic loss.
func boost(e examples, trees int) content.Forest {
	matrix := e.matrix()
	sums := make([]int32, matrix.Stride)
	leaves := make([]int32, matrix.Stride)
	slopes := make([]slope, len(e.blocks))
	random := rand.New(rand.NewPCG(1, 2))
	forest := make(content.Forest, trees)
	for t := range forest {
		for i, b := range e.blocks {
			p := content.Probability(sums[i])
			slopes[i] = slope{b.weight * (b.content - p), b.weight * p * (1 - p)}
		}
		tree := &forest[t]
		chooseQuestions(tree, matrix, e.width, slopes, random)

		for leaf := range tree.Leaves { // so that Add gives each row's leaf
			tree.Leaves[leaf] = int16(leaf)
		}
		clear(leaves)
		tree.Add(matrix, leaves)
		var totals [len(tree.Leaves)]slope
		for i, s := range slopes {
			totals[leaves[i]].add(s)
		}
		for leaf, s := range totals {
			tree.Leaves[leaf] = int16(math.Round(float64(content.LeafScale * learningRate * s.gradient / (s.curvature + smoothing))))
		}
		tree.Add(matrix, sums)
	}
	return forest
}

// chooseQuestions picks a tree's questions one at a time, on a sample of the rows and features.
func chooseQuestions(tree *content.Tree, matrix *content.Matrix, width int, all []slope, random *rand.Rand) {
	rows, slopes := sample(all, random)
	features := random.Perm(width)[:int(featureShare*float64(width))]
	columns := make([][]uint8, len(features))
	for f, feature := range features {
		columns[f] = make([]uint8, len(rows))
		column := matrix.Column(feature)
		for i, row := range rows {
			columns[f][i] = column[row]
		}
	}
	leaves := make([]uint8, len(rows))
	for level := range content.Depth {
		best := 0
		bestThreshold := uint8(1)
		bestGain := float32(-1)
		for f, column := range columns {
			if threshold, gain := bestSplit(column, leaves, slopes, 1<<level); gain > bestGain {
				best = f
				bestThreshold = threshold
				bestGain = gain
			}
		}
		tree.Features[level] = uint8(features[best])
		tree.Thresholds[level] = bestThreshold
		for i, value := range columns[best] {
			if value >= bestThreshold {
				leaves[i] |= 1 << level
			}
		}
	}
}

// sample draws rows in proportion to their slopes, and scales those up to stand for the rest.
func sample(all []slope, random *rand.Rand) (rows []int, slopes []slope) {
	size := func(s slope) float32 { return max(s.gradient, -s.gradient) + s.curvature/2 }
	var total float32
	for _, s := range all {
		total += size(s)
	}
	for i, s := range all {
		if chance := min(size(s)*sampledRows/total, 1); random.Float32() < chance {
			rows = append(rows, i)
			slopes = append(slopes, slope{s.gradient / chance, s.curvature / chance})
		}
	}
	return rows, slopes
}

// bestSplit returns the threshold that best divides all leaves at once.
func bestSplit(column, leaves []uint8, slopes []slope, leafCount int) (threshold uint8, gain float32) {
	var histograms [1 << (content.Depth - 1)][bins]slope
	for i, value := range column {
		histograms[leaves[i]][value].add(slopes[i])
	}
	var gains [bins]float32
	for leaf := range leafCount {
		var below, total slope
		for _, s := range &histograms[leaf] {
			total.add(s)
		}
		current := total.gain()
		for bin, s := range &histograms[leaf] {
			gains[bin] += current
			if s.curvature > 0 {
				below.add(s)
				current = below.gain() + slope{total.gradient - below.gradient, total.curvature - below.curvature}.gain()
			}
		}
	}
	for bin := 1; bin < bins; bin++ {
		if gains[bin] > gain {
			threshold = uint8(bin)
			gain = gains[bin]
		}
	}
	return max(threshold, 1), gain
}
