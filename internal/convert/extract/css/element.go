package css

import (
	"slices"
	"strings"
)

// element is the universal selector.
type element struct{}

func (element) narrow(m *Matcher, s Set) { s.intersect(m.elements) }

// named matches elements by any of these names.
type named []string

func (t named) narrow(m *Matcher, s Set) {
	m.keepElements(s, func(n node) bool { return slices.Contains(t, m.name(n)) })
}

// operator compares an attribute's value. It is the character before the "=".
type operator byte

const (
	present  operator = 0
	equal    operator = '='
	unequal  operator = '!'
	hasWord  operator = '~'
	hasStem  operator = '|'
	starts   operator = '^'
	ends     operator = '$'
	includes operator = '*'
	fits     operator = '#'
)

// attribute is an attribute selector, a class or an id.
type attribute struct {
	name, value string
	operator    operator
	anyCase     bool
	pattern     *pattern
}

func (t attribute) narrow(m *Matcher, s Set) {
	if t.anyCase && (t.operator == starts || t.operator == ends || t.operator == includes) {
		t.value = strings.ToLower(t.value)
	}
	accepts := func(value string) bool { return t.accepts(m, value) }
	m.keepElements(s, func(n node) bool {
		found := !n.implied && m.tree.AnyValue(n.id, t.name, accepts)
		return found != (t.operator == unequal)
	})
}

func (t *attribute) accepts(m *Matcher, value string) bool {
	m.work.Spend(2 + len(value)/2)
	if t.anyCase {
		m.work.Spend(2 * len(value))
	}
	switch t.operator {
	case present:
		return true
	case equal, unequal:
		return t.equals(value)
	case hasWord:
		return t.isWordOf(value)
	case hasStem:
		stem := len(t.value)
		return t.equals(value) || len(value) > stem && value[stem] == '-' && t.equals(value[:stem])
	case fits:
		return t.pattern.matches(m, []byte(value))
	}
	if strings.TrimSpace(value) == "" {
		return false
	}
	if t.anyCase {
		value = strings.ToLower(value)
	}
	switch t.operator {
	case starts:
		return strings.HasPrefix(value, t.value)
	case ends:
		return strings.HasSuffix(value, t.value)
	}
	return strings.Contains(value, t.value)
}

func (t *attribute) equals(value string) bool {
	return value == t.value || t.anyCase && strings.EqualFold(value, t.value)
}

func (t *attribute) isWordOf(list string) bool {
	start := 0
	for i := range len(list) {
		if isSpace(list[i]) {
			if t.equals(list[start:i]) {
				return true
			}
			start = i + 1
		}
	}
	return start < len(list) && t.equals(list[start:])
}

// language is :lang.
type language string

func (t language) narrow(m *Matcher, s Set) {
	marked := m.all()
	inside := m.none()
	attribute{name: "lang", operator: hasStem, value: string(t)}.narrow(m, marked)
	inside.unite(marked)
	m.follow(inside, descendant)
	inside.unite(marked)
	s.intersect(inside)
	m.free(marked)
	m.free(inside)
}
