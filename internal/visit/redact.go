package visit

import (
	"slices"
	"strings"

	"github.com/drover/drover/api"

	"github.com/drover/drover/internal/crawl/weburl"
	"github.com/drover/drover/internal/frontier"
)

// A trip requests, resolves and converts with URLs and text as the site gave them.
// Secrets are taken out of what it returns: from text for good, and from URLs by
// placeholders, which follow turns back when such a URL is claimed.

// maxSecretsInSeed bounds the work on one link.
const maxSecretsInSeed = 4

// redactText takes the secrets out of a converted page, but for its URLs.
func (t *trip) redactText(p *page) {
	secrets := t.credentials.Secrets()
	if secrets == nil {
		return
	}
	if p.Truncated {
		p.Markdown = secrets.TrimPartial(p.Markdown)
	}
	p.Markdown, p.HTML = secrets.Redact(p.Markdown), secrets.Redact(p.HTML)
	for _, field := range []*string{&p.Title, &p.Description, &p.Language, &p.Author, &p.PublishedDate, &p.Warning, &p.mediaType} {
		*field = secrets.RedactString(*field)
	}
	for i, start := range p.LongLinks {
		p.LongLinks[i] = string(secrets.Redact(secrets.TrimPartial([]byte(start))))
	}
}

// wholeSecrets drops from the end of a body that was cut what redaction could no longer recognise.
func (t *trip) wholeSecrets(body []byte, truncated bool) []byte {
	if !truncated {
		return body
	}
	return t.credentials.Secrets().TrimPartial(body)
}

// shown is u as it may be stored, or the claimed URL if it cannot be.
func (t *trip) shown(u weburl.URL) weburl.URL {
	hidden, err := t.conceal(u)
	if err != nil {
		return t.claim.URL
	}
	return hidden
}

// shownCanonical is shown for a canonical URL, which may be empty.
func (t *trip) shownCanonical(canonical string) string {
	secrets := t.credentials.Secrets()
	clean := secrets.RedactString(canonical)
	if clean == canonical {
		return canonical
	}
	u, err := weburl.Parse(canonical)
	if err != nil {
		return clean
	}
	hidden, err := t.conceal(u)
	if err != nil {
		return clean
	}
	return hidden.String()
}

// conceal puts placeholders for the secrets in u. What the caller wrote into a seed
// or a pattern stays: the crawl already shows it, and its scope depends on it.
func (t *trip) conceal(u weburl.URL) (weburl.URL, error) {
	if t.credentials.Secrets() == nil || u == t.claim.URL || u.IsZero() {
		return u, nil
	}
	hidden, err := t.credentials.Conceal(u, t.inArguments)
	if hidden == u || !t.reaches(u) {
		return hidden, err
	}
	// If the scope reaches u alone, then a seed's path spells u's first secrets.
	for spelled := 1; err == nil && hidden != u && !t.reaches(hidden) && spelled <= maxSecretsInSeed; spelled++ {
		seen := 0
		hidden, err = t.credentials.Conceal(u, func(spelling string) bool {
			seen++
			return seen <= spelled || t.inArguments(spelling)
		})
	}
	return hidden, err
}

func (t *trip) reaches(u weburl.URL) bool {
	scope := t.lane.Scope()
	return scope != nil && scope.Check(u).Reason != api.ReasonScope
}

// inArguments reports whether the crawl's first seed or one of its patterns holds spelling.
func (t *trip) inArguments(spelling string) bool {
	holds := func(argument string) bool { return strings.Contains(argument, spelling) }
	rules := t.spec.Rules
	if holds(t.crawl.URL) || slices.ContainsFunc(rules.IncludeURLs, holds) || slices.ContainsFunc(rules.ExcludeURLs, holds) {
		return true
	}
	if rules.Regexps != nil {
		for _, expression := range slices.Concat(rules.Regexps.Include, rules.Regexps.Exclude) {
			if holds(expression.String()) {
				return true
			}
		}
	}
	return false
}

// concealAll returns links as they may be stored, and the starts of those that placeholders make too long.
func (t *trip) concealAll(links []weburl.URL) (hidden []weburl.URL, long []string) {
	secrets := t.credentials.Secrets()
	if secrets == nil {
		return links, nil
	}
	hidden = make([]weburl.URL, 0, len(links))
	for _, link := range links {
		u, err := t.conceal(link)
		if err != nil {
			long = append(long, LongLink(secrets.RedactString(link.String())))
			continue
		}
		hidden = append(hidden, u)
	}
	return hidden, long
}

// concealLinks makes the URLs that a result found fit to be stored.
func (t *trip) concealLinks(result *frontier.Result) {
	if t.credentials.Secrets() == nil {
		return
	}
	links, longLinks := t.concealAll(result.Links)
	listings, longListings := t.concealAll(result.Listings)
	result.Links, result.Listings = links, listings
	result.LongLinks = slices.Concat(result.LongLinks, longLinks, longListings)
}
