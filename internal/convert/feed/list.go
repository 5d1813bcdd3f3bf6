package feed

import (
	"bytes"
	"context"
	"fmt"

	"github.com/drover/drover/internal/convert/document"
	"github.com/drover/drover/internal/convert/xmlwalk"
	"github.com/drover/drover/internal/crawl/weburl"
)

const (
	// maxSummary is the most characters shown of an item's text.
	maxSummary = 1000
	// maxListBytes bounds the list, in which short relative links grow long.
	maxListBytes = 16 << 20
)

// list renders a decoded RSS or Atom feed as a list of its items, with
// their links. A feed that breaks off gives the items before the break.
func list(ctx context.Context, text []byte, base weburl.URL) (_ document.Document, isFeed bool) {
	budget := weburl.NewBudget(len(text))
	scanner := Scanner{Base: base, Budget: &budget}
	found := document.LinkSet{Budget: &budget}
	var items bytes.Buffer
	longest := min(4*len(text)+1<<20, maxListBytes)
	err := xmlwalk.Walk(document.NewReader(ctx, text), func(e *xmlwalk.Element) error {
		item, complete := scanner.Scan(e)
		if !complete {
			return nil
		}
		if items.Len() > longest {
			return document.ErrEnoughLinks
		}
		writeItem(&items, item)
		if item.URL.IsZero() {
			return nil
		}
		return found.Add(item.URL)
	})
	if !scanner.isFeed && scanner.title == "" {
		return document.Document{}, false
	}
	if err != nil {
		items.WriteString("\nThe rest of the feed is past a limit and was not read.\n")
	}
	var markdown []byte
	if scanner.title != "" {
		markdown = fmt.Appendf(markdown, "# %s\n\n", document.InlineText(scanner.title))
	}
	if description := summary(scanner.description); description != "" {
		markdown = fmt.Appendf(markdown, "%s\n\n", description)
	}
	return document.Document{
		Title: scanner.title, Markdown: append(markdown, items.Bytes()...), Links: found.URLs,
		Truncated: err != nil, MoreLinks: err != nil || budget.Exceeded,
	}, true
}

func writeItem(items *bytes.Buffer, item Item) {
	label := document.InlineText(item.Title)
	if !item.URL.IsZero() {
		label = document.InlineLink(item.Title, item.URL.String())
	}
	text := summary(item.markup)
	if label == "" && text == "" {
		return
	}
	items.WriteString("- " + label)
	if item.Date != "" {
		items.WriteString(" (" + document.InlineText(item.Date) + ")")
	}
	if label != "" && text != "" {
		items.WriteString(": ")
	}
	items.WriteString(text + "\n")
}

func summary(markup string) string {
	text := []rune(document.StripTags(markup))
	if len(text) > maxSummary {
		text = append(text[:maxSummary], '…')
	}
	return document.InlineText(string(text))
}
