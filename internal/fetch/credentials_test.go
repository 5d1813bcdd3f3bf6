package fetch

import (
	"encoding/base64"
	"html"
	"net/http"
	"net/url"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/drover/drover/api"
)

func TestCheckCredentials(t *testing.T) {
	for name, value := range map[string]string{
		"Host": "hush", "connection": "hush", "Proxy-Authorization": "hush", "Transfer-Encoding": "hush", "Content-Length": "1", "Upgrade": "hush",
		"X-Key: hush": "", "": "hush", "X-Key": "hush\r\nHost: a", "X-Nul": "hush\x00", "X-Long": strings.Repeat("hush", 20_000),
	} {
		wantError(t, CheckCredentials(map[string]string{name: value}, nil), api.CodeInvalidArgument, "options.headers")
	}
	good := []api.Cookie{
		{Name: "a", Value: `"x y,z"`}, {Name: "a[0]", Domain: ".example.co.uk", Path: "/x"}, {Name: "a", Domain: "localhost"}, {Name: "a", Domain: "127.0.0.1"},
	}
	if err := CheckCredentials(map[string]string{"Authorization": "Bearer x", "Cookie": "a=b"}, good); err != nil {
		t.Error(err)
	}
	for _, cookie := range []api.Cookie{
		{Value: "hush"}, {Name: "a=hush"}, {Name: "a", Value: "hush; b=c"}, {Name: "a", Value: "hush\n"}, {Name: "a", Path: "x"},
		{Name: "a", Domain: "com"}, {Name: "a", Domain: ".CO.UK"}, {Name: "a", Domain: "github.io"}, {Name: "a", Domain: "."}, {Name: "a", Domain: "https://a.test"},
	} {
		wantError(t, CheckCredentials(nil, []api.Cookie{good[0], cookie}), api.CodeInvalidArgument, "options.cookies[1]")
	}
}

func TestCredentialsGoOnlyWhereTheyBelong(t *testing.T) {
	credentials := NewCredentials(map[string]string{"x-key": "k", "cookie": "raw=1"}, []api.Cookie{
		{Name: "own", Value: "1"}, {Name: "docs", Value: "1", Path: "/docs"}, {Name: "wide", Value: "1", Domain: ".Site.test"},
		{Name: "safe", Value: "1", Domain: "site.test", Secure: true},
	}, []string{"https://www.site.test"})
	for address, want := range map[string]string{
		"https://www.site.test/":      "k|own=1; wide=1; safe=1; raw=1",
		"https://www.site.test/docs/": "k|own=1; docs=1; wide=1; safe=1; raw=1",
		"https://www.site.test/docs2": "k|own=1; wide=1; safe=1; raw=1",
		"https://www.site.test:444/":  "|wide=1; safe=1",
		"http://www.site.test/":       "|wide=1",
		"https://site.test/":          "|wide=1; safe=1",
		"https://notsite.test/":       "|",
		"https://site.test.other/":    "|",
	} {
		header := http.Header{}
		credentials.Apply(parse(t, address), header)
		if got := header.Get("X-Key") + "|" + header.Get("Cookie"); got != want {
			t.Errorf("%s got %q, want %q", address, got, want)
		}
	}

	renewed := http.Header{"Cookie": {"wide=2", "other=3"}}
	credentials.Apply(parse(t, "https://site.test/"), renewed)
	NewCredentials(nil, nil, nil).Apply(parse(t, "https://site.test/"), renewed)
	if got := renewed.Get("Cookie"); got != "wide=2; other=3; safe=1" {
		t.Errorf("got %q", got)
	}
}

func TestRedactHidesSecretsAndSparesOrdinaryWords(t *testing.T) {
	credentials := NewCredentials(
		map[string]string{"Accept-Language": "en-US,en", "X-Mode": "full", "X-Api-Key": "opensesame", "Authorization": "Basic " + base64.StdEncoding.EncodeToString([]byte("ann:tulip"))},
		[]api.Cookie{{Name: "sid", Value: "abcd"}, {Name: "n", Value: "1"}, {Name: "consent", Value: "accepted"}, {Name: "_x", Value: "9f8e7d6c"}},
		nil, api.Action{Selector: "#search", Text: "shoes"}, api.Action{Selector: "#field2", Text: "hunter2"})
	const ordinary = "en-US,en full 1 accepted shoes Basic ann "
	if got := string(credentials.Redact([]byte(ordinary + "opensesame tulip abcd 9f8e7d6c hunter2"))); got != ordinary+strings.TrimSpace(strings.Repeat("REDACTED ", 5)) {
		t.Errorf("got %q", got)
	}
}

func TestNoSpellingOfASecretSurvives(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		secret := rapid.StringMatching(`[!-~][ -~]{0,9}zq9hush[!-~]`).Draw(t, "secret")
		page := []byte(strings.Join([]string{secret, url.QueryEscape(secret), html.EscapeString(secret), url.PathEscape(secret)}, "\n"))
		before := string(page)
		if got := NewCredentials(map[string]string{"X-Key": secret}, nil, nil).Redact(page); strings.Contains(string(got), "hush") || string(page) != before {
			t.Fatalf("got %q, from %q", got, page)
		}
	})
}
