package css

import (
	"strings"

	"github.com/drover/drover/internal/convert/extract/dom"
)

// follow replaces s with the nodes that stand in this relation to one of its own.
func (m *Matcher) follow(s Set, r relation) {
	m.work.Spend(len(m.nodes))
	reached := make([]bool, m.levels) // whether the next node at each depth is
	for i, n := range m.nodes {
		from := s.Has(i)
		s.put(i, reached[n.depth])
		reached[n.depth+1] = false
		switch r {
		case descendant:
			reached[n.depth+1] = from || reached[n.depth]
		case child:
			reached[n.depth+1] = from
		case anySibling:
			reached[n.depth] = from || reached[n.depth]
		case nextSibling:
			if m.elements.Has(i) {
				reached[n.depth] = from
			}
		}
	}
}

// holders replaces s with the parents of its nodes, or with all their ancestors.
func (m *Matcher) holders(s Set, direct bool) {
	m.work.Spend(len(m.nodes))
	seen := make([]bool, m.levels) // among the later siblings at each depth
	for i := len(m.nodes) - 1; i >= 0; i-- {
		depth := m.nodes[i].depth
		holds := seen[depth+1]
		seen[depth] = seen[depth] || s.Has(i) || holds && !direct
		seen[depth+1] = false
		s.put(i, holds)
	}
}

// position is :nth-child(an+b) and its kin.
type position struct {
	a, b         int
	last, ofType bool
}

func (t position) narrow(m *Matcher, s Set) {
	m.work.Spend(2 * len(m.nodes))
	s.intersect(m.elements)
	counter := siblingCounter{m: m, families: make([]family, m.levels)}
	for step := range m.nodes {
		i := step
		if t.last {
			i = len(m.nodes) - 1 - step
		}
		if !m.elements.Has(i) {
			continue
		}
		place := counter.next(m.nodes[i], t.ofType)
		if s.Has(i) && !t.accepts(place) {
			s.put(i, false)
		}
	}
}

func (t position) accepts(place int) bool {
	if t.a == 0 {
		return place == t.b
	}
	return (place-t.b)%t.a == 0 && (place-t.b)/t.a >= 0
}

// family numbers the runs of siblings at one depth, and counts the members of the current one.
type family struct{ number, count int }

type kindAt struct {
	name  string
	depth uint16
}

// siblingCounter counts elements as a pass meets them, in either direction.
type siblingCounter struct {
	m        *Matcher
	families []family
	byName   map[kindAt]*family
}

// next returns the place of n among its siblings, or among those with its name.
func (c *siblingCounter) next(n node, ofType bool) int {
	c.families[n.depth+1] = family{number: c.families[n.depth+1].number + 1}
	all := &c.families[n.depth]
	all.count++
	if !ofType {
		return all.count
	}
	c.m.work.Spend(6)
	key := kindAt{c.m.name(n), n.depth}
	named := c.byName[key]
	if named == nil {
		const priceOfName = 1000 // so that the limit on steps bounds the map too
		c.m.work.Spend(priceOfName)
		if c.byName == nil {
			c.byName = map[kindAt]*family{}
		}
		named = new(family)
		c.byName[key] = named
	}
	if named.number != all.number {
		*named = family{number: all.number}
	}
	named.count++
	return named.count
}

// empty is :empty.
type empty struct{}

func (empty) narrow(m *Matcher, s Set) {
	m.work.Spend(2*len(m.nodes) + m.tree.Size()/4)
	content := m.none()
	for i, n := range m.nodes {
		content.put(i, m.elements.Has(i) || n.tag == dom.Text && strings.TrimSpace(m.tree.Text(n.id)) != "")
	}
	m.holders(content, true)
	s.intersect(m.elements)
	s.subtract(content)
	m.free(content)
}

// root is :root.
type root struct{}

func (root) narrow(m *Matcher, s Set) { m.keepElements(s, func(n node) bool { return n.depth == 1 }) }

// never is a state, such as :hover, that no element of a stored page is in.
type never struct{}

func (never) narrow(_ *Matcher, s Set) { clear(s) }
