package dom

import (
	"strings"
	"unicode/utf8"
)

// maxAttributes is the most that are recorded for one element.
const maxAttributes = 255

var spaces = [256]bool{' ': true, '\t': true, '\n': true, '\f': true, '\r': true}

// IsSpace reports whether c is white space in HTML.
func IsSpace(c byte) bool { return spaces[c] }

func isLetter(c byte) bool { return (c|0x20)-'a' < 26 }

func skipSpace(s string, i int) int {
	for i < len(s) && spaces[s[i]] {
		i++
	}
	return i
}

// indexFrom returns the place of the first c in s[i:], or len(s).
func indexFrom(s string, i int, c byte) int {
	if n := strings.IndexByte(s[i:], c); n >= 0 {
		return i + n
	}
	return len(s)
}

// token is a start or end tag.
type token struct {
	tag         Tag
	selfClosing bool
	lo, hi      int // the name
	firstAttr   int
}

// scan feeds the builder the text and tags of b.src[i:].
func (b *builder) scan(i int) {
	s := b.src
	text := i // where the pending text starts
	for i < len(s) {
		if s[i] != '<' {
			i = indexFrom(s, i, '<')
		}
		if i+1 >= len(s) {
			break
		}
		c := s[i+1]
		if !isLetter(c) && c != '!' && c != '?' && (c != '/' || i+2 == len(s)) {
			i++
			continue
		}
		if text < i {
			b.text(text, i)
		}
		if b.tree.isFull() {
			return
		}
		switch {
		case isLetter(c):
			i = b.scanStartTag(i + 1)
		case c == '/' && isLetter(s[i+2]):
			i = b.scanEndTag(i + 2)
		default:
			i = b.scanComment(i)
		}
		text = i
	}
	if text < len(s) {
		b.text(text, len(s))
	}
}

func scanTagName(s string, i int) (Tag, int) {
	code, end := scanName(s, i)
	for end < len(s) && s[end] == '=' { // ends an attribute's name, but not a tag's
		_, end = scanName(s, end+1)
		code = 0
	}
	return Tag(tagTable.lookup(code)), end
}

// scanTag reads the tag whose name starts at i, and returns the place after it.
// It reports false if the page ends first.
func (b *builder) scanTag(tok *token, i int) (int, bool) {
	s := b.src
	t := b.tree
	tok.lo = i
	tok.firstAttr = len(t.attrs)
	tok.tag, i = scanTagName(s, i)
	tok.hi = i
	for i < len(s) {
		switch c := s[i]; {
		case c == '>':
			return i + 1, true
		case spaces[c]:
			i++
		case c == '/':
			i++
			tok.selfClosing = i < len(s) && s[i] == '>'
		default:
			var a Attribute
			a, _, i = scanAttribute(s, i)
			if a.Key != otherKey && len(t.attrs)-tok.firstAttr < maxAttributes {
				if limit := a.lo + longestValue(a.Key); a.hi > limit {
					for a.hi = limit; !utf8.RuneStart(s[a.hi]) && a.hi > a.lo; {
						a.hi--
					}
				}
				t.attrs = append(t.attrs, a)
			}
		}
	}
	return len(s), false
}

// longestValue is where an attribute is cut. Each child of an element may
// consult its parent's attributes, so these must not be as long as the page.
func longestValue(key Key) int32 {
	if key == AttrClass || key == AttrType || key == AttrDataLang || key == AttrDataLanguage {
		return 1 << 10
	}
	return 16 << 10
}

// scanAttribute reads the attribute whose name starts at i.
func scanAttribute(s string, i int) (a Attribute, nameEnd, end int) {
	code, nameEnd := scanName(s, i)
	if nameEnd == i { // a name may start with "="
		_, nameEnd = scanName(s, i+1)
	}
	a.Key = Key(keyTable.lookup(code))
	i = skipSpace(s, nameEnd)
	if i == len(s) || s[i] != '=' {
		return a, nameEnd, i
	}
	i = skipSpace(s, i+1)
	if i < len(s) && (s[i] == '"' || s[i] == '\'') {
		end = indexFrom(s, i+1, s[i])
		a.lo, a.hi = int32(i+1), int32(end)
		return a, nameEnd, min(end+1, len(s))
	}
	for end = i; end < len(s) && !spaces[s[end]] && s[end] != '>'; {
		end++
	}
	a.lo, a.hi = int32(i), int32(end)
	return a, nameEnd, end
}

