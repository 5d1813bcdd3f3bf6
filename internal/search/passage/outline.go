package passage

import (
	"context"
	"errors"
	"iter"
	"regexp"
	"strings"

	"github.com/drover/drover/internal/crawl/oneline"
)

// headingPieces bounds the reading of a heading that is all syntax.
const headingPieces = 16

// ErrNoHeading is for a section that the page does not have.
var ErrNoHeading = errors.New("no such heading")

// Heading is one line of an outline.
type Heading struct {
	Level int
	// Heading is plain text, cut if it is some hundreds of characters long.
	Heading string
	Offset  int
}

// Outline yields the headings that have text, from an offset on. If ctx ends, it
// yields that error and stops.
func Outline(ctx context.Context, markdown []byte, from int) iter.Seq2[Heading, error] {
	return func(yield func(Heading, error) bool) {
		for l := range lines(ctx, markdown, &position{}) {
			if l.kind != title || l.offset < from {
				continue
			}
			if text := headingText(l.text); text != "" && !yield(Heading{Level: l.level, Heading: text, Offset: l.offset}, nil) {
				return
			}
		}
		if ctx.Err() != nil {
			yield(Heading{}, ctx.Err())
		}
	}
}

func headingText(text []byte) string {
	var plain []byte
	for i := 0; i < headingPieces && len(text) > 0 && len(plain) < pieceBytes; i++ {
		var n int
		plain, n = appendPiece(plain, text, title)
		text = text[n:]
	}
	// The pilcrow is what documentation generators label a heading's own link with.
	return strings.TrimRight(oneline.Collapse(string(plain)), "¶ ")
}

// Section returns the range from a heading to the next of its level or above.
// The first exact match wins. Failing one, case, Markdown syntax and then numbering
// are ignored, and at last the beginning of just one heading will do.
// The error is ErrNoHeading or ctx's.
func Section(ctx context.Context, markdown []byte, heading string) (start, end int, _ error) {
	found, err := findHeading(Outline(ctx, markdown, 0), heading)
	if err != nil {
		return 0, 0, err
	}
	for next, err := range Outline(ctx, markdown, found.Offset+1) {
		if err != nil {
			return 0, 0, err
		}
		if next.Level <= found.Level {
			return found.Offset, next.Offset, nil
		}
	}
	return found.Offset, countRunes(markdown), nil
}

var numbering = regexp.MustCompile(`^(?:(?:chapter|section|part|appendix|step) )?(?:\d+(?:\.\d+)*[.):]?|(?:[a-z]|[ivx]+)(?:\.\d+)*[.):]) `)

func findHeading(outline iter.Seq2[Heading, error], wanted string) (Heading, error) {
	level, text := hashHeading([]byte(strings.TrimSpace(wanted)))
	loose := strings.ToLower(headingText(text))
	bare := numbering.ReplaceAllString(loose, "")
	var best, prefixed Heading
	bestFit := 0
	prefixes := 0
	for h, err := range outline {
		if err != nil || h.Heading == wanted {
			return h, err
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
			prefixed = h
			prefixes++
		}
		if fit > 0 && h.Level == level {
			fit++
		}
		if fit > bestFit {
			best = h
			bestFit = fit
		}
	}
	switch {
	case bestFit > 0:
		return best, nil
	case prefixes == 1:
		return prefixed, nil
	}
	return Heading{}, ErrNoHeading
}
