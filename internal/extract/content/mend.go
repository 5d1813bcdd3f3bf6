package content

import (
	"github.com/drover/drover/internal/extract/dom"
	"github.com/drover/drover/internal/extract/view"
)

// asides are the topics of what interrupts a text without being part of it.
const asides = chrome | view.Related | view.Promo | view.Signup | view.Comments | view.Byline | view.Dateline |
	view.Caption | view.Media | view.Figure | view.Tags | view.Contents | view.Action | view.Form | view.Filter |
	view.AsideLandmark | view.Profile

// decide settles which blocks are kept. It reports false if that is too little to be the page's content.
func (l *Layout) decide(chances []float32, clues Clues) bool {
	l.keep = zeroed(l.keep, len(l.Blocks))
	var kept int32
	for i, chance := range chances {
		if l.keep[i] = chance >= keepChance; l.keep[i] {
			kept += l.Blocks[i].length
		}
	}
	if kept < minLength/3 { // look again, less strictly
		for i, chance := range chances {
			if !l.keep[i] && chance >= keepChance/3 {
				l.keep[i], kept = true, kept+l.Blocks[i].length
			}
		}
	}
	if kept < minLength/6 {
		return false
	}
	_, heart := l.weigh(chances)
	l.keepStructuresWhole()
	l.fillHoles(heart)
	l.keepHeadings(chances)
	if title := l.findTitle(clues.Title); title >= 0 {
		l.keep[title] = true
	}
	return true
}

// keepStructuresWhole keeps all or none of each table of data, and of each plain list.
func (l *Layout) keepStructuresWhole() {
	for i, next := 1, int32(0); i < len(l.boxes); i++ {
		b := &l.boxes[i]
		if b.firstBlock < next || b.blocks < 2 || !l.isWhole(b) {
			continue
		}
		next = b.firstBlock + b.blocks
		var kept int32
		for j := b.firstBlock; j < next; j++ {
			if l.keep[j] {
				kept += l.Blocks[j].length
			}
		}
		for j := b.firstBlock; j < next; j++ {
			l.keep[j] = 3*kept > b.length
		}
	}
}

func (l *Layout) isWhole(b *box) bool {
	switch b.tag {
	case dom.Table:
		return l.page.IsDataTable(b.node)
	case dom.Ul, dom.Ol, dom.Dl:
		var items int32
		for c := range l.page.Children(b.node) {
			if l.page.Tag(c) != dom.Text {
				items++
			}
		}
		return b.blocks <= items
	}
	return l.page.Facts[b.node].Role == view.Admonition
}

// fillHoles keeps the code and tables in the heart of the page, and in technical
// writing all else there that nothing marks as an aside.
func (l *Layout) fillHoles(heart int32) {
	h := &l.boxes[heart]
	from, to := int(h.firstBlock), int(h.firstBlock+h.blocks)
	technical := false
	for i := from; i < to; i++ {
		b := &l.Blocks[i]
		box := &l.boxes[b.box]
		if l.page.Facts[box.node].Role == view.CodeBlock && (l.keep[i] || box.all&^h.all&(chrome|view.Comments) == 0) {
			l.keep[i], technical = true, true
		}
	}
	for from < to && !l.keep[from] {
		from++
	}
	for from < to && !l.keep[to-1] {
		to--
	}
	for i := from; i < to; i++ {
		b := &l.Blocks[i]
		box := &l.boxes[b.box]
		if l.keep[i] || (box.all&^h.all|b.topics)&asides != 0 {
			continue
		}
		plain := l.page.Facts[box.node].Class == 0 && box.tag != dom.Div && 2*b.linked < b.length
		inner := box.all &^ h.all
		l.keep[i] = technical && (inner&view.Post == 0 && box.tag != dom.Div) ||
			l.inherited[b.box].table && box.tag != dom.Div && l.keep[i-1] ||
			plain && b.weight > -WeightScale && (l.around(b) == heart || l.boxes[l.around(b)].wider == heart && inner == 0)
	}
}

// keepHeadings keeps a heading with the text that it heads, and drops one that heads nothing.
func (l *Layout) keepHeadings(chances []float32) {
	for i := len(l.Blocks) - 2; i >= 0; i-- {
		b := &l.Blocks[i]
		box := &l.boxes[b.box]
		if (box.tag.IsHeading() || box.tag == dom.Dt || l.page.Facts[box.node].Role == view.Label) &&
			l.keep[i+1] && chances[i] > keepChance/3 {
			l.keep[i] = true
		}
	}
}

// apply skips the nodes that hold no kept text. Of those that hold no text at
// all, such as images and empty cells, it spares the ones that stand beside kept text.
func (l *Layout) apply() {
	p := l.page
	next, nextKept := 0, 0 // the first block, and the first kept one, that does not end before n
	for n := dom.ID(1); n < p.End(0); n++ {
		for next < len(l.Blocks) && l.Blocks[next].Last < n {
			next++
		}
		for nextKept < len(l.Blocks) && (nextKept < next || !l.keep[nextKept]) {
			nextKept++
		}
		fact, end := &p.Facts[n], p.End(n)
		holds := func(block int) bool { return block < len(l.Blocks) && l.Blocks[block].First < end }
		switch {
		case fact.Skip:
		case holds(nextKept):
			continue
		case holds(next):
			fact.Skip = !l.spareIllustration(n, next, nextKept)
		case fact.Tag != dom.Text:
			fact.Skip = !l.illustrates(n, next-1, next)
		}
		n = end - 1
	}
}

// illustrates reports whether a node with no text belongs with the blocks before and after it.
func (l *Layout) illustrates(n dom.ID, before, after int) bool {
	p := l.page
	if tag := p.Facts[n].Tag; tag == dom.Td || tag == dom.Th || tag == dom.Br {
		return true
	}
	if p.Facts[n].Topics&(chrome|view.Byline|view.Profile|view.Promo|view.Action) != 0 {
		return false
	}
	kept := func(block int) bool { return 0 <= block && block < len(l.keep) && l.keep[block] }
	beside := func(block int) bool { return kept(block) && p.Contains(l.boxes[l.around(&l.Blocks[block])].node, n) }
	return kept(before) && kept(after) || beside(before) || beside(after)
}

// spareIllustration keeps the image of a figure whose caption is dropped, if the figure is in the midst of kept text.
func (l *Layout) spareIllustration(n dom.ID, first, nextKept int) bool {
	p := l.page
	if p.Facts[n].Topics&(view.Figure|view.Caption) == 0 || nextKept-first > 2 || !l.illustrates(n, first-1, nextKept) {
		return false
	}
	for c := n + 1; c < p.End(n); c++ {
		p.Facts[c].Skip = p.Facts[c].Skip || p.Tag(c) == dom.Text || p.Facts[c].Role == view.Formula
	}
	return true
}
