package passage

import (
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Heading is one line of an outline.
type Heading struct {
	Level int
	// Heading is plain text, cut if it is some hundreds of characters long.
	Heading string
	Offset  int
}

// Outline lists the headings that have text. It is never nil.
func Outline(markdown []byte) []Heading {
	outline := []Heading{}
	for l := range lines(markdown, fence{}) {
		if l.kind != title {
			continue
		}
		if text := headingText(l.text); text != "" {
			outline = append(outline, Heading{Level: l.level, Heading: text, Offset: l.offset})
		}
	}
	return outline
}

func headingText(text []byte) string {
	var plain []byte
	for len(text) > 0 && len(plain) < pieceBytes {
		var n int
		plain, n = appendPiece(plain, text, title)
		text = text[n:]
	}
	// The pilcrow is what documentation generators label a heading's own link with.
	return strings.TrimRight(oneLine(string(plain)), "¶ ")
}

func oneLine(text string) string {
	return strings.Join(strings.FieldsFunc(text, func(r rune) bool { return unicode.IsSpace(r) || unicode.IsControl(r) }), " ")
}

// Section returns the range from a heading to the next of its level or above.
// The first exact match wins. Failing one, case, Markdown syntax and then numbering
// are ignored, and at last the beginning of just one heading will do.
func Section(markdown []byte, heading string) (start, end int, ok bool) {
	outline := Outline(markdown)
	i := findHeading(outline, heading)
	if i < 0 {
		return 0, 0, false
	}
	for _, next := range outline[i+1:] {
		if next.Level <= outline[i].Level {
			return outline[i].Offset, next.Offset, true
		}
	}
	return outline[i].Offset, utf8.RuneCount(markdown), true
}

var numbering = regexp.MustCompile(`^(?:(?:chapter|section|part|appendix|step) )?(?:\d+(?:\.\d+)*[.):]?|(?:[a-z]|[ivx]+)(?:\.\d+)*[.):]) `)

func findHeading(outline []Heading, wanted string) int {
	level, text := hashHeading([]byte(strings.TrimSpace(wanted)))
	loose := strings.ToLower(headingText(text))
	bare := numbering.ReplaceAllString(loose, "")
	best, bestFit := -1, 0
	prefixed, prefixes := -1, 0
	for i, h := range outline {
		if h.Heading == wanted {
			return i
		}
		lower := strings.ToLower(h.Heading)
		if loose == "" || !strings.Contains(lower, bare) {
			continue
		}
		fit := 0
		switch unnumbered := numbering.ReplaceAllString(lower, ""); {
		case lower == loose:
			fit = 4
		case unnumbered == bare:
			fit = 2
		case strings.HasPrefix(lower, loose) || strings.HasPrefix(unnumbered, loose):
			prefixed, prefixes = i, prefixes+1
		}
		if fit > 0 && h.Level == level {
			fit++
		}
		if fit > bestFit {
			best, bestFit = i, fit
		}
	}
	if best < 0 && prefixes == 1 {
		return prefixed
	}
	return best
}
