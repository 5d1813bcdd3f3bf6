package dom

import (
	"strings"

	"golang.org/x/net/html"
)

// referenceSteps is the work of resolving an uncommon character reference.
const referenceSteps = 16

// appendDecoded appends s with its character references resolved.
func appendDecoded(dst []byte, s string, inAttribute bool) []byte {
	for {
		start := strings.IndexByte(s, '&')
		if start < 0 {
			return append(dst, s...)
		}
		end := start + 1
		for end < len(s) && (isLetter(s[end]) || s[end]-'0' < 10 || s[end] == '#' && end == start+1) {
			end++
		}
		if end < len(s) && s[end] == ';' {
			end++
		}
		reference := s[start:end]
		text := resolve(reference)
		if inAttribute && !strings.HasPrefix(reference, "&#") && isQueryText(reference, text, s[end:]) {
			text = reference
		}
		dst = append(append(dst, s[:start]...), text...)
		s = s[end:]
	}
}

// isQueryText reports whether what looks like a named reference is rather part
// of a URL, as in "?a=1&copy=2" and "?a=1&region".
func isQueryText(reference, resolved, rest string) bool {
	last := reference[len(reference)-1]
	partlyResolved := len(resolved) > 1 && resolved[len(resolved)-1] == last
	return partlyResolved || last != ';' && strings.HasPrefix(rest, "=")
}

// resolve answers the commonest references without allocating.
func resolve(reference string) string {
	switch reference {
	case "&amp;", "&#038;":
		return "&"
	case "&lt;":
		return "<"
	case "&gt;":
		return ">"
	case "&quot;":
		return `"`
	case "&nbsp;", "&#160;":
		return "\u00a0"
	case "&#39;", "&#039;", "&#x27;":
		return "'"
	case "&rsquo;", "&#8217;":
		return "’"
	case "&copy;", "&#169;":
		return "©"
	case "&#8203;":
		return "\u200b"
	}
	return html.UnescapeString(reference)
}
