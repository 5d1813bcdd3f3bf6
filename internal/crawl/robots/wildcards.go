package robots

import (
	"cmp"
	"maps"
	"slices"
	"strings"
)

// Canonical text has no control bytes, so these can stand for its two ends. A pattern
// is then only literals that occur in order.
const startMark, endMark = "\x00", "\x01"

// wildcardIndex finds all the literals of a target in one pass, and then tries only
// the patterns whose rarest literal is among them.
type wildcardIndex struct {
	literals *dictionary
	// sequences has each pattern's literals, by its index in the list. It is nil for a
	// plain pattern and for a repeat.
	sequences [][]int32
	// byRarest has, for each literal, the ascending indexes of patterns.
	byRarest [][]int32
}

// markedLiterals lists what must occur in order in a target with its marks.
func (p Pattern) markedLiterals() []string {
	literals := append([]string{startMark + p.prefix}, p.parts...)
	last := len(literals) - 1
	if p.anchored {
		literals[last] += endMark
	}
	if literals[last] == "" {
		return literals[:last]
	}
	return literals
}

func newWildcardIndex(list []Pattern) *wildcardIndex {
	marked := make([][]string, len(list))
	seen := map[string]bool{}
	uses := map[string]int{}
	for i, pattern := range list {
		if pattern.isPlain() {
			continue
		}
		literals := pattern.markedLiterals()
		spelling := strings.Join(literals, "*")
		if seen[spelling] {
			continue
		}
		seen[spelling] = true
		marked[i] = literals
		for _, literal := range literals {
			uses[literal]++
		}
	}
	sorted := slices.AppendSeq(make([]string, 0, len(uses)), maps.Keys(uses))
	slices.Sort(sorted)
	x := &wildcardIndex{literals: newDictionary(sorted), sequences: make([][]int32, len(list)), byRarest: make([][]int32, len(sorted))}
	for i, literals := range marked {
		if literals == nil {
			continue
		}
		x.sequences[i] = make([]int32, len(literals))
		for n, literal := range literals {
			id, _ := slices.BinarySearch(sorted, literal)
			x.sequences[i][n] = int32(id)
		}
		rarest := slices.MinFunc(x.sequences[i], func(a, b int32) int {
			return cmp.Or(cmp.Compare(uses[sorted[a]], uses[sorted[b]]), cmp.Compare(len(sorted[b]), len(sorted[a])))
		})
		x.byRarest[rarest] = append(x.byRarest[rarest], int32(i))
	}
	return x
}

// first returns the least index of a pattern that fits a canonical target, or else limit.
func (x *wildcardIndex) first(target string, limit int32) int32 {
	text := startMark + target + endMark
	found := x.literals.find(text)
	for literal := range found {
		for _, i := range x.byRarest[literal] {
			if i >= limit {
				break
			}
			if x.occurInOrder(x.sequences[i], text, found) {
				limit = i
			}
		}
	}
	return limit
}

func (x *wildcardIndex) occurInOrder(sequence []int32, text string, found map[int32]starts) bool {
	// From the end, first: most patterns that cannot fit show it here, with no search of the text.
	end := len(text)
	for _, id := range slices.Backward(sequence) {
		at, ok := found[id]
		end = min(end-len(x.literals.words[id]), int(at.last))
		if !ok || end < int(at.first) {
			return false
		}
	}
	from := 0
	for _, id := range sequence {
		at := found[id]
		literal := x.literals.words[id]
		if from > int(at.last) {
			return false
		}
		from = max(from, int(at.first))
		from += strings.Index(text[from:], literal) + len(literal)
	}
	return true
}

func (x *wildcardIndex) size() int {
	const sliceHeader = 24
	size := x.literals.size()
	for _, lists := range [][][]int32{x.sequences, x.byRarest} {
		for _, list := range lists {
			size += sliceHeader + 4*cap(list)
		}
	}
	return size
}
