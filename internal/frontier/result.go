package frontier

import (
	"time"

	"github.com/drover/drover/api"
	"github.com/drover/drover/internal/crawl"
	"github.com/drover/drover/internal/crawl/weburl"
	"github.com/drover/drover/internal/store"
)

// Result is what came of a claim. With none of Record, Skip, RetryIn and Listed
// set, the URL returns to the frontier untouched.
type Result struct {
	Claim Claim
	// Final is where the redirects ended.
	Final weburl.URL
	// Record is the page to store.
	Record *store.Record
	Skip   crawl.Skip
	// RetryIn spends one of the URL's tries.
	RetryIn time.Duration
	// Listed is set when a listing, or a seed that is one, has been read or given up.
	Listed bool
	// ListingError says why it was not read whole.
	ListingError string

	Links, Listings []weburl.URL
	LongLinks       []string
	Bytes           int64

	// partial results only add links. The claim stays with the lane.
	partial bool
}

// urlOverhead is the memory of a URL beside its text.
const urlOverhead = 48

// Size is about how much memory the result holds.
func (r *Result) Size() int64 {
	bytes := r.contentSize()
	for _, urls := range [][]weburl.URL{r.Links, r.Listings} {
		for _, u := range urls {
			bytes += URLSize(u)
		}
	}
	return bytes
}

func (r *Result) contentSize() (bytes int64) {
	if r.Record != nil {
		for _, content := range r.Record.Contents {
			bytes += content.Size()
		}
	}
	return bytes
}

// URLSize is about how much memory a URL in a Result holds.
func URLSize(u weburl.URL) int64 { return int64(len(u.String())) + urlOverhead }

// CutLinks takes a listing's first n links as a result of their own, to be committed before it.
func (r *Result) CutLinks(n int) Result {
	part := Result{Claim: r.Claim, Final: r.Final, Links: r.Links[:n], partial: true}
	r.Links = r.Links[n:]
	return part
}

func (r *Result) advances() bool {
	return r.Record != nil || r.Skip.Reason != "" || r.RetryIn > 0 || r.Listed || r.partial
}

func (r *Result) redirected() bool { return !r.Final.IsZero() && r.Final != r.Claim.URL }

// page is the URL that a result's links were found on.
func (r *Result) page() weburl.URL {
	if r.redirected() {
		return r.Final
	}
	return r.Claim.URL
}

// linkDepth is one more than the page's, but a redirect is not a link.
func (r *Result) linkDepth() int {
	if r.Skip.Reason == api.ReasonRedirect {
		return r.Claim.Depth
	}
	return r.Claim.Depth + 1
}
