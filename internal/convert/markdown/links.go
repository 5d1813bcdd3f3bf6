package markdown

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"io"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"
	"golang.org/x/net/html"

	"github.com/drover/drover/internal/convert/document"
	"github.com/drover/drover/internal/convert/markdown/fence"
	"github.com/drover/drover/internal/crawl/oneline"
	"github.com/drover/drover/internal/crawl/weburl"
)

// Markdown is parsed a piece at a time, since a syntax tree is many times the
// size of its text and some inputs take quadratic time. A piece ends at a blank
// line after pieceBytes, or at any line after twice that.
const pieceBytes = 8 << 10

// anySize gives a stream, whose size is not known, the largest budget.
const anySize = 1 << 30

// longestFence keeps a fence that is opened again from filling each piece.
const longestFence = 80

// maxParseTime ends a file made of such inputs. Ordinary text parses at some 10 MB a second.
const maxParseTime = 5 * time.Second

var (
	// bareURL, unlike goldmark's own pattern, accepts any host.
	bareURL = regexp.MustCompile("^https?://[^\\s<>\"`\\]|]+")

	markdownParser = parser.NewParser(
		parser.WithBlockParsers(parser.DefaultBlockParsers()...),
		parser.WithParagraphTransformers(parser.DefaultParagraphTransformers()...),
		parser.WithInlineParsers(append(parser.DefaultInlineParsers(),
			util.Prioritized(extension.NewLinkifyParser(extension.WithLinkifyURLRegexp(bareURL)), 999))...),
	)

	errTooSlow = errors.New("the Markdown took too long to parse; the rest was not read")
)

// distinctLinks lists the distinct web links of a Markdown page, up to document.MaxLinks.
func distinctLinks(ctx context.Context, text []byte, base weburl.URL) (links []weburl.URL, more bool) {
	found := document.LinkSet{Budget: new(weburl.NewBudget(len(text)))}
	// The only errors are limits and ctx's, and the links before them stand.
	err := scanLinks(document.NewReader(ctx, text), base, maxParseTime, found.Budget, func(link document.Link) error { return found.Add(link.URL) })
	return found.URLs, err != nil
}

// ScanLinks streams the inline, reference, bare and HTML links of UTF-8
// Markdown, repeats included. Images and code hold none. It stops at the first
// error from r or visit, or after five seconds of parsing, or with weburl.ErrBudget.
func ScanLinks(r io.Reader, base weburl.URL, visit func(document.Link) error) error {
	return scanLinks(r, base, maxParseTime, new(weburl.NewBudget(anySize)), visit)
}

func scanLinks(r io.Reader, base weburl.URL, timeLeft time.Duration, budget *weburl.Budget, visit func(document.Link) error) error {
	lines := bufio.NewReaderSize(r, 2*pieceBytes)
	var piece []byte
	var code codeBlock
	for {
		line, readErr := lines.ReadSlice('\n')
		if errors.Is(readErr, bufio.ErrBufferFull) {
			readErr = nil
		}
		if readErr == nil || errors.Is(readErr, io.EOF) {
			piece = append(piece, line...)
		}
		code.advance(line)
		if readErr == nil && len(piece) < 2*pieceBytes && (len(piece) < pieceBytes || !util.IsBlank(line)) {
			continue
		}
		if timeLeft < 0 {
			return errTooSlow
		}
		started := time.Now()
		links := linksOf(piece)
		timeLeft -= time.Since(started)
		for _, link := range links {
			if u, err := budget.Resolve(base, link.href); err == nil {
				if err := visit(document.Link{URL: u, Title: link.title}); err != nil {
					return err
				}
			}
		}
		switch {
		case errors.Is(readErr, io.EOF) && budget.Exceeded:
			return weburl.ErrBudget
		case errors.Is(readErr, io.EOF):
			return nil
		case readErr != nil:
			return readErr
		}
		// A code block that the cut divides is opened again.
		piece = append(append(piece[:0], code.opening...), '\n')
	}
}

