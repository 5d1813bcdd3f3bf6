package crawl

import (
	"strings"
	"unicode"
)

// Shorten makes text from a site fit a field: one line of valid UTF-8 without
// control characters, cut to at most limit code points.
func Shorten(text string, limit int) string {
	var line []rune
	for _, r := range strings.TrimSpace(text) {
		switch {
		case len(line) == limit:
			return string(line[:limit-1]) + "…"
		case unicode.IsSpace(r) && unicode.IsControl(r):
			line = append(line, ' ')
		case !unicode.IsControl(r):
			line = append(line, r)
		}
	}
	return string(line)
}
