package dom

import (
	"slices"
	"strings"
)

// opened is an element on the builder's stack. It names the places below it
// that the parsing rules search for, so that no tag costs a walk down the stack.
type opened struct {
	node    ID
	tag     Tag
	foreign bool  // an SVG or MathML element
	same    int16 // the next element with this tag
	scope   int16 // the nearest scope limit
	special int16 // the nearest special element
	item    int16 // the nearest element that a new list item does not close
	html    int16 // the nearest element that is not foreign
}

// builder applies HTML's tree construction rules to a stream of tags.
type builder struct {
	tree  *Tree
	src   string
	stack []opened
	last  [tagCount]int16 // the innermost open element with each tag, or 0

	nextAmpersand int
	overflow      int  // start tags past MaxDepth whose end tags are still to come
	afterBlock    bool // white space here cannot be seen
	xhtml         bool
	inForm        bool
	hasBody       bool
	disordered    bool // nodes are no longer in document order
	suspended     bool // the page has React Suspense boundaries
}

// build parses the page's bytes from lo to hi as the content of root.
func (b *builder) build(t *Tree, root ID, lo, hi int) {
	*b = builder{tree: t, src: t.src[:hi], stack: append(b.stack[:0], opened{node: root, tag: Root})}
	b.xhtml = strings.HasPrefix(t.src, "<?xml")
	b.hasBody = root != 0
	b.nextAmpersand = -1
	b.scan(lo)
	b.popTo(1)
	t.Nodes[root].End = ID(len(t.Nodes))
}

func (b *builder) top() *opened { return &b.stack[len(b.stack)-1] }

func (b *builder) push(n ID, tag Tag, foreign bool) {
	at := int16(len(b.stack))
	b.stack = append(b.stack, *b.top())
	e := b.top()
	e.node = n
	e.tag = tag
	e.foreign = foreign
	if foreign {
		if tag.is(holdsHTML) {
			e.scope = at
			e.special = at
			e.item = at
		}
		return
	}
	e.html = at
	e.same = b.last[tag]
	b.last[tag] = at
	if tag.is(special) {
		e.special = at
		if tag != Div && tag != P && tag != Address {
			e.item = at
		}
		if tag.is(scopeLimit) {
			e.scope = at
		}
	}
}

// popTo closes the element at this place in the stack, and all inside it.
func (b *builder) popTo(at int16) {
	nodes := b.tree.Nodes
	for i := len(b.stack) - 1; i >= int(at); i-- {
		e := &b.stack[i]
		nodes[e.node].End = ID(len(nodes))
		if !e.foreign {
			b.last[e.tag] = e.same
		}
		b.stack = b.stack[:i]
		b.overflow = 0
	}
}

func (b *builder) pop() { b.popTo(int16(len(b.stack) - 1)) }

// closeFrom closes the innermost element with this tag, unless it lies below limit.
func (b *builder) closeFrom(tag Tag, limit int16) bool {
	at := b.last[tag]
	if at == 0 || at < limit {
		return false
	}
	b.popTo(at)
	return true
}

func (b *builder) closeParagraph() bool { return b.closeFrom(P, max(b.top().scope, b.last[Button])) }

// add appends a node to the open element. What a table cannot hold goes in front of the table.
// The caller fills in the node's other fields: copying a whole Node that was just made stalls the processor.
func (b *builder) add(tag Tag, blank bool) (ID, *Node) {
	t := b.tree
	top := b.top()
	n := ID(len(t.Nodes))
	t.Nodes = append(t.Nodes, Node{})
	node := &t.Nodes[n]
	node.Tag = tag
	node.Blank = blank
	node.Parent = top.node
	node.End = n + 1
	if top.tag.is(tableFrame) && !top.foreign && !blank && !fitsInTable(tag) && b.inTable() {
		t.move(n, b.stack[b.last[Table]].node)
	}
	return n, node
}

func fitsInTable(tag Tag) bool {
	switch tag {
	case Script, Style, Template, Form, Input, Boundary:
		return true
	}
	return tag.is(tablePart)
}

func (b *builder) inTable() bool { return b.last[Table] > b.last[Template] }

// betweenCells reports whether the innermost table has no cell or caption open.
func (b *builder) betweenCells() bool {
	return b.inTable() && b.last[Table] > max(b.last[Td], b.last[Th], b.last[Caption])
}

func (b *builder) text(lo, hi int) {
	blank := skipSpace(b.src[:hi], lo) == hi
	if blank && b.afterBlock && b.last[Pre]|b.last[Code] == 0 {
		return
	}
	if !blank && b.top().tag == Colgroup && !b.top().foreign {
		b.pop()
	}
	if b.nextAmpersand < lo {
		b.nextAmpersand = indexFrom(b.src, lo, '&')
	}
	b.afterBlock = false
	previous := &b.tree.Nodes[len(b.tree.Nodes)-1]
	if blank && previous.Blank && previous.Parent == b.top().node {
		// No run of blank nodes, which comments could make, is left for others to walk.
		if b.last[Pre] == 0 || b.top().tag.is(tableFrame) {
			return
		}
		blank = false
	}
	_, node := b.add(Text, blank)
	node.lo, node.hi = b.decode(lo, hi, b.nextAmpersand < hi)
}

