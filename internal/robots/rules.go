// Package robots reads robots.txt by RFC 9309, and the X-Robots-Tag header.
package robots

import (
	"cmp"
	"slices"
	"time"
)

// Rules are what one robots.txt says to one crawler. The zero Rules allow
// everything. They are safe for concurrent use.
type Rules struct {
	// CrawlDelay is the pause asked for between requests, at most an hour.
	CrawlDelay time.Duration
	// Sitemaps are the Sitemap lines as written, without repeats.
	Sitemaps []string
	// ContentSignal is the Content-Signal line, such as "search=yes, ai-train=no".
	ContentSignal string

	// A check looks up each prefix length in use, so that its cost does not
	// grow with a long list of plain paths.
	byPrefix      map[string][]rule
	prefixLengths []int
}

type rule struct {
	pattern Pattern
	allow   bool
	line    string
	// rank orders matching rules: the longer wins, and Allow wins a tie.
	rank int
}

func (r *Rules) index(rules []rule) {
	slices.SortStableFunc(rules, func(a, b rule) int { return cmp.Compare(b.rank, a.rank) })
	r.byPrefix = make(map[string][]rule, len(rules))
	for _, rule := range rules {
		prefix := rule.pattern.prefix
		r.byPrefix[prefix] = append(r.byPrefix[prefix], rule)
		r.prefixLengths = append(r.prefixLengths, len(prefix))
	}
	slices.Sort(r.prefixLengths)
	r.prefixLengths = slices.Clone(slices.Compact(r.prefixLengths))
}

// Check decides on a path with its query, and quotes the deciding rule, such
// as "Disallow: /staff", if there is one.
func (r *Rules) Check(target string) (allowed bool, rule string) {
	if r == nil || len(r.byPrefix) == 0 || target == "/robots.txt" {
		return true, ""
	}
	target = canonical(cmp.Or(target, "/"))
	allowed, best := true, 0
	for _, length := range r.prefixLengths {
		if length > len(target) {
			break
		}
		candidates := r.byPrefix[target[:length]]
		for i := 0; i < len(candidates) && candidates[i].rank > best; i++ {
			if c := &candidates[i]; c.pattern.matchAfterPrefix(target[length:]) {
				allowed, rule, best = c.allow, c.line, c.rank
			}
		}
	}
	return allowed, rule
}
