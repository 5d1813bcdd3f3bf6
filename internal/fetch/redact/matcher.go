package redact

// matcher finds any number of strings in one pass, as Aho and Corasick describe.
type matcher struct {
	// nodes is a trie whose root is node 0.
	nodes []node
	// Most of a trie of secrets is chains, in which a child follows its parent.
	// Only the other edges are kept: the root's in first, and the rest in branches.
	first    [256]int32
	branches map[edge]int32
}

type edge struct {
	from  int32
	label byte
}

type node struct {
	parent, depth int32
	// fallback is the node of the longest proper suffix that is in the trie.
	fallback int32
	// longest is the length of the longest distinct string that ends here.
	longest int32
	// Bit n of short is set if a string of n bytes, below distinctLength, ends here.
	short    uint8
	label    byte
	branched bool
}

func newMatcher() *matcher { return &matcher{nodes: []node{{}}, branches: map[edge]int32{}} }

// child returns 0 if there is none.
func (m *matcher) child(from int32, label byte) int32 {
	next := from + 1
	switch {
	case from == 0:
		return m.first[label]
	case int(next) < len(m.nodes) && m.nodes[next].parent == from && m.nodes[next].label == label:
		return next
	case m.nodes[from].branched:
		return m.branches[edge{from, label}]
	}
	return 0
}

func (m *matcher) add(text string) {
	at := int32(0)
	for i := range len(text) {
		next := m.child(at, text[i])
		if next == 0 {
			next = m.addNode(at, text[i])
		}
		at = next
	}
	if len(text) < distinctLength {
		m.nodes[at].short |= 1 << len(text)
	} else {
		m.nodes[at].longest = int32(len(text))
	}
}

func (m *matcher) addNode(parent int32, label byte) int32 {
	id := int32(len(m.nodes))
	m.nodes = append(m.nodes, node{parent: parent, depth: m.nodes[parent].depth + 1, label: label})
	if parent == 0 {
		m.first[label] = id
	} else if id != parent+1 {
		m.nodes[parent].branched = true
		m.branches[edge{parent, label}] = id
	}
	return id
}

// link sets the fallbacks, once every string has been added.
func (m *matcher) link() {
	// A fallback is shallower than its node, so the nodes are taken by depth.
	var byDepth [][]int32
	for id, n := range m.nodes {
		if int(n.depth) == len(byDepth) {
			byDepth = append(byDepth, nil)
		}
		byDepth[n.depth] = append(byDepth[n.depth], int32(id))
	}
	for _, level := range byDepth[min(2, len(byDepth)):] {
		for _, id := range level {
			n := &m.nodes[id]
			n.fallback = m.step(m.nodes[n.parent].fallback, n.label)
			n.longest = max(n.longest, m.nodes[n.fallback].longest)
			n.short |= m.nodes[n.fallback].short
		}
	}
}

func (m *matcher) step(at int32, label byte) int32 {
	for at != 0 {
		if next := m.child(at, label); next != 0 {
			return next
		}
		at = m.nodes[at].fallback
	}
	return m.first[label]
}

// find returns the matches, in order and apart. A short string counts only as a whole word.
func (m *matcher) find(text []byte) (spans []span) {
	at := int32(0)
	for i, c := range text {
		at = m.step(at, c)
		n := &m.nodes[at]
		end := i + 1
		if n.longest > 0 {
			spans = extend(spans, span{end - int(n.longest), end})
			continue
		}
		if n.short == 0 || insideWord(text, end) {
			continue
		}
		for length := distinctLength - 1; length >= minLength; length-- {
			if n.short&(1<<length) != 0 && !insideWord(text, end-length) {
				spans = extend(spans, span{end - length, end})
				break
			}
		}
	}
	return spans
}

// findPartial returns the end of text, if it is enough of a string's start to give something away.
func (m *matcher) findPartial(text []byte) []span {
	at := int32(0)
	for _, c := range text {
		at = m.step(at, c)
	}
	if depth := int(m.nodes[at].depth); depth >= minLength {
		return []span{{len(text) - depth, len(text)}}
	}
	return nil
}

// insideWord reports whether offset lies between two letters or digits.
func insideWord(text []byte, offset int) bool {
	return offset > 0 && offset < len(text) && isAlphanumeric(text[offset-1]) && isAlphanumeric(text[offset])
}

func isLower(c byte) bool        { return 'a' <= c && c <= 'z' }
func isUpper(c byte) bool        { return 'A' <= c && c <= 'Z' }
func isDigit(c byte) bool        { return '0' <= c && c <= '9' }
func isAlphanumeric(c byte) bool { return isLower(c) || isUpper(c) || isDigit(c) }
