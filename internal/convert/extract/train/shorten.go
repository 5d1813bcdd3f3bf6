package main

import (
	"strings"

	"golang.org/x/net/html"

	"github.com/drover/drover/internal/convert/extract/corpus"
)

// shorten cuts the middle out of an article, from both its HTML and its label, to leave about
// this many words. WCXB's articles are mostly long guides, which outweigh all that surrounds
// them. A news story does not, and the model must not count on it.
func shorten(p corpus.Page, words int) (corpus.Page, bool) {
	root, err := html.Parse(strings.NewReader(p.HTML))
	if err != nil {
		return p, false
	}
	const bytesPerWord = 6
	label := " " + strings.Join(tokens(p.Text), " ") + " "
	var first, last paragraph
	for _, candidate := range labelledParagraphs(root, label) {
		if first.node == nil || first.end < words*bytesPerWord*2/3 {
			first = candidate
		} else if candidate.node.Parent == first.node.Parent && (last.node == nil || len(label)-candidate.start > words*bytesPerWord/3) {
			last = candidate
		}
	}
	if last.node == nil || 2*(last.start-first.end) < len(label) {
		return p, false
	}
	for first.node.NextSibling != last.node {
		first.node.Parent.RemoveChild(first.node.NextSibling)
	}
	var source strings.Builder
	if err := html.Render(&source, root); err != nil {
		return p, false
	}
	return corpus.Page{URL: p.URL, Type: shortened, HTML: source.String(), Text: label[:first.end] + label[last.start:]}, true
}

// shortened is the type of the pages that shorten makes.
const shortened = "shortened"

// paragraph is a p element, and where its words are in the label.
type paragraph struct {
	node       *html.Node
	start, end int
}

// labelledParagraphs finds the paragraphs that the label has, in its order.
func labelledParagraphs(root *html.Node, label string) (found []paragraph) {
	const shortest = 60 // bytes
	end := 0
	for n := range root.Descendants() {
		if n.Type != html.ElementNode || n.Data != "p" {
			continue
		}
		var text strings.Builder
		for inner := range n.Descendants() {
			if inner.Type == html.TextNode {
				text.WriteString(inner.Data)
			}
		}
		words := " " + strings.Join(tokens(text.String()), " ")
		if at := strings.Index(label[end:], words); at >= 0 && len(words) >= shortest {
			found = append(found, paragraph{n, end + at, end + at + len(words)})
			end += at + len(words)
		}
	}
	return found
}
