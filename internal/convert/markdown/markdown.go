// Package markdown is the type of Markdown files. It keeps their text as it is, and reads their title and links.
package markdown

import (
	"context"
	"slices"

	"github.com/drover/drover/internal/convert/document"
)

const mediaType = "text/markdown"

var extensions = []string{".md", ".mdx", ".markdown"}

// Type reads Markdown.
var Type = &document.Type{
	Name:         "Markdown",
	Version:      1,
	IsText:       true,
	Recognize:    recognize,
	Memory:       memory,
	HasTimeLimit: true,
	Open:         document.Stateless(convert),
}

func recognize(s document.Sample) (string, document.Match) {
	named := slices.Contains(extensions, s.Extension)
	switch {
	case named && s.Declared == "text/plain":
		// Such a file may well begin with HTML.
		return mediaType, document.Certain
	case s.Declared == mediaType, s.Declared == "text/x-markdown",
		named && s.Declared == "",
		named && s.DeclaredHTML() && (s.StartsWith("# ") || s.StartsWith("---")):
		return mediaType, document.Likely
	}
	return "", document.NoMatch
}

func memory(body []byte) int64 {
	return document.DecodeMemory(body) + min(32*int64(len(body)), document.ParserMemory+document.LinksMemory)
}

func convert(ctx context.Context, in document.Input) (document.Document, error) {
	doc := document.Verbatim(in.Body)
	doc.Title = titleOf(in.Body)
	doc.Links, doc.MoreLinks = distinctLinks(ctx, in.Body, in.URL)
	return doc, nil
}
