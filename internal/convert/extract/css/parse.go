package css

import (
	"fmt"
	"strings"

	"github.com/andybalholm/cascadia"
)

// maxLength is the most bytes in one source.
const maxLength = 2000

// Parse compiles lists of selectors as one Group, which is nil if there are none.
func Parse(sources ...string) (all Group, err error) {
	p := parser{room: maxPatternSize}
	for _, source := range sources {
		if len(source) > maxLength {
			return nil, fmt.Errorf("the CSS selector %.40q... is longer than %d bytes", source, maxLength)
		}
		group, err := p.parse(strings.TrimSpace(source))
		if err != nil {
			return nil, fmt.Errorf("%q is not a valid CSS selector: %w", source, err)
		}
		all = append(all, group...)
	}
	return all, nil
}

type parser struct {
	scanner
	room int // for regular expressions
	err  error
}

func (p *parser) parse(source string) (Group, error) {
	p.rest = source
	group := p.group()
	if p.room < 0 { // before cascadia compiles them
		return nil, errPatternsTooLarge
	}
	// cascadia decides what is valid, but keeps its syntax tree to itself.
	if _, err := cascadia.ParseGroup(source); err != nil {
		return nil, err
	}
	if p.err == nil && p.rest != "" {
		return nil, fmt.Errorf("%.40q is not supported", p.rest)
	}
	return group, p.err
}

func (p *parser) group() Group {
	group := Group{p.selector()}
	for p.accept(",") {
		group = append(group, p.selector())
	}
	return group
}

func (p *parser) selector() selector {
	p.skipSpace()
	chain := selector{{tests: p.tests()}}
	for {
		before := len(p.rest)
		p.skipSpace()
		r := relation(p.peek())
		switch {
		case r == child || r == nextSibling || r == anySibling:
			p.take(1)
			p.skipSpace()
		case p.rest == "" || r == ',' || r == ')' || len(p.rest) == before:
			return chain
		default:
			r = descendant
		}
		chain = append(chain, compound{r, p.tests()})
	}
}

func (p *parser) tests() (tests []test) {
	if p.accept("*") {
		p.accept("|*")
	} else if name := p.lowerName(); name != "" {
		tests = append(tests, named{name})
	}
	for {
		switch {
		case p.accept("#"):
			tests = append(tests, attribute{name: "id", operator: equal, value: p.name()})
		case p.accept("."):
			tests = append(tests, attribute{name: "class", operator: hasWord, value: p.name()})
		case p.accept("["):
			tests = append(tests, p.attribute())
		case p.accept(":"):
			tests = append(tests, p.pseudoClass()...)
		case len(tests) == 0:
			return []test{element{}}
		default:
			return tests
		}
	}
}

func (p *parser) attribute() attribute {
	p.skipSpace()
	a := attribute{name: p.lowerName()}
	p.skipSpace()
	if p.accept("]") {
		return a
	}
	a.operator = operator(p.peek())
	if !p.accept("=") {
		p.take(2)
	}
	p.skipSpace()
	if a.operator == fits {
		a.pattern = p.pattern()
	} else {
		a.value = p.value()
	}
	p.skipSpace()
	a.anyCase = p.span("iI", 1) != ""
	p.skipSpace()
	p.accept("]")
	return a
}

func (p *parser) pattern() *pattern {
	compiled, err := compilePattern(p.expression(), &p.room)
	if err != nil {
		p.err = err
	}
	return compiled
}

func (p *parser) pseudoClass() []test {
	name := p.lowerName()
	if p.accept("(") {
		p.skipSpace()
		t := p.function(name)
		p.skipSpace()
		p.accept(")")
		return []test{t}
	}
	ofType := strings.HasSuffix(name, "of-type")
	first, last := position{b: 1, ofType: ofType}, position{b: 1, ofType: ofType, last: true}
	switch name {
	case "first-child", "first-of-type":
		return []test{first}
	case "last-child", "last-of-type":
		return []test{last}
	case "only-child", "only-of-type":
		return []test{first, last}
	case "input":
		return []test{named{"input", "select", "textarea", "button"}}
	case "empty":
		return []test{empty{}}
	case "root":
		return []test{root{}}
	case "link", "enabled", "disabled", "checked", "visited", "hover", "active", "focus", "target":
		return []test{never{}}
	}
	p.err = fmt.Errorf(":%s is not supported", name)
	return nil
}

// function reads the argument of a pseudo-class.
func (p *parser) function(name string) test {
	switch name {
	case "not":
		return negation{p.group()}
	case "has", "haschild":
		return holder{of: p.group(), direct: name == "haschild"}
	case "contains", "containsown":
		return contains{text: []byte(strings.ToLower(p.value())), own: name == "containsown"}
	case "matches", "matchesown":
		return matching{pattern: p.pattern(), own: name == "matchesown"}
	case "nth-child", "nth-last-child", "nth-of-type", "nth-last-of-type":
		a, b := p.formula()
		return position{a: a, b: b, last: strings.Contains(name, "last"), ofType: strings.HasSuffix(name, "of-type")}
	case "lang":
		return language(strings.ToLower(p.name()))
	}
	p.err = fmt.Errorf(":%s() is not supported", name)
	return never{}
}
