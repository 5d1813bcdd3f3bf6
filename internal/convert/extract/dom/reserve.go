package dom

import (
	"slices"
	"strings"
)

// MaxItems is the most elements, runs of text and recorded attributes that a tree holds.
// 16 MiB of <td>1</td> has fewer.
const MaxItems = 3_500_000

const (
	// checkEvery is how many items are added between two looks at the limits.
	checkEvery = 4096
	// largePage is the size from which copying arrays as they grow costs more than counting first.
	largePage = 1 << 20
)

// Census is an estimate of what a page's tree holds, made without parsing it.
type Census struct {
	Nodes, Attributes int
}

// CensusOf takes a rougher and quicker count of a small page, which gives more for any usual one.
func CensusOf(page []byte) Census {
	s := stringOf(page)
	if len(s) >= largePage {
		return census(s)
	}
	return Census{Nodes: 2 + strings.Count(s, "<")*3/2, Attributes: strings.Count(s, "=")}
}

// census counts start tags, runs of text and equals signs. Only a page of
// repairs, or of attributes without values, holds more than it says.
func census(s string) Census {
	nodes := 2
	for i := indexFrom(s, 0, '<'); i+1 < len(s) && nodes < MaxItems; i = indexFrom(s, i+1, '<') {
		if s[i+1] != '/' {
			nodes++
		}
		if i > 0 && s[i-1] != '>' {
			nodes++
		}
	}
	return Census{Nodes: nodes, Attributes: min(strings.Count(s, "="), MaxItems-min(nodes, MaxItems))}
}

// reserve makes room for a page much larger than the last, which append would copy many times over.
func (t *Tree) reserve() {
	const bytesPerNode = 16 // few pages are denser
	t.Nodes = t.Nodes[:0]
	t.attrs = t.attrs[:0]
	t.decoded = t.decoded[:0]
	t.nextCheck = checkEvery
	t.maxItems = 0
	if len(t.src) >= largePage {
		c := census(t.src)
		t.Nodes = slices.Grow(t.Nodes, c.Nodes+2*checkEvery)
		t.attrs = slices.Grow(t.attrs, min(c.Attributes, 2*c.Nodes))
	} else if most := len(t.src) / bytesPerNode; cap(t.Nodes) < most/4 {
		tags := min(strings.Count(t.src, "<"), most)
		t.Nodes = slices.Grow(t.Nodes, tags+tags/4)
		t.attrs = slices.Grow(t.attrs, tags/2)
	}
}

// isFull reports whether the rest of the page is to be left unread.
func (t *Tree) isFull() bool { return t.Items() >= t.nextCheck && t.checkLimits() }

func (t *Tree) checkLimits() bool {
	const itemSteps = 8
	t.Work.Spend(itemSteps * checkEvery)
	items := t.Items()
	if items >= 8*checkEvery && t.maxItems == 0 {
		// Repairs can make nine nodes of one end tag. This keeps the tree near what its census promised.
		c := census(t.src)
		t.maxItems = min(2*(c.Nodes+c.Attributes)+16*checkEvery, MaxItems)
	}
	if t.maxItems > 0 && items >= t.maxItems {
		t.Truncated = true
		return true
	}
	if len(t.src) >= largePage && t.maxItems > 0 && len(t.Nodes)+checkEvery > cap(t.Nodes) {
		t.Nodes = append(make([]Node, 0, t.maxItems+2*checkEvery), t.Nodes...)
	}
	t.nextCheck = items + checkEvery
	return false
}

// Items is the number of nodes and recorded attributes.
func (t *Tree) Items() int { return len(t.Nodes) + len(t.attrs) }
