package crawl

import (
	"cmp"
	"maps"
	"slices"

	"github.com/drover/drover/internal/weburl"
)

// Problem is one way in which a result is less than the site.
type Problem struct {
	Code    Code   `json:"code"`
	Count   int64  `json:"count"`
	Message string `json:"message"`
}

// problemMessages have no number in them, and name no command or tool.
var problemMessages = map[Code]string{
	SitemapFailed: "Sitemaps were not read whole, so pages that only they list are missing.",
	Truncated:     "Pages were cut at a size limit, and are marked truncated.",
	TooManyLinks:  "Pages have more links than are read, and the rest were not followed.",
	URLTooLong:    "Links were too long to follow.",
	TrapSkipped:   "Links seemed to lead into an endless space of URLs, and were not followed.",

	HTTPError:         "Pages answered with an error status.",
	Timeout:           "Pages did not answer in time.",
	Network:           "Pages could not be reached.",
	TLS:               "Pages allowed no secure connection.",
	RateLimited:       "Pages were refused because of the rate of requests.",
	RedirectLoop:      "Pages redirect without end.",
	Unreadable:        "Pages could not be converted.",
	BlockedAddress:    "Pages are at addresses that this server may not reach.",
	RobotsDisallowed:  "Seeds are forbidden by robots.txt.",
	RobotsUnreachable: "Pages were not requested, because robots.txt could not be read.",
}

// NewProblem describes count cases of a code. The example, if there is one, is one of them.
func NewProblem(code Code, count int64, example string) Problem {
	message := cmp.Or(problemMessages[code], "Pages failed.")
	if example != "" {
		message += " One of them: " + example
	}
	return Problem{Code: code, Count: count, Message: message}
}

// Problems lists all that makes the crawl less than its site, by code.
func (p Progress) Problems() (problems []Problem) {
	counts := map[Code]int64{URLTooLong: p.SkippedBy[ByLength], TrapSkipped: p.SkippedBy[ByTrap]}
	maps.Copy(counts, p.ProblemCounts)
	examples := map[Code]string{SitemapFailed: p.SitemapError}
	for _, code := range slices.Sorted(maps.Keys(counts)) {
		if counts[code] > 0 {
			problems = append(problems, NewProblem(code, counts[code], examples[code]))
		}
	}
	return problems
}

// SitemapError is the example of a SitemapFailed.
func SitemapError(sitemap weburl.URL, why string) string {
	return Shorten(sitemap.WithoutQuery().String(), 200) + ": " + Shorten(why, 300)
}
