package visit

import (
	"bytes"
	"context"
	"errors"
	"path"
	"strings"

	"github.com/drover/drover/internal/document"
	"github.com/drover/drover/internal/sitemap"
	"github.com/drover/drover/internal/store"
	"github.com/drover/drover/internal/weburl"
)

const (
	llmsFile = "llms.txt"
	// fewSeeds is the most for which each seed's own path is searched for an
	// llms.txt. For a long list that would double the requests.
	fewSeeds = 20
)

var listingWish = wish{accept: "application/xml, text/plain, */*;q=0.5", maxBytes: sitemap.MaxBytes}

// listing fetches the claimed URL as a sitemap or llms.txt. A robots.txt stands
// for all the listings of its origin.
func (t *trip) listing(ctx context.Context) (store.Result, error) {
	if u := t.claim.URL; u.Target() == robotsPath {
		err := t.obey(ctx, u) // which reads it
		return store.Result{Listed: true, Listings: t.listingsOf(u)}, err
	}
	a, err := t.follow(ctx, t.claim.URL, listingWish)
	if err != nil {
		return store.Result{}, err
	}
	if refusal := a.refusal(); refusal != nil {
		return store.Result{}, refusal
	}
	result := store.Result{Listed: true}
	t.onCore(func() { t.readListing(a, &result) })
	return result, nil
}

func (t *trip) readListing(a answer, result *store.Result) {
	_, err := sitemap.Read(context.TODO(), bytes.NewReader(a.Body), a.url, func(entry sitemap.Entry) {
		if entry.Sitemap {
			result.Listings = append(result.Listings, entry.URL)
		} else {
			result.Links = append(result.Links, entry.URL)
		}
	})
	if err != nil && !errors.Is(err, sitemap.ErrNotAList) {
		t.Log.Warn("a sitemap was read in part", "crawl", t.party, "url", a.url.WithoutQuery().String(), "error", err)
	}
}

// addListings gives a seed's result the files that may list the site's pages.
func (t *trip) addListings(p *page, result *store.Result) {
	// Someone who gives a sitemap as the seed means the pages that it lists.
	if name := path.Base(p.url.Path()); p.kind != document.HTML && (name == llmsFile || strings.Contains(name, "sitemap")) {
		t.readListing(p.answer, result)
	}
	if t.spec.ReadsListings() {
		result.Listings = append(t.listingsOf(p.url), result.Listings...)
	}
}

// listingsOf returns where the listings for a seed would be.
func (t *trip) listingsOf(seed weburl.URL) []weburl.URL {
	places := []string{"/" + llmsFile}
	if t.spec.Seeds <= fewSeeds {
		places = append(places, llmsFile)
		if own := seed.Path(); !strings.HasSuffix(own, "/") && path.Ext(own) == "" {
			places = append(places, seed.Origin()+own+"/"+llmsFile)
		}
	}
	return resolveAll(seed, append(places, t.sitemapsOf(seed)...))
}

// sitemapsOf returns the usual place for a sitemap, and those that robots.txt names.
func (t *trip) sitemapsOf(u weburl.URL) []string {
	places := []string{"/sitemap.xml"}
	if rules := t.knownRules(u); rules != nil {
		places = append(places, rules.Sitemaps...)
	}
	return places
}

// resolveAll returns the distinct URLs among refs.
func resolveAll(base weburl.URL, refs []string) []weburl.URL {
	seen := map[weburl.URL]bool{}
	urls := make([]weburl.URL, 0, len(refs))
	for _, ref := range refs {
		if u, err := base.Resolve(ref); err == nil && !seen[u] {
			seen[u], urls = true, append(urls, u)
		}
	}
	return urls
}