// decode returns the bounds of some text once its character references are resolved.
func (b *builder) decode(lo, hi int, hasReferences bool) (int32, int32) {
	if t := b.tree; hasReferences {
		if len(t.decoded)+hi-lo > max(cap(t.decoded), largePage) { // once, and not by many copies
			t.decoded = slices.Grow(t.decoded, len(t.src)-lo)
		}
		start := len(t.src) + len(t.decoded)
		t.decoded = appendDecoded(t.decoded, b.src[lo:hi], false)
		lo, hi = start, len(t.src)+len(t.decoded)
	}
	return int32(lo), int32(hi)
}

// addText appends text to an element that need not be open.
func (b *builder) addText(parent ID, lo, hi int, hasReferences bool) {
	if lo < hi {
		node := Node{Tag: Text, Parent: parent, End: ID(len(b.tree.Nodes) + 1)}
		node.lo, node.hi = b.decode(lo, hi, hasReferences)
		b.tree.Nodes = append(b.tree.Nodes, node)
	}
}

func (b *builder) boundary() {
	b.add(Boundary, false)
	b.suspended = true
}

func (b *builder) addElement(tok *token) ID {
	n, node := b.add(tok.tag, false)
	node.lo = int32(tok.lo)
	node.hi = int32(tok.firstAttr)
	node.attrCount = uint16(len(b.tree.attrs) - tok.firstAttr)
	return n
}

// open makes n the open element, if the page is not too deep for that.
func (b *builder) open(n ID, foreign bool) {
	if len(b.stack) > MaxDepth {
		b.tree.TooDeep = true
		b.overflow++
		return
	}
	b.push(n, b.tree.Tag(n), foreign)
}

func (b *builder) inForeignContent() bool { return b.top().foreign && !b.top().tag.is(holdsHTML) }

func (b *builder) leaveForeignContent() {
	for b.inForeignContent() {
		b.pop()
	}
}

// startTag adds an element. If that holds raw text, it is returned and not opened.
func (b *builder) startTag(tok *token) (raw ID) {
	if b.inForeignContent() && tok.tag.is(endsForeign) {
		b.leaveForeignContent()
	}
	foreign := b.inForeignContent()
	if !foreign && !b.makeRoomFor(tok) {
		return 0
	}
	n := b.addElement(tok)
	tag := tok.tag
	b.afterBlock = tag.is(block)
	switch {
	case foreign || tag == SVG || tag == Math:
		if !tok.selfClosing {
			b.open(n, true)
		}
	case tag.is(rawText):
		if !tok.selfClosing || !b.xhtml {
			return n
		}
	case tag == Form && b.betweenCells():
	case !tag.is(void):
		b.open(n, false)
	}
	return 0
}

// makeRoomFor closes what a start tag ends by implication. It reports false if the tag is to be ignored.
func (b *builder) makeRoomFor(tok *token) bool {
	tag := tok.tag
	if b.top().tag == Colgroup && tag != Col && tag != Template {
		b.pop()
	}
	switch tag {
	case HTML:
		return len(b.stack) == 1 && !b.hasBody
	case Body:
		if b.hasBody || len(b.stack) > int(b.last[HTML])+1 {
			return false
		}
		b.hasBody = true
	case Head, Frameset:
		return false
	case Image:
		tok.tag = Img
	case Form:
		if b.inForm {
			return false
		}
		b.inForm = true
	case Li:
		b.closeFrom(Li, b.top().item)
	case Dd, Dt:
		_ = b.closeFrom(Dd, b.top().item) || b.closeFrom(Dt, b.top().item)
	case A, Nobr:
		b.closeFormatting(tag)
	case Button:
		b.closeFrom(Button, b.top().scope)
	case Select:
		return !b.closeFrom(Select, b.top().scope)
	case Input:
		b.closeFrom(Select, b.top().scope)
	case Option, Optgroup:
		b.closeFrom(Option, int16(len(b.stack)-1))
	case Rp, Rt:
		if top := b.top().tag; top == Rp || top == Rt {
			b.pop()
		}
	case Table:
		if b.betweenCells() {
			b.popTo(b.last[Table])
		}
	}
	if tag.is(tablePart) {
		return b.makeRoomInTable(tag)
	}
	if tag.is(closesP) {
		b.closeParagraph()
		if tag.is(heading) && b.top().tag.is(heading) {
			b.pop()
		}
	}
	return true
}

