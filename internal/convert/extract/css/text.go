package css

import (
	"bytes"
	"slices"
	"strings"

	"github.com/drover/drover/internal/convert/extract/dom"
)

// contains is :contains or :containsOwn. Its text is in lower case.
type contains struct {
	text []byte
	own  bool
}

func (t contains) narrow(m *Matcher, s Set) {
	if len(t.text) == 0 {
		return
	}
	if t.own {
		m.keepByText(s, true, strings.ToLower, func(start int) bool { return bytes.Contains(m.text[start:], t.text) })
		return
	}
	// The text is searched once, and not again for each element around it.
	latest, next := -1, 0 // where the last occurrence starts, and where another may
	m.keepByText(s, false, strings.ToLower, func(start int) bool {
		for {
			at := bytes.Index(m.text[next:], t.text)
			if at < 0 {
				m.work.Spend(len(t.text) / 4)
				next = max(next, len(m.text)-len(t.text)+1)
				return latest >= start
			}
			m.work.Spend(3 + len(t.text)/16)
			latest = next + at
			next = latest + 1
		}
	})
}

// matching is :matches or :matchesOwn.
type matching struct {
	pattern *pattern
	own     bool
}

func (t matching) narrow(m *Matcher, s Set) {
	asWritten := func(text string) string { return text }
	m.keepByText(s, t.own, asWritten, func(start int) bool { return t.pattern.matches(m, m.text[start:]) })
}

// keepByText narrows s to the nodes whose text passes. It tests each node as that
// ends, when its text is m.text[start:]. Own text is that of a node's children alone.
func (m *Matcher) keepByText(s Set, own bool, fold func(string) string, pass func(start int) bool) {
	m.work.Spend(5*len(m.nodes) + m.tree.Size())
	m.text = slices.Grow(m.text[:0], m.tree.Size())
	type openNode struct{ index, start int }
	open := make([]openNode, 0, m.levels)
	closeTo := func(depth int) {
		for len(open) > depth {
			top := open[len(open)-1]
			open = open[:len(open)-1]
			n := m.nodes[top.index]
			if n.tag == dom.Root || own && n.tag == dom.Text { // these have no text to test
				top.start = len(m.text)
			}
			if s.Has(top.index) && !pass(top.start) {
				s.put(top.index, false)
			}
			if own {
				m.text = m.text[:top.start]
			}
		}
	}
	for i, n := range m.nodes {
		closeTo(int(n.depth))
		open = append(open, openNode{i, len(m.text)})
		if n.tag == dom.Text {
			m.text = append(m.text, fold(m.tree.Text(n.id))...)
		}
	}
	closeTo(0)
}
