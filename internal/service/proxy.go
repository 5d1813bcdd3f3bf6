package service

import (
	"context"
	"net/http"
	"net/netip"
	"strings"
	"time"
	"unicode"

	"github.com/drover/drover/api"
	"github.com/drover/drover/internal/crawl/weburl"
	"github.com/drover/drover/internal/fetch"
)

var errNoProxy = api.Errorf(api.CodeUnavailable, "this server has no proxy; the operator can set DROVER_PROXY_URL")

func (t Tenant) proxyFetch(ctx context.Context, args api.ProxyFetchArgs) (api.RawAnswer, error) {
	if t.svc.settings.ProxyURL == "" {
		return api.RawAnswer{}, errNoProxy
	}
	u, err := parseURL(args.URL)
	if err != nil {
		return api.RawAnswer{}, err
	}
	if err := fetch.CheckHeaders("headers", args.Headers); err != nil {
		return api.RawAnswer{}, err
	}
	return t.svc.visitor.Raw(ctx, t.caller(), u, args)
}

func (t Tenant) proxyCheck(ctx context.Context, _ api.None) (api.ProxyReport, error) {
	if t.svc.settings.ProxyURL == "" {
		return api.ProxyReport{}, errNoProxy
	}
	u, err := weburl.ParseArgument(t.svc.settings.ProxyCheckURL)
	if err != nil {
		return api.ProxyReport{}, api.Errorf(api.CodeUnavailable, "the operator must fix DROVER_PROXY_CHECK_URL: %v", err)
	}
	began := time.Now()
	resp, err := t.svc.visitor.Client.Do(ctx, fetch.Request{URL: u, MaxBytes: 1 << 16})
	if err != nil {
		return api.ProxyReport{}, err
	}
	report := api.ProxyReport{StatusCode: resp.Status, ElapsedMs: time.Since(began).Milliseconds()}
	if resp.Status == http.StatusOK {
		report.ObservedIP = firstAddress(string(resp.Body))
	}
	return report, nil
}

// firstAddress finds the IP address in a plain or JSON answer.
func firstAddress(text string) string {
	for word := range strings.FieldsFuncSeq(text, func(r rune) bool { return r != '.' && r != ':' && !unicode.Is(unicode.ASCII_Hex_Digit, r) }) {
		if address, err := netip.ParseAddr(word); err == nil {
			return address.String()
		}
	}
	return ""
}
