package passage

import (
	"context"
	"iter"

	"github.com/drover/drover/internal/convert/markdown/fence"
)

const (
	// A passage ends at a blank line once it has enoughText bytes of text, and at
	// any line after mostText. With mostMarkdown code points it ends however much
	// of it is link targets, so that a short read from its offset shows all of it.
	enoughText   = 600
	mostText     = 1000
	mostMarkdown = 1100
)

// Passage is a few paragraphs under one heading.
type Passage struct {
	Offset, End int
	// InCode is set if it begins inside a code block.
	InCode bool
	// Heading is the nearest one at or before Offset.
	Heading string
	// Text has no Markdown syntax and no link targets. The next passage overwrites it.
	Text []byte
}

// Worth is 1 for prose, and falls toward a half for a passage that is mostly link
// targets: an index or a table of contents names many things and explains none.
func (p Passage) Worth() float64 {
	return min(1, 0.5+float64(countRunes(p.Text))/float64(p.End-p.Offset))
}

// split cuts Markdown that starts at a bookmark into passages, and moves the bookmark
// along. It stops early if ctx ends.
func split(ctx context.Context, markdown []byte, at *Bookmark) iter.Seq[Passage] {
	return func(yield func(Passage) bool) {
		p := Passage{Heading: at.heading}
		flush := func() bool {
			ok := len(p.Text) == 0 || yield(p)
			p.Text = p.Text[:0]
			return ok
		}
		for l := range lines(ctx, markdown, &at.position) {
			if (l.kind == title || l.kind == markup && len(p.Text) >= enoughText) && !flush() {
				return
			}
			if l.kind == markup {
				continue
			}
			if l.kind == title {
				p.Heading = headingText(l.text)
				at.heading = p.Heading
			}
			for text, offset := l.text, l.offset; len(text) > 0 && ctx.Err() == nil; {
				if (len(p.Text) >= mostText || offset-p.Offset >= mostMarkdown) && !flush() {
					return
				}
				if len(p.Text) == 0 {
					p.Offset = offset
					p.InCode = l.kind == code
				}
				var n int
				p.Text, n = appendPiece(p.Text, text, l.kind)
				offset += countRunes(text[:n])
				text = text[n:]
				p.End = offset
				if len(text) == 0 {
					p.Text = append(p.Text, '\n')
					p.End = l.end
				}
			}
		}
		flush()
	}
}

// Text returns the plain text of a passage, given its own stretch of Markdown.
func Text(markdown []byte, inCode bool) (plain []byte) {
	var open fence.Fence
	if inCode {
		// The real fence is out of sight; this is the usual one, at any depth.
		open = fence.Fence{Mark: '`', Length: 3, Indent: len(markdown)}
	}
	for l := range lines(context.Background(), markdown, &position{open: open}) {
		if l.kind == markup {
			continue
		}
		for text := l.text; len(text) > 0; {
			var n int
			plain, n = appendPiece(plain, text, l.kind)
			text = text[n:]
		}
		plain = append(plain, '\n')
	}
	return plain
}
