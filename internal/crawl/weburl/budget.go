package weburl

import (
	"errors"
	"strings"
)

// ErrBudget is the error of a reference that a Budget cannot pay for.
var ErrBudget = errors.New("the links take too much work to resolve")

// The most that any document is given. Work is in estimated nanoseconds.
const (
	maxWork = 2_500_000_000
	// MaxKeptBytes is the greatest total length of the URLs that one Budget keeps.
	MaxKeptBytes = 16 << 20
)

// Budget bounds the work of resolving one document's references, and the bytes of the results.
// Both can outgrow the document: a short href repeats a long base, and the
// standard's parser is quadratic in the length of a host and in the number of segments.
type Budget struct {
	work, bytes int64
	// Exceeded is set once something has been refused.
	Exceeded bool
}

// NewBudget returns the Budget of a document of this size.
func NewBudget(size int) Budget {
	return Budget{
		work:  min(maxWork/10+2000*int64(size), maxWork),
		bytes: min(1<<20+4*int64(size), MaxKeptBytes),
	}
}

// Resolve is base.Resolve, or ErrBudget. A cheaper reference may still succeed after that.
func (b *Budget) Resolve(base URL, href string) (URL, error) {
	if !b.pay(&b.work, int64(100+2*len(href)+len(base.text)/2)) {
		return URL{}, ErrBudget
	}
	href = trim(href)
	reference, _, _ := strings.Cut(href, "#")
	if resolved, ok := base.resolvePlain(reference); ok {
		return resolved, nil
	}
	scheme := schemeOf(reference)
	parsed := (scheme == "" || isWebScheme(scheme)) && len(reference) <= maxInput
	if parsed && !b.pay(&b.work, standardWork(base, reference)) {
		return URL{}, ErrBudget
	}
	return base.Resolve(href)
}

// Keep reports whether there is room to keep u.
func (b *Budget) Keep(u URL) bool { return b.pay(&b.bytes, int64(len(u.text))) }

func (b *Budget) pay(left *int64, price int64) bool {
	if price > *left {
		b.Exceeded = true
		return false
	}
	*left -= price
	return true
}

// standardWork estimates what resolveStandard takes at worst.
func standardWork(base URL, href string) int64 {
	length := int64(len(base.text) + len(href))
	segments := int64(strings.Count(base.text, "/") + strings.Count(href, "/") + strings.Count(href, `\`))
	host := int64(int(base.path) + authorityLength(href))
	return 8000 + length*(200+4*segments) + 10*host*host
}

// authorityLength is at least the length of href's credentials, host and port.
func authorityLength(href string) int {
	if strings.ContainsAny(href, "\t\r\n") { // the parser drops these first
		return len(href)
	}
	scheme := schemeOf(href)
	rest := strings.TrimPrefix(href[len(scheme):], ":")
	authority := strings.TrimLeft(rest, `/\`)
	if scheme == "" && len(rest)-len(authority) < 2 {
		return 0
	}
	if end := strings.IndexAny(authority, `/\?`); end >= 0 {
		return end
	}
	return len(authority)
}
