package crawl

import (
	"encoding/json"
	"reflect"
	"strings"
	"testing"

	"github.com/drover/drover/api"
)

func TestSecretsAreSplitOffAndPutBack(t *testing.T) {
	given := func() api.Options {
		return api.Options{
			Mobile:   true,
			Headers:  map[string]string{"X-Api-Key": "hush1"},
			Cookies:  []api.Cookie{{Name: "sid", Value: "hush2"}},
			JSRender: &api.JSRender{Actions: []api.Action{{Type: "click", Selector: "a"}, {Type: "fill", Selector: "input", Text: "hush3"}}},
		}
	}
	options := given()
	public, secrets := SplitSecrets(options)
	if !reflect.DeepEqual(options, given()) {
		t.Errorf("the caller's options became %+v", options)
	}
	if got := WithSecrets(public, secrets); !reflect.DeepEqual(got, given()) {
		t.Errorf("put back, the options are %+v", got)
	}
	if stored, err := json.Marshal(public); err != nil || strings.Contains(string(stored), "hush") {
		t.Errorf("the spec would hold %s, %v", stored, err)
	}
}

func TestOnlySecretsThatASiteSeesMakePagesPrivate(t *testing.T) {
	for _, secrets := range []Secrets{{Headers: map[string]string{"A": "b"}}, {Cookies: []api.Cookie{{}}}, {Typed: map[int]string{0: "a"}}} {
		if !secrets.Private() {
			t.Errorf("%+v is not private", secrets)
		}
	}
	_, secrets := SplitSecrets(api.Options{})
	secrets.Webhook = &api.Webhook{}
	if secrets.Private() {
		t.Error("a webhook makes pages private")
	}
}

func TestWhereASpecFindsURLs(t *testing.T) {
	for _, c := range []struct {
		spec            Spec
		links, listings bool
	}{
		{Spec{}, true, true},
		{Spec{Scrape: true}, false, false},
		{Spec{Rules: api.Rules{Sitemap: api.SitemapOnly}}, false, true},
		{Spec{Rules: api.Rules{Sitemap: api.SitemapSkip}}, true, false},
	} {
		if c.spec.FollowsLinks() != c.links || c.spec.ReadsListings() != c.listings {
			t.Errorf("%+v: links %v, listings %v", c.spec, c.spec.FollowsLinks(), c.spec.ReadsListings())
		}
	}
}
