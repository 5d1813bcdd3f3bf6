// Package extract turns a web page into Markdown, metadata and links.
package extract

import (
	"bytes"
	"fmt"
	"strings"

	"github.com/andybalholm/cascadia"
	"golang.org/x/net/html"

	"github.com/drover/drover/internal/weburl"
)

// Extractor converts pages. It is safe for concurrent use.
type Extractor struct{}

// New checks the options and returns an Extractor for them.
func New(o Options) (*Extractor, error) {
	for _, s := range append(append([]string{o.Target}, o.Include...), o.Exclude...) {
		if _, err := cascadia.ParseGroup(s); s != "" && err != nil {
			return nil, fmt.Errorf("%q is not a CSS selector: %w", s, err)
		}
	}
	return &Extractor{}, nil
}

// Extract reads src, the decoded HTML of page.
func (*Extractor) Extract(src []byte, page weburl.URL) Document {
	var d Document
	root, err := html.Parse(bytes.NewReader(src))
	if err != nil {
		return d
	}
	seen := map[weburl.URL]bool{}
	for n := range root.Descendants() {
		for _, a := range n.Attr {
			if u, err := page.Resolve(a.Val); n.Data == "a" && a.Key == "href" && err == nil && !seen[u] {
				seen[u] = true
				d.Links = append(d.Links, u)
			}
		}
		if text := strings.TrimSpace(n.Data); n.Type == html.TextNode && text != "" {
			switch n.Parent.Data {
			case "title":
				d.Title = text
			case "script", "style":
			default:
				d.Markdown = append(append(d.Markdown, text...), '\n')
			}
		}
	}
	return d
}
