package document

import (
	"strings"

	"golang.org/x/net/html"

	"github.com/drover/drover/internal/crawl/oneline"
)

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

// StripTags turns a fragment of HTML into one line of plain text.
func StripTags(markup string) string {
	if !strings.ContainsAny(markup, "<&") {
		return oneline.Collapse(markup)
	}
	var text strings.Builder
	tokens := html.NewTokenizer(strings.NewReader(markup))
	for hidden := false; ; {
		switch kind := tokens.Next(); kind {
		case html.ErrorToken:
			return oneline.Collapse(text.String())
		case html.TextToken:
			if !hidden {
				text.Write(tokens.Text())
			}
		default:
			name, _ := tokens.TagName()
			hidden = kind == html.StartTagToken && (string(name) == "script" || string(name) == "style")
			switch string(name) {
			case "a", "b", "i", "em", "strong", "code", "span", "sub", "sup":
			default:
				text.WriteByte(' ')
			}
		}
	}
}
