package extract

import (
	"bytes"
	"context"
	"strings"
	"unicode"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/extension"
	goldmarkhtml "github.com/yuin/goldmark/renderer/html"
	"golang.org/x/net/html"

	"github.com/drover/drover/internal/convert/document"
	"github.com/drover/drover/internal/crawl/weburl"
)

const prose = "<p>The harbour office keeps a record of every boat that ties up, and this page explains how that record is kept.</p>"

// fataler is what testing.T, testing.B and rapid.T share.
type fataler interface {
	Helper()
	Fatal(...any)
}

func extractor(t fataler, o Options) *Extractor {
	t.Helper()
	e, err := New(o)
	if err != nil {
		t.Fatal(err)
	}
	return e
}

func address(t fataler) weburl.URL {
	t.Helper()
	u, err := weburl.Parse("https://h.test/d/page")
	if err != nil {
		t.Fatal(err)
	}
	return u
}

func convert(t fataler, o Options, src string) document.Document {
	t.Helper()
	return run(t, extractor(t, o), []byte(src))
}

func run(t fataler, e *Extractor, src []byte) document.Document {
	t.Helper()
	doc, err := e.Extract(context.Background(), src, address(t))
	if err != nil {
		t.Fatal(err)
	}
	return doc
}

// parseBack renders Markdown as GitHub would, and parses the result.
func parseBack(t fataler, markdown []byte) *html.Node {
	t.Helper()
	var rendered bytes.Buffer
	gfm := goldmark.New(
		goldmark.WithExtensions(extension.Table, extension.Strikethrough, extension.TaskList, extension.Footnote),
		goldmark.WithRendererOptions(goldmarkhtml.WithUnsafe()))
	if err := gfm.Convert(markdown, &rendered); err != nil {
		t.Fatal(err)
	}
	root, err := html.Parse(&rendered)
	if err != nil {
		t.Fatal(err)
	}
	return root
}

func textOf(root *html.Node) string {
	var text strings.Builder
	for n := range root.Descendants() {
		if n.Type == html.TextNode {
			text.WriteString(n.Data)
		}
	}
	return text.String()
}

// lettersOf leaves out digits too, since footnotes are numbered afresh.
func lettersOf(root *html.Node) string {
	return strings.Join(strings.FieldsFunc(textOf(root), func(r rune) bool { return !unicode.IsLetter(r) }), "")
}
