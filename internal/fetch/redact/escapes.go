package redact

import (
	"bytes"
	"html"
	"strconv"
	"strings"
	"unicode/utf16"
)

// maxEscapeLength is that of the longest entity of HTML.
const maxEscapeLength = len("&CounterClockwiseContourIntegral;")

// escapes are those of HTML, URLs, JSON, JavaScript and Markdown.
var escapes = newLayer(`&%\`, func(text []byte) (int, string) {
	switch text[0] {
	case '&':
		return entity(text)
	case '%':
		return hexByte(text, len("%"))
	}
	return backslashed(text)
})

func entity(text []byte) (int, string) {
	end := 1
	for end < min(len(text), maxEscapeLength) && (isAlphanumeric(text[end]) || end == 1 && text[end] == '#') {
		end++
	}
	if end < len(text) && text[end] == ';' {
		end++
	} else if end < 3 || text[1] != '#' { // only a number may go without its semicolon
		return 0, ""
	}
	written := string(text[:end])
	meaning := html.UnescapeString(written)
	if meaning == written {
		return 0, ""
	}
	return end, meaning
}

func hexByte(text []byte, from int) (int, string) {
	value, ok := hexAt(text, from, 2)
	if !ok {
		return 0, ""
	}
	return from + 2, string([]byte{byte(value)})
}

func hexAt(text []byte, from, digits int) (rune, bool) {
	if len(text) < from+digits || !isHexDigit(text[from]) {
		return 0, false
	}
	value, err := strconv.ParseUint(string(text[from:from+digits]), 16, 16)
	return rune(value), err == nil
}

func isHexDigit(c byte) bool { return isDigit(c) || 'a' <= c|0x20 && c|0x20 <= 'f' }

func backslashed(text []byte) (int, string) {
	if len(text) < 2 {
		return 0, ""
	}
	c := text[1]
	if control := strings.IndexByte("nrt", c); control >= 0 {
		return 2, "\n\r\t"[control : control+1]
	}
	switch {
	case c == 'x':
		return hexByte(text, len(`\x`))
	case c == 'u':
		return codePoint(text)
	case c > ' ' && c <= '~' && !isAlphanumeric(c):
		return 2, string(text[1:2])
	}
	return 0, ""
}

// codePoint reads \uXXXX, or a surrogate pair of them.
func codePoint(text []byte) (int, string) {
	const length = len(`\uXXXX`)
	first, ok := hexAt(text, 2, 4)
	if !ok {
		return 0, ""
	}
	if utf16.IsSurrogate(first) && bytes.HasPrefix(text[length:], []byte(`\u`)) {
		if second, ok := hexAt(text, length+2, 4); ok {
			return 2 * length, string(utf16.DecodeRune(first, second))
		}
	}
	return length, string(first)
}

// withoutOpenEscape is the length of text before an escape or tag that may have been cut.
func withoutOpenEscape(text []byte) int {
	tail := max(0, len(text)-maxEscapeLength)
	if i := bytes.LastIndexAny(text[tail:], `&%\<`); i >= 0 {
		return tail + i
	}
	return len(text)
}
