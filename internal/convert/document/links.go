package document

import (
	"errors"

	"github.com/drover/drover/internal/crawl/weburl"
)

// MaxLinks is the most distinct links that are read from one document.
const MaxLinks = 50_000

// LinksMemory is the most that the links of one document take.
const LinksMemory = weburl.MaxKeptBytes + 8<<20

// ErrEnoughLinks says that a LinkSet is full.
var ErrEnoughLinks = errors.New("enough links")

// Link is a web link and the text that labels it, if any.
type Link struct {
	URL   weburl.URL
	Title string
}

// LinkSet keeps the first MaxLinks distinct URLs that its budget pays for, in order.
type LinkSet struct {
	Budget *weburl.Budget
	URLs   []weburl.URL
	seen   map[weburl.URL]bool
}

// Add keeps u if it is new. The only error is ErrEnoughLinks.
func (s *LinkSet) Add(u weburl.URL) error {
	if s.seen[u] {
		return nil
	}
	if len(s.URLs) == MaxLinks || !s.Budget.Keep(u) {
		return ErrEnoughLinks
	}
	if s.seen == nil {
		s.seen = map[weburl.URL]bool{}
	}
	s.seen[u] = true
	s.URLs = append(s.URLs, u)
	return nil
}
