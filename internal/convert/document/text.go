package document

import (
	"bytes"
	"context"
	"io"
)

// MaxText is the most bytes of Markdown from one document. Decoding can triple a body.
const MaxText = 32 << 20

// ParserMemory is the most that a parser takes for one tag, or one piece of Markdown.
const ParserMemory = 24 << 20

// DecodeMemory is an upper estimate of the heap that a body takes as UTF-8.
func DecodeMemory(body []byte) int64 { return 64<<10 + 3*int64(len(body)) }

// Verbatim returns the document whose Markdown is text itself, up to MaxText.
func Verbatim(text []byte) Document {
	if len(text) > MaxText {
		return Document{Markdown: WithoutCutRune(text[:MaxText]), Truncated: true}
	}
	return Document{Markdown: text}
}

// NewReader returns a reader of text that fails once ctx has ended.
func NewReader(ctx context.Context, text []byte) io.Reader {
	return contextReader{ctx, bytes.NewReader(text)}
}

type contextReader struct {
	ctx  context.Context
	text *bytes.Reader
}

func (r contextReader) Read(p []byte) (int, error) {
	if err := r.ctx.Err(); err != nil {
		return 0, err
	}
	return r.text.Read(p)
}
