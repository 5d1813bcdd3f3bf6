package dom

import (
	"slices"
	"strings"
)

// family links a node to its relatives while the tree is put in order.
type family struct{ first, last, prev, next ID }

// move puts n in front of an earlier node, at the next reorder.
func (t *Tree) move(n, before ID) {
	if t.moves == nil {
		t.moves = map[ID]ID{}
	}
	t.moves[n] = before
}

// reorder rebuilds Nodes in document order from each node's Parent and the
// pending moves. A node whose Parent is negative is removed.
func (t *Tree) reorder() {
	t.family = slices.Grow(t.family[:0], len(t.Nodes))[:len(t.Nodes)]
	clear(t.family)
	for n := ID(1); int(n) < len(t.Nodes); n++ {
		before := t.moves[n]
		if before != 0 {
			t.Nodes[n].Parent = t.Parent(before)
		}
		if t.Parent(n) >= 0 {
			t.link(n, before)
		}
	}
	t.moves = nil
	t.spare = t.spare[:0]
	t.copyInOrder(0, 0, 0)
	t.Nodes, t.spare = t.spare, t.Nodes
}

// link makes n a child of its parent: in front of before, or last if that is 0.
func (t *Tree) link(n, before ID) {
	parent, self := &t.family[t.Parent(n)], &t.family[n]
	if self.next = before; before == 0 {
		self.prev, parent.last = parent.last, n
	} else {
		self.prev, t.family[before].prev = t.family[before].prev, n
	}
	if self.prev == 0 {
		parent.first = n
	} else {
		t.family[self.prev].next = n
	}
}

// copyInOrder appends n and all inside it to spare.
func (t *Tree) copyInOrder(n, parent ID, depth int) {
	at := ID(len(t.spare))
	t.spare = append(t.spare, t.Nodes[n])
	t.spare[at].Parent, t.spare[at].End = parent, at+1
	flatten := depth > 2*MaxDepth // moves can stack deep parts on each other
	if !flatten {
		parent = at
	}
	for c := t.family[n].first; c != 0; c = t.family[c].next {
		t.copyInOrder(c, parent, depth+1)
	}
	if !flatten {
		t.spare[at].End = ID(len(t.spare))
	}
}

// placeStreamedContent does what React's inline scripts would. A server that
// streams a page sends each late part as <div hidden id="S:n">, to take the
// place of <template id="B:n"> and the fallback after that.
func (t *Tree) placeStreamedContent() {
	slots := map[string]ID{}
	for n := ID(1); int(n) < len(t.Nodes); n++ {
		if t.Tag(n) != Template && t.Tag(n) != Div {
			continue
		}
		id := t.Attr(n, AttrID)
		kind, number, _ := strings.Cut(id, ":")
		switch slot := slots[number]; {
		case t.Tag(n) == Template && (kind == "B" || kind == "P"):
			slots[number] = n
		case kind == "S" && slot != 0 && !t.Contains(slot, n):
			delete(slots, number)
			t.removeFallback(slot)
			for c := range t.Children(n) {
				t.move(c, slot)
			}
		}
	}
	if len(t.moves) > 0 {
		t.reorder()
	}
}

func (t *Tree) removeFallback(slot ID) {
	if t.Parent(slot) < 0 || !strings.HasPrefix(t.Attr(slot, AttrID), "B") {
		return
	}
	end := t.End(t.Parent(slot))
	last := t.End(slot)
	for last < end && t.Tag(last) != Boundary && t.Tag(last) != Template {
		last = t.End(last)
	}
	if last < end && t.Tag(last) == Boundary {
		for n := t.End(slot); n < last; n = t.End(n) {
			t.Nodes[n].Parent = -1
		}
	}
}
