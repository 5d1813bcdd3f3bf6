package robots

import (
	"slices"
	"unsafe"
)

// fewLiterals after wildcards are quicker to try one by one than to index.
const fewLiterals = 256

// Patterns is a list of patterns, indexed so that a match costs about the length of
// the target. The zero Patterns is empty. It is safe for concurrent use.
type Patterns struct {
	list []Pattern
	// A match looks up each prefix length in use. The values are ascending indexes of list.
	byPrefix      map[string][]int32
	prefixLengths []int
	// wildcards, if not nil, has the patterns with "*" or "$" instead of byPrefix.
	wildcards *wildcardIndex
}

// NewPatterns compiles a list of patterns.
func NewPatterns(texts []string) Patterns {
	list := make([]Pattern, len(texts))
	for i, text := range texts {
		list[i] = NewPattern(text)
	}
	return indexPatterns(list, fewLiterals)
}

// indexPatterns builds a wildcardIndex if the list has more than few literals for it.
func indexPatterns(list []Pattern, few int) Patterns {
	p := Patterns{list: list, byPrefix: map[string][]int32{}}
	literals := 0
	for _, pattern := range list {
		if !pattern.isPlain() {
			literals += max(len(pattern.parts), 1)
		}
	}
	if literals > few {
		p.wildcards = newWildcardIndex(list)
	}
	for i, pattern := range list {
		if p.wildcards == nil || pattern.isPlain() {
			p.byPrefix[pattern.prefix] = append(p.byPrefix[pattern.prefix], int32(i))
			p.prefixLengths = append(p.prefixLengths, len(pattern.prefix))
		}
	}
	slices.Sort(p.prefixLengths)
	p.prefixLengths = slices.Clone(slices.Compact(p.prefixLengths))
	return p
}

// Len is the number of patterns.
func (p Patterns) Len() int { return len(p.list) }

// First returns the index of the first pattern that a path with its query fits.
func (p Patterns) First(target string) (index int, ok bool) {
	if len(p.list) == 0 {
		return 0, false
	}
	target = canonical(target)
	first := int32(len(p.list))
	for _, length := range p.prefixLengths {
		if length > len(target) {
			break
		}
		for _, i := range p.byPrefix[target[:length]] {
			if i >= first {
				break
			}
			if p.list[i].matchAfterPrefix(target[length:]) {
				first = i
			}
		}
	}
	if p.wildcards != nil {
		first = p.wildcards.first(target, first)
	}
	if int(first) == len(p.list) {
		return 0, false
	}
	return int(first), true
}

// size is about how many bytes of heap the list keeps.
func (p Patterns) size() int {
	// A key, a slice and the least that it points to, in a map that is partly empty.
	const mapEntry = 80
	size := cap(p.list)*int(unsafe.Sizeof(Pattern{})) + len(p.byPrefix)*mapEntry + len(p.list)*4
	for _, pattern := range p.list {
		size += pattern.length() + cap(pattern.parts)*int(unsafe.Sizeof(""))
	}
	if p.wildcards != nil {
		size += p.wildcards.size()
	}
	return size
}
