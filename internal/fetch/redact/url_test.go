package redact

import (
	"errors"
	"net/url"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/drover/drover/internal/crawl/weburl"
)

func nothingPublic(string) bool { return false }

func parse(t rapid.TB, text string) weburl.URL {
	u, err := weburl.Parse(text)
	if err != nil {
		t.Fatalf("%s: %v", text, err)
	}
	return u
}

func conceal(t rapid.TB, urls *URLs, u weburl.URL) weburl.URL {
	hidden, err := urls.Conceal(u, nothingPublic)
	if err != nil {
		t.Fatalf("%s: %v", u, err)
	}
	return hidden
}

func TestAConcealedURLComesBackAsItWasSpelled(t *testing.T) {
	// Two workers make their keys apart.
	urls, other := NewURLs(NewSet([]string{key, "/tulip"})), NewURLs(NewSet([]string{"/tulip", key}))
	pieces := rapid.SampledFrom([]string{key, url.QueryEscape(key), strings.ReplaceAll(key, "/", "%2f"), "/tulip/", "/", "?k=", "&", "page", "~", Mark + "~abc~"})
	rapid.Check(t, func(t *rapid.T) {
		u := parse(t, "https://a.test/"+strings.Join(rapid.SliceOfN(pieces, 0, 8).Draw(t, "pieces"), ""))
		hidden := conceal(t, urls, u)
		if strings.Contains(hidden.String(), "c2VjcmV0") || hidden.Origin() != u.Origin() || other.Reveal(hidden) != u || conceal(t, other, hidden) != hidden {
			t.Fatalf("%s became %s, and then %s", u, hidden, other.Reveal(hidden))
		}
	})
}

func TestAPlaceholderOpensOnlyInItsPlace(t *testing.T) {
	urls := NewURLs(NewSet([]string{"opensesame"}))
	hidden := conceal(t, urls, parse(t, "https://a.test/in/opensesame/")).String()
	if below := conceal(t, urls, parse(t, "https://a.test/in/opensesame/page")); below.String() != hidden+"page" {
		t.Errorf("%s is not below %s", below, hidden)
	}
	for _, place := range []string{"https://b.test/in/", "http://a.test/in/", "https://a.test:444/in/", "https://a.test/redirect?to=//b.test/in/"} {
		moved := parse(t, place+strings.TrimPrefix(hidden, "https://a.test/in/"))
		if got := urls.Reveal(moved); got != moved {
			t.Errorf("got %s", got)
		}
	}
	if _, err := urls.Conceal(parse(t, "https://a.test/"+strings.Repeat("opensesame/", 300)), nothingPublic); !errors.Is(err, weburl.ErrTooLong) {
		t.Errorf("got %v", err)
	}
}
