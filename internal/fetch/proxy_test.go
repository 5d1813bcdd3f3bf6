package fetch

import (
	"encoding/base64"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"testing"

	"github.com/drover/drover/api"
	"github.com/drover/drover/internal/crawl/weburl"
	"github.com/drover/drover/internal/testing/proxytest"
)

const proxyPassword = "hush/hush@1"

func TestEachKindOfProxyTunnelsToTheCheckedAddress(t *testing.T) {
	for _, scheme := range []string{"http", "https", "socks5"} {
		for _, secure := range []bool{false, true} {
			t.Run(fmt.Sprint(scheme, " ", secure), func(t *testing.T) {
				proxy := proxytest.Start(t, scheme, proxyPassword)
				s := serve(t, secure, func(w http.ResponseWriter, r *http.Request) {
					fmt.Fprint(w, r.Host, r.Header.Get("Proxy-Authorization"))
				})
				config := Config{ProxyURL: scheme + "://from-{country:us}:" + url.QueryEscape(proxyPassword) + "@" + proxy.Address, ProxyCAFile: proxy.CAFile}
				s.client = s.newClient(t, config)
				named := parse(t, strings.Replace(s.URL, "127.0.0.1", "example.com", 1))
				for _, country := range []string{"", "de", "de"} {
					if got := s.get(t, Request{URL: named, Country: country}); string(got.Body) != named.HostPort() {
						t.Errorf("the site saw %q", got.Body)
					}
				}
				// The proxy is private, and that does not open it to crawls.
				_, err := s.client.Do(t.Context(), Request{URL: parse(t, "http://"+proxy.Address)})
				wantError(t, err, api.CodeBlockedAddress)
				target := s.Listener.Addr().String()
				if want := []proxytest.Tunnel{{User: "from-us", Target: target}, {User: "from-de", Target: target}}; !slices.Equal(proxy.Tunnels(), want) {
					t.Errorf("tunnels %v, want %v", proxy.Tunnels(), want)
				}

				config.ProxyURL = scheme + "://name:hushwrong@" + proxy.Address
				_, err = s.newClient(t, config).Do(t.Context(), Request{URL: named})
				wantError(t, err, api.CodeNetwork, "DROVER_PROXY_URL", "password")
			})
		}
	}
}

func TestAnHTTPSProxyIsVerified(t *testing.T) {
	s := serve(t, false, nil)
	client := s.newClient(t, Config{ProxyURL: "https://" + proxytest.Start(t, "https", "").Address})
	_, err := client.Do(t.Context(), Request{URL: s.url(t, "/")})
	wantError(t, err, api.CodeTLS, "DROVER_PROXY_CA_FILE")
}

func TestAnAnswerArrivesUnchangedThroughTheProxy(t *testing.T) {
	const link = "/sunshine/"
	s := serve(t, false, func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Location", link)
		fmt.Fprint(w, link)
	})
	s.client = s.newClient(t, Config{ProxyURL: "http://user:sunshine@" + proxytest.Start(t, "http", "sunshine").Address})
	if got := s.get(t, Request{}); string(got.Body) != link || got.Header.Get("Location") != link {
		t.Errorf("got %q with %v", got.Body, got.Header)
	}
}

// behindProxy returns own with the secrets of a proxy that is never connected to.
func behindProxy(t *testing.T, login string, own *Credentials) *Credentials {
	t.Helper()
	client, err := NewClient(Config{ProxyURL: "http://" + login + "proxy.test"})
	if err != nil {
		t.Fatal(err)
	}
	return client.WithProxySecrets(own, "")
}

func TestCredentialsRedactTheProxysLoginButNotAPlainName(t *testing.T) {
	login := base64.StdEncoding.EncodeToString([]byte("customer-service:" + proxyPassword))
	echo := strings.Join([]string{"customer-service", proxyPassword, url.QueryEscape(proxyPassword), login}, " ")
	got := behindProxy(t, "customer-service:"+url.QueryEscape(proxyPassword)+"@", nil).Redact([]byte(echo))
	if strings.TrimRight(string(got), "=") != "customer-service REDACTED REDACTED REDACTED" {
		t.Errorf("got %q", got)
	}
	if got := behindProxy(t, "", nil); got != nil {
		t.Errorf("a proxy without a login gives %+v", got)
	}
}

func TestTheProxysPlaceholdersHaveAKeyOfTheirOwn(t *testing.T) {
	own := NewCredentials(map[string]string{"X-Api-Key": "opensesame"}, nil, nil)
	both := behindProxy(t, "user:sunshine@", own)
	conceal := func(c *Credentials, text string) (plain, hidden weburl.URL) {
		plain, err := weburl.Parse(text)
		if err == nil {
			hidden, err = c.Conceal(plain, func(string) bool { return false })
		}
		if err != nil {
			t.Fatal(err)
		}
		return plain, hidden
	}

	plain, hidden := conceal(both, "http://site.test/opensesame/sunshine/opensesame")
	if text := hidden.String(); strings.Contains(text, "sunshine") || strings.Contains(text, "opensesame") || both.Reveal(hidden) != plain {
		t.Errorf("%s is revealed as %s", hidden, both.Reveal(hidden))
	}
	if _, again := conceal(both, hidden.String()); again != hidden {
		t.Errorf("concealed twice, %s became %s", hidden, again)
	}
	if opened := own.Reveal(hidden); strings.Contains(opened.String(), "sunshine") {
		t.Errorf("the crawl's secrets open the proxy's: %s", opened)
	}
	plain, hidden = conceal(own, "http://site.test/opensesame")
	if got := both.Reveal(hidden); got != plain {
		t.Errorf("a URL from before the proxy was set is revealed as %s", got)
	}
}

func TestBadProxySettings(t *testing.T) {
	for _, config := range []Config{
		{ProxyURL: "ftp://a:hush@proxy.test"}, {ProxyURL: "a:hush@proxy.test:80"}, {ProxyURL: "http://a:hush/x@proxy.test"},
		{ProxyURL: "http://a:hush%@proxy.test"}, {ProxyURL: "http://proxy.test", ProxyCAFile: "missing.pem"}, {ProxyURL: "http://proxy.test", ProxyCAFile: "proxy.go"},
	} {
		_, err := NewClient(config)
		wantError(t, err, api.CodeInvalidArgument, "DROVER_PROXY_")
	}
}

func TestCheckCountry(t *testing.T) {
	for _, c := range []struct{ proxy, country, refusal string }{
		{"", "", ""}, {"", "de", "{country}"}, {"http://proxy.test", "de", "{country}"},
		{"http://u-{country}@proxy.test", "DE", ""}, {"http://u-{country}@proxy.test", "", ""}, {"http://u-{country}@proxy.test", "a@", "two-letter"},
		{"http://{country}.proxy.test", "de", ""}, {"http://{country}.proxy.test", "", "needs a country"},
	} {
		client, err := NewClient(Config{ProxyURL: c.proxy})
		if err == nil {
			err = client.CheckCountry(c.country)
		}
		if c.refusal != "" {
			wantError(t, err, api.CodeInvalidArgument, c.refusal)
		} else if err != nil {
			t.Errorf("%+v: %v", c, err)
		}
	}
}
