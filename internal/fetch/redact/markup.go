package redact

import (
	"bytes"
	"unicode"
	"unicode/utf8"
)

// markup is what can stand inside a word and not be read: inline tags, comments,
// Markdown's emphasis and links, invisible characters, and the breaks of a wrapped line.
var markup = newLayer("<*`~[]\\\r\n\xc2\xe2\xef", func(text []byte) (int, string) {
	switch text[0] {
	case '<':
		return inlineTag(text), ""
	case ']':
		if bytes.HasPrefix(text, []byte("](")) {
			return max(1, lengthThrough(text, 2, ')', ")] \n")), ""
		}
	case '\\':
		if !bytes.HasPrefix(text, []byte("\\\n")) {
			return 0, ""
		}
	}
	r, length := utf8.DecodeRune(text)
	if r >= utf8.RuneSelf && !unicode.Is(unicode.Cf, r) {
		return 0, ""
	}
	return length, ""
})

var inlineTags = wordSet(`a abbr b bdi bdo big br cite code data del dfn em font i ins kbd mark nobr q s samp small span strike strong sub sup time tt u var wbr`)

// inlineTag returns the length of the inline tag or comment that text begins with, or 0.
func inlineTag(text []byte) int {
	length := lengthThrough(text, 1, '>', "<>")
	if length == 0 || text[1] == '!' {
		return length
	}
	name := bytes.TrimPrefix(text[1:length], []byte("/"))
	name = name[:bytes.IndexAny(name, " \t\r\n/>")]
	if !inlineTags[string(bytes.ToLower(name))] {
		return 0
	}
	return length
}
