package feed

import (
	"cmp"
	"errors"
	"strings"

	"golang.org/x/net/html"

	"github.com/drover/drover/internal/convert/document"
	"github.com/drover/drover/internal/convert/xmlwalk"
	"github.com/drover/drover/internal/crawl/oneline"
	"github.com/drover/drover/internal/crawl/weburl"
)

// Item is one entry of a feed. Its URL is zero if it links nowhere.
type Item struct {
	document.Link
	Date string
	// markup is the summary or content, as HTML.
	markup string
}

// Scanner assembles the items of RSS and Atom from their elements.
type Scanner struct {
	// Base is the feed's own URL.
	Base weburl.URL
	// Budget pays for the items' links, unless it is nil. An item that it refuses has no URL.
	Budget *weburl.Budget

	isFeed                   bool
	title, description       string
	item                     Item
	link, permalink, content string
}

// Scan takes the next element, and returns an item when that element ends one.
func (s *Scanner) Scan(e *xmlwalk.Element) (item Item, complete bool) {
	// Extensions such as media:title reuse the plain names.
	plain := e.Name.Prefix == e.Parent.Prefix
	switch {
	case e.Parent.Local == "item" || e.Parent.Local == "entry":
		s.scanField(e, plain)
	case e.Name.Local == "item" || e.Name.Local == "entry":
		item = s.item
		item.markup = cmp.Or(item.markup, s.content)
		if href := cmp.Or(s.link, s.permalink); href != "" {
			// An item whose link is not a web URL is still worth listing.
			item.URL = s.resolve(e.Base, href)
		}
		s.isFeed = true
		s.item = Item{}
		s.link, s.permalink, s.content = "", "", ""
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
	return Item{}, false
}

// resolve gives the zero URL for a link that cannot be followed.
func (s *Scanner) resolve(xmlBase, href string) weburl.URL {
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

func (s *Scanner) scanField(e *xmlwalk.Element, plain bool) {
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
		s.content = e.Text()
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
		return document.StripTags(e.Text())
	}
	return oneline.Collapse(html.UnescapeString(e.Text()))
}
