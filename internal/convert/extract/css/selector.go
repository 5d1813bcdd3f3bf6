// Package css matches CSS selectors against a parsed page.
//
// It accepts what cascadia accepts, and matches what cascadia matches. But where
// cascadia backtracks from each node, which can take exponential time, it
// narrows a set of nodes with one pass over the page for each part of a selector.
package css

// Group is a list of selectors. It matches what any of them matches.
type Group []selector

// selector is a chain of compounds, from the outermost or earliest to the subject.
type selector []compound

// compound is the tests of one element, and how that stands to the one before it in the chain.
type compound struct {
	relation relation
	tests    []test
}

// relation is a combinator, as it is written.
type relation byte

const (
	descendant  relation = ' '
	child       relation = '>'
	nextSibling relation = '+'
	anySibling  relation = '~'
)

// test is a simple selector.
type test interface {
	// narrow removes the nodes that fail from s.
	narrow(m *Matcher, s Set)
}

// matches returns those of the candidates that g matches.
func (g Group) matches(m *Matcher, candidates Set) Set {
	all := m.none()
	for _, sel := range g {
		found := sel.matches(m, candidates)
		all.unite(found)
		m.free(found)
	}
	return all
}

func (sel selector) matches(m *Matcher, candidates Set) Set {
	s := m.all()
	for i, c := range sel {
		if i > 0 {
			m.follow(s, c.relation)
		}
		if i == len(sel)-1 {
			s.intersect(candidates)
		}
		for _, t := range c.tests {
			t.narrow(m, s)
			m.work.Spend(1 + len(s))
			if s.isEmpty() {
				return s
			}
		}
	}
	return s
}

// negation is :not.
type negation struct{ of Group }

func (t negation) narrow(m *Matcher, s Set) {
	s.intersect(m.elements)
	found := t.of.matches(m, s)
	s.subtract(found)
	m.free(found)
}

// holder is :has, or :haschild if it is direct.
type holder struct {
	of     Group
	direct bool
}

func (t holder) narrow(m *Matcher, s Set) {
	s.intersect(m.elements)
	inside := m.none()
	inside.unite(s)
	m.follow(inside, descendant)
	found := t.of.matches(m, inside)
	m.holders(found, t.direct)
	s.intersect(found)
	m.free(found)
	m.free(inside)
}
