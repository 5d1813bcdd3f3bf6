package extract

import (
	"github.com/drover/drover/api"
	"github.com/drover/drover/internal/crawl/weburl"
)

// MaxLinks is the most distinct links that are read from one page.
const MaxLinks = 50_000

// Options choose the part of each page that is kept.
type Options struct {
	// WholePage keeps navigation, footers and the like.
	WholePage bool
	// Include keeps only the elements that match one of these CSS selectors.
	Include []string
	// Exclude drops the elements that match one of these CSS selectors.
	Exclude []string
	// Target is the CSS selector of the content. Include then applies inside it.
	Target string
	// CleanHTML also produces Document.HTML.
	CleanHTML bool
}

// Document is all that is read from one page. It shares no memory with the
// page, and its text is valid UTF-8 without NUL.
type Document struct {
	// Markdown is empty only if the page, or the part selected, shows no text.
	Markdown []byte
	// HTML is the same content without scripts, styles or presentation.
	HTML []byte

	Title, Description, Language, Author, PublishedDate, CanonicalURL string

	// Links are the distinct http(s) links of the whole page, in document order.
	Links []weburl.URL
	// LongLinks are the first bytes of the links that were too long to follow.
	LongLinks []string
	// MarkdownAlternate is the page's own Markdown version, or zero.
	MarkdownAlternate weburl.URL
	// Refresh is the target of a prompt meta refresh, or zero.
	Refresh weburl.URL
	// NoIndex and NoFollow are the page's robots directives.
	NoIndex, NoFollow bool
	// Truncated says that the content was cut at a limit.
	Truncated bool
	// MoreLinks says that links were left unread at a limit.
	MoreLinks bool
	// Warning says why the content may not be what a reader would see, or is "".
	Warning     string
	WarningCode api.WarningCode
}
