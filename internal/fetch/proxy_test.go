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

func TestEchoedProxyCredentialsAreRedacted(t *testing.T) {
	login := base64.StdEncoding.EncodeToString([]byte("user:" + proxyPassword))
	echo := strings.Join([]string{"the user", proxyPassword, url.QueryEscape(proxyPassword), login}, " ")
	s := serve(t, false, func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("X-Echo", echo)
		fmt.Fprint(w, echo)
	})
	s.client = s.newClient(t, Config{ProxyURL: "http://user:" + url.QueryEscape(proxyPassword) + "@" + proxytest.Start(t, "http", proxyPassword).Address})
	got := s.get(t, Request{})
	for _, text := range []string{string(got.Body), got.Header.Get("X-Echo")} {
		if strings.TrimRight(text, "=") != "the user REDACTED REDACTED REDACTED" {
			t.Errorf("got %q", text)
		}
	}
	cut := s.get(t, Request{MaxBytes: int64(len("the user hush/hush"))})
	if strings.Contains(string(cut.Body), "hush") {
		t.Errorf("a cut body holds %q", cut.Body)
	}
}

func TestAPlainProxyNameChangesNoPage(t *testing.T) {
	const page = `<a href="/customer-service">Our customer-service desk</a>`
	s := serve(t, false, func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, page) })
	s.client = s.newClient(t, Config{ProxyURL: "http://customer-service:" + url.QueryEscape(proxyPassword) + "@" + proxytest.Start(t, "http", proxyPassword).Address})
	if got := s.get(t, Request{}); string(got.Body) != page {
		t.Errorf("got %q", got.Body)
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
