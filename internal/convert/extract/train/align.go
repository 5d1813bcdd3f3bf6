package main

import (
	"cmp"
	"slices"
	"strings"
	"unicode"
)

// tokens cuts text into lower-case words, as the regular expression \w+ does.
func tokens(text string) []string {
	return strings.FieldsFunc(strings.ToLower(text), func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsNumber(r) && r != '_'
	})
}

// run is a stretch of words that the page and the label share.
type run struct{ page, label, length int }

// aligner pairs each word of a label with at most one word of the page.
type aligner struct {
	page, label []string
	taken, used []bool // for the words of each
}

// align counts the words of each block that the label has. Longer shared runs
// are paired first, so a heading is found in the text and not in a menu.
func align(blocks [][]string, label []string) []int {
	page := slices.Concat(blocks...)
	a := aligner{page, label, make([]bool, len(page)), make([]bool, len(label))}
	for _, r := range a.sharedRuns() {
		a.take(r)
	}
	starts := make([]int, len(blocks)+1)
	for i, words := range blocks {
		starts[i+1] = starts[i] + len(words)
	}
	a.takeShortBlocks(starts)
	matched := make([]int, len(blocks))
	for i := range blocks {
		matched[i] = count(a.taken[starts[i]:starts[i+1]])
	}
	return matched
}

const shortestRun = 3

func (a *aligner) sharedRuns() (runs []run) {
	places := map[[shortestRun]string][]int{}
	for j := 0; j+shortestRun <= len(a.label); j++ {
		key := [shortestRun]string(a.label[j:])
		places[key] = append(places[key], j)
	}
	for i := 0; i+shortestRun <= len(a.page); i++ {
		for _, j := range places[[shortestRun]string(a.page[i:])] {
			if i > 0 && j > 0 && a.page[i-1] == a.label[j-1] {
				continue
			}
			length := shortestRun
			for i+length < len(a.page) && j+length < len(a.label) && a.page[i+length] == a.label[j+length] {
				length++
			}
			runs = append(runs, run{i, j, length})
		}
	}
	slices.SortStableFunc(runs, func(x, y run) int { return cmp.Compare(y.length, x.length) })
	return runs
}

// take pairs the words of a run that are still free, if they are enough.
func (a *aligner) take(r run) {
	var free []int
	for k := range r.length {
		if !a.taken[r.page+k] && !a.used[r.label+k] {
			free = append(free, k)
		}
	}
	if len(free) >= min(shortestRun, r.length) {
		for _, k := range free {
			a.taken[r.page+k] = true
			a.used[r.label+k] = true
		}
	}
}

// takeShortBlocks pairs the blocks too short for a run, if they are near text that is paired.
func (a *aligner) takeShortBlocks(starts []int) {
	const near = 40 // words
	places := map[string][]int{}
	for j, word := range a.label {
		if !a.used[j] {
			places[word] = append(places[word], j)
		}
	}
	for b := range len(starts) - 1 {
		from, to := starts[b], starts[b+1]
		if from == to || to-from >= shortestRun || count(a.taken[max(from-near, 0):min(to+near, len(a.taken))]) == 0 {
			continue
		}
		for _, j := range places[a.page[from]] {
			if slices.Equal(a.page[from:to], a.label[j:min(j+to-from, len(a.label))]) {
				a.take(run{from, j, to - from})
			}
		}
	}
}

func count(flags []bool) (n int) {
	for _, set := range flags {
		if set {
			n++
		}
	}
	return n
}
