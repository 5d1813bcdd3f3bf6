package content

import (
	"slices"
	"strings"

	"github.com/drover/drover/internal/extract/dom"
	"github.com/drover/drover/internal/extract/view"
)

// asides are the topics of what interrupts a text without being part of it.
const asides = chrome | view.Related | view.Promo | view.Signup | view.Comments | view.Byline | view.Dateline |
	view.Caption | view.Media | view.Figure | view.Tags | view.Contents | view.Action | view.Form | view.Filter |
	view.AsideLandmark | view.Profile

const (
	// clearPage is the least chance of a page on which the model expects an F1 of 0.84.
	clearPage = 0.42
	// storyChance is what a block of such a page needs if the page is a story, whose readers want the text alone.
	storyChance = 0.65
)

// decide settles which blocks are kept. It reports false if that is too little to be the page's content.
func (l *Layout) decide(chances []float32) bool {
	total, heart := l.weigh(chances)
	least, technical := l.leastChance(chances, total), l.hasCode(heart)
	story := l.clues.Article && !l.clues.Thread && !l.clues.Product && !technical && least > clearPage
	if story {
		least = storyChance
	}
	l.keep = zeroed(l.keep, len(l.Blocks))
	var kept int32
	for i, chance := range chances {
		if l.keep[i] = chance >= least; l.keep[i] {
			kept += l.Blocks[i].length
		}
	}
	if kept < minLength/6 {
		return false
	}
	l.keepStructuresWhole()
	l.fillHoles(heart, technical)
	if story {
		l.dropInterruptions(heart)
	}
	l.keepHeadings(chances, least)
	l.dropRepeats()
	if l.title >= 0 {
		l.keep[l.title] = true
	}
	return true
}

// pointers open the paragraphs that send the reader to another story.
var pointers = [...]string{"read", "related", "also", "see ", "more", "watch", "don't miss", "recommended", "previous", "next", "sign up", "subscribe", "follow", "click"}

// dropInterruptions drops the captions of a story, and its pointers to other stories.
func (l *Layout) dropInterruptions(heart int32) {
	h := &l.boxes[heart]
	var captions int32
	isCaption := func(b *Block) bool {
		topics := l.boxes[b.box].all &^ h.all
		if 2*b.inTopic > b.length {
			topics |= b.topics
		}
		return topics&view.Caption != 0 && topics&view.Quote == 0
	}
	for i := range l.Blocks {
		if b := &l.Blocks[i]; l.keep[i] && isCaption(b) {
			captions += b.length
		}
	}
	gallery := 3*captions > h.length // the captions are the story
	for i := range l.Blocks {
		b := &l.Blocks[i]
		if l.keep[i] && (!gallery && isCaption(b) || 2*b.linked > b.length && !l.inherited[b.box].table && l.isPointer(b)) {
			l.keep[i] = false
		}
	}
}

func (l *Layout) isPointer(b *Block) bool {
	text := strings.ToLower(strings.TrimLeft(l.Text(b), " \t\r\n[(>»*"))
	return slices.ContainsFunc(pointers[:], func(start string) bool { return strings.HasPrefix(text, start) })
}

// leastChance returns the chance that a block needs to be kept. Expected F1 is
// greatest when that is half of the F1, so it is lower on a page that is hard to judge.
func (l *Layout) leastChance(chances []float32, total float32) float32 {
	least := float32(0.3)
	for range 3 {
		var mass, length float32
		for i, chance := range chances {
			if chance >= least {
				mass, length = mass+chance*float32(l.Blocks[i].length), length+float32(l.Blocks[i].length)
			}
		}
		least = max(mass/(length+total), 0.05)
	}
	return least
}

// dropRepeats drops a paragraph that is kept already, as when a page has a layout for each size of screen.
func (l *Layout) dropRepeats() {
	const shortest = 60 // letters
	clear(l.counts)
	for i := range l.Blocks {
		b := &l.Blocks[i]
		box, in := &l.boxes[b.box], &l.inherited[b.box]
		if !l.keep[i] || b.repeats == 0 || b.length < shortest || b.inCode > 0 || in.table || box.all&(view.Quote|view.Post) != 0 {
			continue
		}
		// The same words in the same markup are said twice on purpose.
		if first, seen := l.counts[b.hash]; !seen {
			l.counts[b.hash] = b.group
		} else if first != b.group {
			l.keep[i] = false
		}
	}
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
	return l.page.Facts[b.node].Role == view.Admonition || l.page.Facts[l.page.FirstChild(b.node)].Role == view.ColumnHeader
}

// hasCode reports whether a box holds a code block that is its own, and not a comment's or a widget's.
func (l *Layout) hasCode(at int32) bool {
	outer := &l.boxes[at]
	return slices.ContainsFunc(l.Blocks[outer.firstBlock:][:outer.blocks], func(b Block) bool { return l.isOwnCode(&b, outer) })
}

func (l *Layout) isOwnCode(b *Block, outer *box) bool {
	box := &l.boxes[b.box]
	return l.page.Facts[box.node].Role == view.CodeBlock && box.all&^outer.all&(chrome|view.Comments) == 0
}

// fillHoles keeps what the heart of a page must not lack: its code, the plain markup between
// its kept blocks, and in technical writing all else there that nothing marks as an aside.
func (l *Layout) fillHoles(heart int32, technical bool) {
	h := &l.boxes[heart]
	from, to := int(h.firstBlock), int(h.firstBlock+h.blocks)
	for i := from; technical && i < to; i++ {
		b := &l.Blocks[i]
		inTable := l.inherited[b.box].table && !l.inherited[heart].table && l.boxes[b.box].all&^h.all&chrome == 0
		l.keep[i] = l.keep[i] || inTable || l.isOwnCode(b, h)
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
		inner := box.all &^ h.all
		switch {
		case l.keep[i] || (inner|b.topics)&asides != 0:
		case technical:
			l.keep[i] = inner&view.Post == 0 && (box.tag != dom.Div || l.around(b) == heart)
		default:
			plain := l.page.Facts[box.node].Class == 0 && 2*b.linked < b.length && b.weight > -WeightScale/2
			l.keep[i] = plain && inner == 0 && (l.around(b) == heart || l.boxes[l.around(b)].wider == heart)
		}
	}
}

// keepHeadings keeps a heading with the text that it heads, and drops one that heads nothing.
func (l *Layout) keepHeadings(chances []float32, least float32) {
	for i := len(l.Blocks) - 2; i >= 0; i-- {
		b := &l.Blocks[i]
		box := &l.boxes[b.box]
		if (box.tag.IsHeading() || box.tag == dom.Dt || l.page.Facts[box.node].Role == view.Label) &&
			l.keep[i+1] && chances[i] > least/3 {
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