// codeBlock is the fenced block that the lines so far have left open, or zero.
type codeBlock struct {
	fence fence.Fence
	// opening is the fence's line up to its last mark, with the list or quotation that it stands in.
	opening []byte
}

func (b *codeBlock) advance(line []byte) {
	found, info := fence.Parse(line)
	switch {
	case found.IsZero():
	case b.fence.IsZero():
		*b = codeBlock{found, bytes.Clone(line[:min(found.Indent+found.Length, longestFence)])}
	case b.fence.ClosedBy(found, info):
		*b = codeBlock{}
	}
}

type rawLink struct{ href, title string }

func linksOf(source []byte) (links []rawLink) {
	if !bytes.Contains(source, []byte("](")) && !bytes.Contains(source, []byte("]:")) &&
		!bytes.Contains(source, []byte("://")) && !bytes.Contains(source, []byte("href")) {
		return nil
	}
	state := parser.NewContext()
	root := markdownParser.Parse(text.NewReader(source), parser.WithContext(state))
	used := map[string]string{} // many links can share one long definition, which is unescaped once
	use := func(destination []byte) string {
		href, known := used[string(destination)]
		if !known {
			href = unescape(destination)
			used[string(destination)] = href
		}
		return href
	}
	_ = ast.Walk(root, func(node ast.Node, entering bool) (ast.WalkStatus, error) {
		if !entering {
			return ast.WalkContinue, nil
		}
		switch node := node.(type) {
		case *ast.Link:
			links = append(links, rawLink{use(node.Destination), plainText(node, source)})
			return ast.WalkSkipChildren, nil
		case *ast.Image:
			use(node.Destination)
		case *ast.AutoLink:
			if node.AutoLinkType == ast.AutoLinkURL {
				links = append(links, rawLink{href: string(node.URL(source))})
			}
		case *ast.RawHTML:
			links = append(links, anchorsOf(node.Segments.Value(source))...)
		case *ast.HTMLBlock:
			links = append(links, anchorsOf(node.Lines().Value(source))...)
		}
		return ast.WalkContinue, nil
	})
	// A definition may serve a link in another piece. A footnote looks like one.
	definitions := state.References()
	slices.SortFunc(definitions, func(a, b parser.Reference) int { return bytes.Compare(a.Label(), b.Label()) })
	for _, definition := range definitions {
		href := definition.Destination()
		_, isUsed := used[string(href)]
		if !isUsed && !bytes.HasPrefix(definition.Label(), []byte("^")) && bytes.ContainsAny(href, "/.") {
			links = append(links, rawLink{href: unescape(href)})
		}
	}
	return links
}

func anchorsOf(markup []byte) (links []rawLink) {
	if !bytes.Contains(markup, []byte("href")) {
		return nil
	}
	tokens := html.NewTokenizer(bytes.NewReader(markup))
	for tokens.Next() != html.ErrorToken {
		token := tokens.Token()
		for _, attribute := range token.Attr {
			if attribute.Key == "href" && token.Data != "link" && token.Data != "base" {
				links = append(links, rawLink{href: attribute.Val})
			}
		}
	}
	return links
}

func unescape(raw []byte) string {
	return string(util.ResolveEntityNames(util.ResolveNumericReferences(util.UnescapePunctuations(raw))))
}

func plainText(parent ast.Node, source []byte) string {
	var out strings.Builder
	_ = ast.Walk(parent, func(node ast.Node, entering bool) (ast.WalkStatus, error) {
		if leaf, ok := node.(*ast.Text); ok && entering {
			if leaf.IsRaw() {
				out.Write(leaf.Value(source))
			} else {
				out.WriteString(unescape(leaf.Value(source)))
			}
			if leaf.SoftLineBreak() || leaf.HardLineBreak() {
				out.WriteByte(' ')
			}
		}
		return ast.WalkContinue, nil
	})
	return oneline.Collapse(out.String())
}