func (b *builder) makeRoomInTable(tag Tag) bool {
	if !b.inTable() {
		return false
	}
	holder := b.last[Table]
	group := max(holder, b.last[Tbody], b.last[Thead], b.last[Tfoot])
	switch tag {
	case Tr:
		holder = group
	case Td, Th:
		holder = max(group, b.last[Tr])
	}
	b.popTo(holder + 1)
	if (tag == Td || tag == Th) && b.top().tag != Tr {
		row, _ := b.add(Tr, false)
		b.open(row, false)
	}
	return true
}

// closesAtOnce reports whether an end tag needs no rule when it names the open element.
func closesAtOnce(tag Tag) bool { return tag > Boundary && tag != Form && tag != Body && tag != HTML }

func (b *builder) closeTop() {
	b.afterBlock = b.top().tag.is(block)
	b.pop()
}

func (b *builder) endTag(tok *token) {
	tag := tok.tag
	if b.overflow > 0 {
		b.overflow--
		return
	}
	if b.top().tag == tag && closesAtOnce(tag) {
		b.closeTop()
		return
	}
	if tag == P || tag == Br {
		b.leaveForeignContent()
	}
	if b.top().foreign && b.closeNamed(tok, b.top().html+1) {
		return
	}
	switch scope := b.top().scope; {
	case tag == Body || tag == HTML:
	case tag == Br:
		b.add(Br, false)
	case tag == P:
		if !b.closeParagraph() {
			b.add(P, false)
		}
	case tag == Li:
		b.closeFrom(Li, max(scope, b.last[Ul], b.last[Ol]))
	case tag == Form:
		b.closeForm()
	case tag == Template:
		b.closeFrom(Template, 0)
	case tag == Table || tag.is(tablePart):
		b.closeTablePart(tag)
	case tag.is(heading):
		if at := max(b.last[H1], b.last[H2], b.last[H3], b.last[H4], b.last[H5], b.last[H6]); at > scope {
			b.popTo(at)
		}
	case tag.is(formatting):
		b.closeFormatting(tag)
	case tag.is(special | closesP):
		b.closeFrom(tag, scope)
	case tag == Custom:
		b.closeNamed(tok, b.top().special+1)
	default:
		b.closeFrom(tag, b.top().special)
	}
}

func (b *builder) closeTablePart(tag Tag) {
	if !b.inTable() {
		return
	}
	table := b.last[Table]
	if !b.closeFrom(tag, table) && tag == Tbody && b.last[Tr] == table+1 {
		b.popTo(table + 1) // the tbody that a browser would have added
	}
}

// closeNamed closes the innermost element with the token's name, unless it lies below limit.
func (b *builder) closeNamed(tok *token, limit int16) bool {
	const reach = 32 // keeps a run of stray end tags cheap
	name := b.src[tok.lo:tok.hi]
	for at := int16(len(b.stack) - 1); at >= max(limit, int16(len(b.stack)-reach)); at-- {
		b.tree.Work.Spend(3 + len(name)/4)
		e := &b.stack[at]
		if e.tag == tok.tag && (e.tag != Custom || isTagAt(b.src, int(b.tree.Nodes[e.node].lo), "", name)) {
			b.popTo(at)
			return true
		}
	}
	return false
}

// closeForm ends a form, and leaves open the elements that it did not close.
func (b *builder) closeForm() {
	b.inForm = false
	at := b.last[Form]
	if at == 0 || at < b.top().scope {
		return
	}
	for top := b.top().tag; top == P || top == Li || top == Dd || top == Dt; top = b.top().tag {
		b.pop()
	}
	if int(at) == len(b.stack)-1 {
		b.pop()
	}
}

// closeFormatting ends a formatting element. Blocks that are still open inside
// it move out of it, and their content so far is wrapped in a copy of it:
// <b>1<p>2</b>3 becomes <b>1</b><p><b>2</b>3.
func (b *builder) closeFormatting(tag Tag) {
	const maxBlocks = 8 // the standard's limit
	at := b.last[tag]
	if at == 0 || at < b.top().scope {
		return
	}
	blocks := make([]ID, 0, maxBlocks)
	for i := b.top().special; i > at; i = b.stack[i-1].special {
		if len(blocks) == maxBlocks {
			return
		}
		blocks = append(blocks, b.stack[i].node)
	}
	t := b.tree
	format := t.Nodes[b.stack[at].node]
	b.popTo(at)
	for i := len(blocks) - 1; i >= 0; i-- {
		// The block's node becomes the copy, which spares a visit to each of its children.
		old := blocks[i]
		moved, node := b.add(t.Tag(old), false)
		node.lo = t.Nodes[old].lo
		node.hi = t.Nodes[old].hi
		node.attrCount = t.Nodes[old].attrCount
		format.Parent = moved
		t.Nodes[old] = format
		b.push(moved, t.Tag(moved), false)
		b.disordered = true
	}
}
