package css

import (
	"iter"
	"math/bits"
	"slices"
)

// Set holds a bit for each node.
type Set []uint64

func newSet(size int) Set { return make(Set, (size+63)/64) }

// Has reports whether node i is in the set.
func (s Set) Has(i int) bool { return s[i>>6]>>(i&63)&1 != 0 }

func (s Set) put(i int, in bool) {
	if in {
		s[i>>6] |= 1 << (i & 63)
	} else {
		s[i>>6] &^= 1 << (i & 63)
	}
}

func (s Set) isEmpty() bool {
	return !slices.ContainsFunc(s, func(word uint64) bool { return word != 0 })
}

func (s Set) unite(o Set) {
	for i := range s {
		s[i] |= o[i]
	}
}

func (s Set) intersect(o Set) {
	for i := range s {
		s[i] &= o[i]
	}
}

func (s Set) subtract(o Set) {
	for i := range s {
		s[i] &^= o[i]
	}
}

// members yields the nodes in order. The one just yielded may be removed.
func (s Set) members() iter.Seq[int] {
	return func(yield func(int) bool) {
		for i, word := range s {
			for ; word != 0; word &= word - 1 {
				if !yield(i<<6 + bits.TrailingZeros64(word)) {
					return
				}
			}
		}
	}
}
