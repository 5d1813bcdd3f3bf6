package document

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"golang.org/x/net/html"

	"github.com/drover/drover/internal/convert/document/xmlwalk"
	"github.com/drover/drover/internal/crawl/oneline"
	"github.com/drover/drover/internal/crawl/weburl"
)

const (
	// maxSummary is the most characters shown of an item's text.
	maxSummary = 1000
	// maxListBytes bounds the list, in which short relative links grow long.
	maxListBytes = 16 << 20
)

// FeedItem is one entry of a feed. Its URL is zero if it links nowhere.
type FeedItem struct {
	Link
	Date string
	// markup is the summary or content, as HTML.
	markup string
}

// FeedScanner assembles the items of RSS and Atom from their elements.
type FeedScanner struct {
	// Base is the feed's own URL.
	Base weburl.URL
	// Budget pays for the items' links, unless it is nil. An item that it refuses has no URL.
	Budget *weburl.Budget

	isFeed                  bool
	title, description      string
	item                    FeedItem
	link, permalink, fuller string
}

// Scan takes the next element, and returns an item when that element ends one.
func (s *FeedScanner) Scan(e *xmlwalk.Element) (item FeedItem, complete bool) {
	// Extensions such as media:title reuse the plain names.
	plain := e.Name.Prefix == e.Parent.Prefix
	switch {
	case e.Parent.Local == "item" || e.Parent.Local == "entry":
		s.scanField(e, plain)
	case e.Name.Local == "item" || e.Name.Local == "entry":
		item = s.item
		item.markup = cmp.Or(item.markup, s.fuller)
		if href := cmp.Or(s.link, s.permalink); href != "" {
			// An item whose link is not a web URL is still worth listing.
			item.URL = s.resolve(e.Base, href)
		}
		s.isFeed, s.item, s.link, s.permalink, s.fuller = true, FeedItem{}, "", "", ""
		return item, true
	case e.Name.Local == "channel" || e.Name.Local == "feed":
		s.isFeed = true
	case plain && (e.Parent.Local == "channel" || e.Parent.Local == "feed"):
		switch e.Name.Local {
		case "title":
			s.title = titleOf(e)
		case "description", "subtitle":
			s.description = e.Text()
		}
	}
	return FeedItem{}, false
}

// resolve gives the zero URL for a link that cannot be followed.
func (s *FeedScanner) resolve(xmlBase, href string) weburl.URL {
	resolve := weburl.URL.Resolve
	if s.Budget != nil {
		resolve = s.Budget.Resolve
	}
	base, err := resolve(s.Base, xmlBase)
	if errors.Is(err, weburl.ErrBudget) {
		return weburl.URL{}
	}
	if err != nil {
		base = s.Base
	}
	link, _ := resolve(base, href)
	return link
}

func (s *FeedScanner) scanField(e *xmlwalk.Element, plain bool) {
	switch name := e.Name.Local; {
	case name == "link":
		if rel := e.Attr("rel"); rel == "" || rel == "alternate" {
			s.link = cmp.Or(s.link, e.Attr("href"), e.Text())
		}
	case name == "pubdate", name == "published":
		s.item.Date = oneline.Collapse(e.Text())
	case name == "updated", name == "date":
		s.item.Date = cmp.Or(s.item.Date, oneline.Collapse(e.Text()))
	case name == "encoded", plain && name == "content":
		s.fuller = e.Text()
	case !plain:
	case name == "title":
		s.item.Title = titleOf(e)
	case name == "description", name == "summary":
		s.item.markup = e.Text()
	case name == "guid":
		if guid := e.Text(); e.Attr("isPermaLink") != "false" && strings.HasPrefix(guid, "http") {
			s.permalink = guid
		}
	}
}

func titleOf(e *xmlwalk.Element) string {
	if e.Attr("type") == "html" {
		return StripTags(e.Text())
	}
	return oneline.Collapse(html.UnescapeString(e.Text()))
}

// readFeed renders a decoded RSS or Atom feed as a list of its items, with
// their links. A feed that breaks off gives the items before the break.
func readFeed(ctx context.Context, text []byte, base weburl.URL) (Content, error) {
	budget := weburl.NewBudget(len(text))
	scanner, found := FeedScanner{Base: base, Budget: &budget}, linkSet{budget: &budget}
	var list bytes.Buffer
	longest := min(4*len(text)+1<<20, maxListBytes)
	err := xmlwalk.Walk(untilDone(ctx, text), func(e *xmlwalk.Element) error {
		item, complete := scanner.Scan(e)
		if !complete {
			return nil
		}
		if list.Len() > longest {
			return errEnoughLinks
		}
		writeItem(&list, item)
		if item.URL.IsZero() {
			return nil
		}
		return found.add(item.URL)
	})
	if !scanner.isFeed && scanner.title == "" {
		return Content{}, fmt.Errorf("read the feed: %w", cmp.Or(err, errors.New("it is neither RSS nor Atom")))
	}
	if err != nil {
		list.WriteString("\nThe rest of the feed is past a limit and was not read.\n")
	}
	var markdown []byte
	if scanner.title != "" {
		markdown = fmt.Appendf(markdown, "# %s\n\n", InlineText(scanner.title))
	}
	if description := summary(scanner.description); description != "" {
		markdown = fmt.Appendf(markdown, "%s\n\n", description)
	}
	return Content{
		Title: scanner.title, Markdown: append(markdown, list.Bytes()...), Links: found.urls,
		Truncated: err != nil, MoreLinks: err != nil || budget.Exceeded,
	}, nil
}

func writeItem(list *bytes.Buffer, item FeedItem) {
	label := InlineText(item.Title)
	if !item.URL.IsZero() {
		label = InlineLink(item.Title, item.URL.String())
	}
	text := summary(item.markup)
	if label == "" && text == "" {
		return
	}
	list.WriteString("- " + label)
	if item.Date != "" {
		list.WriteString(" (" + InlineText(item.Date) + ")")
	}
	if label != "" && text != "" {
		list.WriteString(": ")
	}
	list.WriteString(text + "\n")
}

func summary(markup string) string {
	text := []rune(StripTags(markup))
	if len(text) > maxSummary {
		text = append(text[:maxSummary], '…')
	}
	return InlineText(string(text))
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
