package websearch

import (
	"cmp"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/drover/drover/api"
	"github.com/drover/drover/internal/crawl/weburl"
)

// The bounds on a Query. They are Brave's, and hold for both providers.
const (
	DefaultLimit = 10
	MaxLimit     = 20

	maxQueryChars = 400
	maxQueryWords = 50
	maxDomains    = 100
)

// Query is one search.
type Query struct {
	Text string
	// Limit is at most MaxLimit; 0 means DefaultLimit.
	Limit int
	// A domain covers its subdomains.
	IncludeDomains, ExcludeDomains []string
	// After and Before are days, both included. Results without a date are kept.
	After, Before time.Time
}

func (q Query) normalised() (_ Query, err error) {
	q.Text = strings.TrimSpace(q.Text)
	q.Limit = cmp.Or(q.Limit, DefaultLimit)
	switch {
	case q.Text == "":
		return q, api.Errorf(api.CodeInvalidArgument, "query is empty; give words to search for")
	case !fits(q.Text):
		return q, api.Errorf(api.CodeInvalidArgument, "query is too long; use at most %d characters and %d words", maxQueryChars, maxQueryWords)
	case q.Limit < 1 || q.Limit > MaxLimit:
		return q, api.Errorf(api.CodeInvalidArgument, "limit must be from 1 to %d", MaxLimit)
	case !q.Before.IsZero() && day(q.After) > day(q.Before):
		return q, api.Errorf(api.CodeInvalidArgument, "the date range ends before it starts; swap the dates")
	}
	q.IncludeDomains, err = hostnames(q.IncludeDomains)
	if err == nil {
		q.ExcludeDomains, err = hostnames(q.ExcludeDomains)
	}
	return q, err
}

func fits(text string) bool {
	return utf8.RuneCountInString(text) <= maxQueryChars && len(strings.Fields(text)) <= maxQueryWords
}

func hostnames(domains []string) ([]string, error) {
	if len(domains) > maxDomains {
		return nil, api.Errorf(api.CodeInvalidArgument, "too many domains; give at most %d", maxDomains)
	}
	names := make([]string, len(domains))
	for i, domain := range domains {
		u, err := weburl.ParseArgument(strings.TrimPrefix(domain, "*."))
		if err != nil {
			return nil, api.Errorf(api.CodeInvalidArgument, "entry %d of a domain filter is not a domain; give one such as example.com", i+1)
		}
		names[i] = u.Hostname()
	}
	return names, nil
}

// withOperators adds as many site: operators as fit. They steer the provider;
// admits is what enforces the filters.
func (q Query) withOperators() string {
	text := q.Text
	if len(q.IncludeDomains) > 0 {
		if longer := text + " site:" + strings.Join(q.IncludeDomains, " OR site:"); fits(longer) {
			text = longer
		}
	}
	for _, domain := range q.ExcludeDomains {
		if longer := text + " -site:" + domain; fits(longer) {
			text = longer
		}
	}
	return text
}

func (q Query) admits(u weburl.URL, published string) bool {
	covers := func(domain string) bool { return strings.HasSuffix("."+u.Hostname(), "."+domain) }
	if slices.ContainsFunc(q.ExcludeDomains, covers) || len(q.IncludeDomains) > 0 && !slices.ContainsFunc(q.IncludeDomains, covers) {
		return false
	}
	date, err := time.Parse(time.DateOnly, published[:min(len(published), len(time.DateOnly))])
	return err != nil || day(date) >= day(q.After) && (q.Before.IsZero() || day(date) <= day(q.Before))
}

func day(t time.Time) string { return t.Format(time.DateOnly) }
