package content

import (
	"slices"
	"strings"

	"github.com/drover/drover/internal/convert/extract/dom"
	"github.com/drover/drover/internal/convert/extract/view"
)

// extent is how much of some kinds of thing there is before a node, or inside one.
type extent struct {
	text, linked int32
	code, cells  int32
	mains, h1s   int32
}

// share is what one node adds to an extent: a kind in the low bits, and the length of a text above them.
type share uint32

const (
	textShare share = iota
	linkedShare
	codeShare
	cellShare
	mainShare
	h1Share

	kindBits = 3
)

func (e *extent) add(s share) {
	e.text += int32(s >> kindBits)
	switch s & (1<<kindBits - 1) {
	case textShare:
	case linkedShare:
		e.linked += int32(s >> kindBits)
	case codeShare:
		e.code++
	case cellShare:
		e.cells++
	case mainShare:
		e.mains++
	case h1Share:
		e.h1s++
	}
}

// stride is how many nodes lie between two sums. A sum for each would take more memory than the tree.
const stride = 16

// extents gives the extent before any node. It is empty until it is needed.
type extents struct {
	shares []share
	sums   []extent
}

func (x *extents) before(n dom.ID) extent {
	sum := x.sums[n/stride]
	for _, s := range x.shares[n-n%stride : n] {
		sum.add(s)
	}
	return sum
}

func (x *extents) measure(p *view.Page) {
	x.shares = slices.Grow(x.shares, len(p.Nodes))
	x.sums = slices.Grow(x.sums, len(p.Nodes)/stride+2)
	var sum extent
	var skipEnd, linkEnd dom.ID
	for n := range p.End(0) {
		if n%stride == 0 {
			x.sums = append(x.sums, sum)
		}
		var s share
		switch fact := &p.Facts[n]; {
		case n < skipEnd || p.Nodes[n].Blank:
		case fact.Skip:
			skipEnd = p.End(n)
		case fact.Tag == dom.Text:
			s = share(len(strings.TrimSpace(p.Text(n)))) << kindBits
			if n < linkEnd {
				s |= linkedShare
			}
		case fact.Tag == dom.A:
			linkEnd = p.End(n)
		case fact.Role == view.CodeBlock:
			s = codeShare
		case fact.Tag == dom.Td:
			s = cellShare
		case fact.Tag == dom.H1:
			s = h1Share
		case fact.Topics&view.MainLandmark != 0:
			s = mainShare
		}
		x.shares = append(x.shares, s)
		sum.add(s)
	}
	x.sums = append(x.sums, sum)
}
