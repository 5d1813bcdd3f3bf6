// Package feed is the type of RSS and Atom feeds, which become a list of their items.
package feed

import (
	"context"

	"github.com/drover/drover/internal/convert/document"
)

const (
	rssType  = "application/rss+xml"
	atomType = "application/atom+xml"
)

// Type reads feeds.
var Type = &document.Type{
	Name:      "feed",
	Version:   1,
	IsText:    true,
	Recognize: recognize,
	Memory:    memory,
	Open:      document.Stateless(convert),
}

func recognize(s document.Sample) (string, document.Match) {
	switch {
	case s.Root == "rss", s.Root == "rdf" && s.Contains("purl.org/rss"):
		return rssType, document.Certain
	case s.Root == "feed":
		return atomType, document.Certain
	case s.Root == "" && (s.Declared == rssType || s.Declared == atomType):
		return s.Declared, document.Likely
	}
	return "", document.NoMatch
}

func memory(body []byte) int64 {
	return document.DecodeMemory(body) + min(32*int64(len(body)), document.ParserMemory+document.LinksMemory+3*maxListBytes)
}

func convert(ctx context.Context, in document.Input) (document.Document, error) {
	if doc, isFeed := list(ctx, in.Body, in.URL); isFeed {
		return doc, nil
	}
	// A broken feed is still text.
	return document.Verbatim(in.Body), nil
}