func (b *builder) scanStartTag(i int) int {
	var tok token
	i, ok := b.scanTag(&tok, i)
	if !ok {
		return i
	}
	if raw := b.startTag(&tok); raw != 0 {
		return b.scanRawText(raw, i)
	}
	return i
}

func (b *builder) scanEndTag(i int) int {
	if top := b.top().tag; b.overflow == 0 && closesAtOnce(top) { // nearly always, the open element ends
		if name := tagNames[top]; strings.HasPrefix(b.src[i:], name) && strings.HasPrefix(b.src[i+len(name):], ">") {
			b.closeTop()
			return i + len(name) + 1
		}
	}
	var tok token
	i, ok := b.scanTag(&tok, i)
	b.tree.attrs = b.tree.attrs[:tok.firstAttr]
	if ok {
		b.endTag(&tok)
	}
	return i
}

// scanComment passes the comment, doctype or CDATA section at i.
func (b *builder) scanComment(i int) int {
	s := b.src
	switch {
	case strings.HasPrefix(s[i:], "<!--/$-->"):
		b.boundary()
		return i + len("<!--/$-->")
	case strings.HasPrefix(s[i:], "<!--"):
		for end := indexFrom(s, i+4, '>'); end < len(s); end = indexFrom(s, end+1, '>') {
			if s[end-2:end] == "--" || end >= i+7 && s[end-3:end] == "--!" {
				return end + 1
			}
		}
		return len(s)
	case b.top().foreign && strings.HasPrefix(s[i:], "<![CDATA["):
		i += len("<![CDATA[")
		data, rest, _ := strings.Cut(s[i:], "]]>")
		b.addText(b.top().node, i, i+len(data), false)
		return len(s) - len(rest)
	}
	return min(indexFrom(s, i+2, '>')+1, len(s))
}

// scanRawText reads the content of element n, in which tags mean nothing, and its end tag.
func (b *builder) scanRawText(n ID, i int) int {
	s := b.src
	t := b.tree
	tag := t.Tag(n)
	end := len(s)
	switch tag {
	case Plaintext:
	case Script:
		end = scriptEnd(s, i)
	default:
		end = indexTag(s, i, "</", tag.String())
	}
	if tag == Noscript && b == &t.page {
		// What a reader without scripts sees is parsed apart, so that its faults stay inside it.
		t.noscript.build(t, n, i, end)
		b.disordered = b.disordered || t.noscript.disordered
	} else {
		b.addText(n, i, end, (tag == Title || tag == Textarea) && strings.Contains(s[i:end], "&"))
	}
	t.Nodes[n].End = ID(len(t.Nodes))
	if end == len(s) {
		return end
	}
	var closing token
	end, _ = b.scanTag(&closing, end+2)
	return end
}

// isTagAt reports whether s[i:] starts with the opening ("<" or "</") and the whole name.
func isTagAt(s string, i int, opening, name string) bool {
	end := i + len(opening) + len(name)
	return end < len(s) && s[i:i+len(opening)] == opening && strings.EqualFold(s[i+len(opening):end], name) &&
		(spaces[s[end]] || s[end] == '/' || s[end] == '>')
}

func indexTag(s string, i int, opening, name string) int {
	for i = indexFrom(s, i, '<'); i < len(s) && !isTagAt(s, i, opening, name); {
		i = indexFrom(s, i+1, '<')
	}
	return i
}

// scriptEnd finds a script's end tag. Inside "<!--", a script may write a
// whole script element, whose end tag does not count.
func scriptEnd(s string, i int) int {
	escaped := false
	nested := false
	for {
		next := indexFrom(s, i, '<')
		if escaped && strings.Contains(s[i:next], "-->") {
			escaped = false
			nested = false
		}
		switch {
		case next == len(s):
			return next
		case isTagAt(s, next, "</", "script"):
			if !nested {
				return next
			}
			nested = false
		case escaped:
			nested = nested || isTagAt(s, next, "<", "script")
		default:
			escaped = strings.HasPrefix(s[next:], "<!--")
		}
		i = next + 1
	}
}
