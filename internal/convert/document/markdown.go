package document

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

	"github.com/drover/drover/internal/crawl/oneline"
	"github.com/drover/drover/internal/crawl/weburl"
)

// MaxLinks is the most links taken from one Markdown page or feed.
const MaxLinks = 50_000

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

	frontMatter      = regexp.MustCompile(`(?s)^---\r?\n(.*?\n)---\r?\n`)
	frontMatterTitle = regexp.MustCompile(`(?m)^title:[ \t]*["']?([^>|\s].*?)["']?\s*$`)
	errTooSlow       = errors.New("the Markdown took too long to parse; the rest was not read")
	errEnoughLinks   = errors.New("enough links")
)

// Link is a web link and the text that labels it, if any.
type Link struct {
	URL   weburl.URL
	Title string
}

// linkSet keeps the first MaxLinks distinct URLs, in order.
type linkSet struct {
	urls   []weburl.URL
	seen   map[weburl.URL]bool
	budget *weburl.Budget
}

func (s *linkSet) add(u weburl.URL) error {
	if s.seen[u] {
		return nil
	}
	if len(s.urls) == MaxLinks || !s.budget.Keep(u) {
		return errEnoughLinks
	}
	if s.seen == nil {
		s.seen = map[weburl.URL]bool{}
	}
	s.seen[u] = true
	s.urls = append(s.urls, u)
	return nil
}

// markdownLinks lists the distinct web links of a Markdown page, up to MaxLinks.
func markdownLinks(ctx context.Context, text []byte, base weburl.URL) (links []weburl.URL, more bool) {
	found := linkSet{budget: new(weburl.NewBudget(len(text)))}
	// The only errors are limits and ctx's, and the links before them stand.
	err := scanMarkdown(untilDone(ctx, text), base, maxParseTime, found.budget, func(link Link) error { return found.add(link.URL) })
	return found.urls, err != nil
}

// ScanMarkdown streams the inline, reference, bare and HTML links of UTF-8
// Markdown, repeats included. Images and code hold none. It stops at the first
// error from r or visit, or after five seconds of parsing, or with weburl.ErrBudget.
func ScanMarkdown(r io.Reader, base weburl.URL, visit func(Link) error) error {
	return scanMarkdown(r, base, maxParseTime, new(weburl.NewBudget(anySize)), visit)
}

func scanMarkdown(r io.Reader, base weburl.URL, timeLeft time.Duration, budget *weburl.Budget, visit func(Link) error) error {
	lines := bufio.NewReaderSize(r, 2*pieceBytes)
	var piece, fence []byte
	for {
		line, readErr := lines.ReadSlice('\n')
		if errors.Is(readErr, bufio.ErrBufferFull) {
			readErr = nil
		}
		if readErr == nil || errors.Is(readErr, io.EOF) {
			piece = append(piece, line...)
		}
		fence = fenceAfter(fence, line)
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
				if err := visit(Link{URL: u, Title: link.title}); err != nil {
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
		piece = append(append(piece[:0], fence[:min(len(fence), longestFence)]...), '\n')
	}
}

// fenceAfter returns the code fence that is open after line, given the one open before it.
func fenceAfter(open, line []byte) []byte {
	line = bytes.TrimSpace(line)
	if !bytes.HasPrefix(line, []byte("```")) && !bytes.HasPrefix(line, []byte("~~~")) {
		return open
	}
	info := bytes.TrimLeft(line, string(line[:1]))
	switch marker := line[:len(line)-len(info)]; {
	case open == nil && !bytes.Contains(info, []byte("`")):
		return bytes.Clone(marker)
	case len(info) == 0 && bytes.HasPrefix(marker, open):
		return nil
	}
	return open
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

// MarkdownTitle is the title in a page's front matter, else its first level-one
// heading, else its first heading, else "". It looks at the start of the page only.
func MarkdownTitle(page []byte) string {
	source := withoutCutRune(page[:min(len(page), 2*pieceBytes)])
	if matter := frontMatter.FindSubmatch(source); matter != nil {
		if title := frontMatterTitle.FindSubmatch(matter[1]); title != nil {
			return oneline.Collapse(string(title[1]))
		}
		source = source[len(matter[0]):]
	}
	first := ""
	for node := markdownParser.Parse(text.NewReader(source)).FirstChild(); node != nil; node = node.NextSibling() {
		if heading, ok := node.(*ast.Heading); ok {
			if heading.Level == 1 {
				return plainText(heading, source)
			}
			if first == "" {
				first = plainText(heading, source)
			}
		}
	}
	return first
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

var (
	inlineEscaper = strings.NewReplacer(`\`, `\\`, "[", `\[`, "]", `\]`, "<", `\<`, "*", `\*`, "`", "\\`")
	targetEscaper = strings.NewReplacer(`\`, `\\`, "(", `\(`, ")", `\)`)
)

// InlineText writes a site's text as one line of Markdown that holds no link or markup.
func InlineText(text string) string { return inlineEscaper.Replace(oneline.Collapse(text)) }

// InlineLink writes a Markdown link, labelled with its URL if it has no title.
func InlineLink(title, url string) string {
	label := InlineText(title)
	if label == "" {
		label = InlineText(url)
	}
	return "[" + label + "](" + targetEscaper.Replace(url) + ")"
}
