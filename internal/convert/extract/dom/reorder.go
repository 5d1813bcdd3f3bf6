package dom

import (
	"slices"
	"strings"
)

// family links a node to its relatives while the tree is put in order.
type family struct{ first, last, prev, next ID }

// move is a node, and the earlier one that it belongs in front of.
type move struct{ node, before ID }

// move puts n in front of an earlier node, at the next reorder.
func (t *Tree) move(n, before ID) { t.moves = append(t.moves, move{n, before}) }

// reorder puts Nodes in document order, by each node's Parent and the
// pending moves. A node whose Parent is negative is removed.
func (t *Tree) reorder() {
	t.Work.Spend(8 * len(t.Nodes))
	t.family = slices.Grow(t.family[:0], len(t.Nodes))[:len(t.Nodes)]
	clear(t.family)
	for _, m := range t.moves {
		t.family[m.node].next = m.before
	}
	t.moves = t.moves[:0]
	for n := ID(1); int(n) < len(t.Nodes); n++ {
		before := t.family[n].next
		if before != 0 {
			t.Nodes[n].Parent = t.Parent(before)
		}
		if t.Parent(n) >= 0 {
			t.link(n, before)
		}
	}
	count := t.number()
	// In place, since a second array would be the largest thing that a conversion holds.
	for n := range ID(len(t.Nodes)) {
		for to := *t.place(n); to >= 0 && to != n; to = *t.place(n) {
			t.Nodes[n], t.Nodes[to] = t.Nodes[to], t.Nodes[n]
			*t.place(n), *t.place(to) = *t.place(to), to
		}
	}
	t.Nodes = t.Nodes[:count]
}

// place is where node n is to go, or negative. It reuses a link that is no longer needed.
func (t *Tree) place(n ID) *ID { return &t.family[n].prev }

// link makes n a child of its parent: in front of before, or last if that is 0.
func (t *Tree) link(n, before ID) {
	parent, self := &t.family[t.Parent(n)], &t.family[n]
	self.next = before
	if before == 0 {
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

// number gives each node its place, and the Parent and End that it will have there. It returns their count.
// It does not recurse, because moves can stack deep parts on each other without end.
func (t *Tree) number() (count ID) {
	const deepest = 2 * MaxDepth // the nodes below it all become its children
	for n := range ID(len(t.Nodes)) {
		*t.place(n) = -1
	}
	var n, floor ID
	for depth := 0; ; {
		*t.place(n) = count
		if depth == deepest {
			floor = count
		}
		count++
		if first := t.family[n].first; first != 0 {
			n, depth = first, depth+1
			continue
		}
		for {
			node := &t.Nodes[n]
			parent := node.Parent
			node.Parent, node.End = *t.place(parent), count
			if depth > deepest {
				node.Parent, node.End = floor, *t.place(n)+1
			}
			if n == 0 {
				return count
			}
			if next := t.family[n].next; next != 0 {
				n = next
				break
			}
			n, depth = parent, depth-1
		}
	}
}

// placeStreamedContent does what React's inline scripts would. A server that
// streams a page sends each late part as <div hidden id="S:n">, to take the
// place of <template id="B:n"> and the fallback after that.
func (t *Tree) placeStreamedContent() {
	slots, placed := map[string]ID{}, false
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
			placed = true // even an empty part removes its fallback
			t.removeFallback(slot)
			for c := range t.Children(n) {
				t.move(c, slot)
			}
		}
	}
	if placed {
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
