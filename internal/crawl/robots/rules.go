// Package robots reads robots.txt by RFC 9309, and the X-Robots-Tag header.
package robots

import (
	"cmp"
	"slices"
	"time"
	"unsafe"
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

	// patterns are in the order of precedence, and verdicts go with them.
	patterns Patterns
	verdicts []verdict
}

type rule struct {
	pattern Pattern
	verdict
	// rank orders matching rules: the longer wins, and Allow wins a tie.
	rank int
}

type verdict struct {
	allow bool
	line  string
}

func (r *Rules) index(rules []rule) {
	slices.SortStableFunc(rules, func(a, b rule) int {
		return cmp.Or(cmp.Compare(b.rank, a.rank), cmp.Compare(len(a.pattern.prefix), len(b.pattern.prefix)))
	})
	list := make([]Pattern, len(rules))
	r.verdicts = make([]verdict, len(rules))
	for i, rule := range rules {
		list[i] = rule.pattern
		r.verdicts[i] = rule.verdict
	}
	r.patterns = indexPatterns(list, fewLiterals)
}

// Check decides on a path with its query, and quotes the deciding rule, such
// as "Disallow: /staff", if there is one.
func (r *Rules) Check(target string) (allowed bool, rule string) {
	if r == nil || target == "/robots.txt" {
		return true, ""
	}
	i, ok := r.patterns.First(cmp.Or(target, "/"))
	if !ok {
		return true, ""
	}
	return r.verdicts[i].allow, r.verdicts[i].line
}

// Size is about how many bytes of heap the rules keep. It takes a pass over them.
func (r *Rules) Size() int {
	if r == nil {
		return 0
	}
	size := int(unsafe.Sizeof(*r)) + len(r.ContentSignal) + r.patterns.size()
	for _, v := range r.verdicts {
		size += int(unsafe.Sizeof(v)) + len(v.line)
	}
	for _, sitemap := range r.Sitemaps {
		size += int(unsafe.Sizeof(sitemap)) + len(sitemap)
	}
	return size
}
