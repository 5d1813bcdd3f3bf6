package markdown

import (
	"regexp"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/text"

	"github.com/drover/drover/internal/convert/document"
	"github.com/drover/drover/internal/crawl/oneline"
)

var (
	frontMatter      = regexp.MustCompile(`(?s)^---\r?\n(.*?\n)---\r?\n`)
	frontMatterTitle = regexp.MustCompile(`(?m)^title:[ \t]*["']?([^>|\s].*?)["']?\s*$`)
)

// titleOf is the title in a page's front matter, else its first level-one
// heading, else its first heading, else "". It looks at the start of the page only.
func titleOf(page []byte) string {
	source := document.WithoutCutRune(page[:min(len(page), 2*pieceBytes)])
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
