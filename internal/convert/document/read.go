package document

import (
	"bytes"
	"context"
	"io"

	"github.com/drover/drover/internal/crawl/weburl"
)

// MaxText is the most bytes of Markdown from one document. Decoding can triple a body.
const MaxText = 32 << 20

// Content is what is read from a document that is neither HTML nor PDF.
type Content struct {
	Title    string
	Markdown []byte
	Links    []weburl.URL
	// Truncated says that the Markdown was cut at a limit, and MoreLinks that links were left unread at one.
	Truncated, MoreLinks bool
}

// Read converts the decoded text of Markdown, a feed or plain text. The result
// may share text's memory. The only error is ctx's.
func Read(ctx context.Context, text []byte, kind Kind, base weburl.URL) (Content, error) {
	content := Content{Markdown: text}
	if len(text) > MaxText {
		content.Markdown, content.Truncated = withoutCutRune(text[:MaxText]), true
	}
	switch kind {
	case Markdown:
		content.Title = MarkdownTitle(text)
		content.Links, content.MoreLinks = markdownLinks(ctx, text, base)
	case Feed:
		// A broken feed is still text.
		if feed, err := readFeed(ctx, text, base); err == nil {
			content = feed
		}
	default:
	}
	if err := ctx.Err(); err != nil {
		return Content{}, err
	}
	return content, nil
}

// Memory is an upper estimate of the heap that Decode needs for a body of this size, and
// Read after it if the kind is one of Read's. It includes their results.
func Memory(size int, kind Kind) int64 {
	const (
		fixed    = 64 << 10
		parsers  = 24 << 20 // for one tag or piece of Markdown at a time
		linkList = weburl.MaxKeptBytes + 8<<20
	)
	n := int64(size)
	decoded := fixed + 3*n
	switch kind {
	case Markdown:
		return decoded + min(32*n, parsers+linkList)
	case Feed:
		return decoded + min(32*n, parsers+linkList+3*maxListBytes)
	case HTML:
		return decoded + min(16*n, parsers) // the search for a charset
	default:
		return decoded
	}
}

// stoppable reads text until its context ends.
type stoppable struct {
	ctx  context.Context
	text *bytes.Reader
}

func untilDone(ctx context.Context, text []byte) io.Reader {
	return stoppable{ctx, bytes.NewReader(text)}
}

func (r stoppable) Read(p []byte) (int, error) {
	if err := r.ctx.Err(); err != nil {
		return 0, err
	}
	return r.text.Read(p)
}
