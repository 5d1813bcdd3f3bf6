package crawl

import (
	"net/http"
	"time"
)

// Outcome is what became of a URL. A page row is Stored or Failed.
type Outcome string

// The outcomes.
const (
	Stored    Outcome = "stored"
	Failed    Outcome = "failed"
	Remaining Outcome = "remaining"
	Skipped   Outcome = "skipped"
	Unseen    Outcome = "unseen"
)

// Change compares a page of a refresh with the crawl before it.
type Change string

// The changes.
const (
	Added     Change = "added"
	Changed   Change = "changed"
	Unchanged Change = "unchanged"
	Removed   Change = "removed"
)

// Page is one row of a crawl.
type Page struct {
	URL           string    `json:"url"`
	RequestedURL  string    `json:"requestedUrl,omitempty"`
	Status        Outcome   `json:"status"`
	StatusCode    int       `json:"statusCode,omitempty"`
	ContentType   string    `json:"contentType,omitempty"`
	Title         string    `json:"title,omitempty"`
	Description   string    `json:"description,omitempty"`
	Language      string    `json:"language,omitempty"`
	Author        string    `json:"author,omitempty"`
	PublishedDate string    `json:"publishedDate,omitempty"`
	CanonicalURL  string    `json:"canonicalUrl,omitempty"`
	Depth         int       `json:"depth"`
	FetchedAt     time.Time `json:"fetchedAt"`
	Truncated     bool      `json:"truncated,omitempty"`
	NoIndex       bool      `json:"noindex,omitempty"`
	ContentSignal string    `json:"contentSignal,omitempty"`
	Warning       string    `json:"warning,omitempty"`
	DuplicateOf   string    `json:"duplicateOf,omitempty"`
	Change        Change    `json:"change,omitempty"`
	Error         *Error    `json:"error,omitempty"`
	Refs
}

// IsGone reports whether the site says that there is no such page.
func (p Page) IsGone() bool {
	return p.StatusCode == http.StatusNotFound || p.StatusCode == http.StatusGone
}

// Refs name the stored formats of a page, for read_result.
type Refs struct {
	MarkdownRef   string `json:"markdownRef,omitempty"`
	HTMLRef       string `json:"htmlRef,omitempty"`
	LinksRef      string `json:"linksRef,omitempty"`
	RawDataRef    string `json:"rawDataRef,omitempty"`
	ScreenshotRef string `json:"screenshotRef,omitempty"`
	PDFRef        string `json:"pdfRef,omitempty"`
	// ActionScreenshotRefs are the pictures of screenshot actions, in order.
	ActionScreenshotRefs []string `json:"actionScreenshotRefs,omitempty"`
}
