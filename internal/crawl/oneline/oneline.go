// Package oneline makes text from a site fit to store and show as one line:
// valid UTF-8, with no line break or other control character.
package oneline

import (
	"strings"
	"unicode"
)

// Collapse turns each run of spaces and control characters into one space, and
// trims the ends. The result is a copy, so it does not keep a page in memory.
func Collapse(text string) string {
	var line strings.Builder
	line.Grow(len(text))
	for word := range strings.FieldsFuncSeq(strings.ToValidUTF8(text, ""), isGap) {
		if line.Len() > 0 {
			line.WriteByte(' ')
		}
		line.WriteString(word)
	}
	return line.String()
}

func isGap(r rune) bool { return unicode.IsSpace(r) || unicode.IsControl(r) }

// ReplaceControls turns each control character into a space, and keeps all other spacing.
func ReplaceControls(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) {
			return ' '
		}
		return r
	}, text)
}

// Shorten fits text into limit code points, of which the last is an ellipsis if it was cut.
// Line breaks and tabs become spaces, and other control characters are dropped.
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
