package fetch

import (
	"fmt"
	"maps"
	"net/http"
	"net/netip"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/net/http/httpguts"
	"golang.org/x/net/publicsuffix"

	"github.com/drover/drover/api"
	"github.com/drover/drover/internal/crawl/weburl"
	"github.com/drover/drover/internal/fetch/redact"
)

const maxCredentialBytes = 64 << 10

var connectionHeader = regexp.MustCompile(`(?i)^(host|connection|keep-alive|upgrade|te|trailer|transfer-encoding|content-length|expect|http2-settings|proxy(-.*)?)$`)

// CheckCredentials refuses headers and cookies that cannot be sent safely.
// Its error never holds a value.
func CheckCredentials(headers map[string]string, cookies []api.Cookie) error {
	const headersArg, cookiesArg api.Arg = "options.headers", "options.cookies"
	size, err := measureHeaders(headersArg, headers)
	if err != nil {
		return err
	}
	for i, cookie := range cookies {
		size += len(cookie.Name) + len(cookie.Value)
		if fault := cookieFault(cookie); fault != "" {
			return api.Errorf(api.CodeInvalidArgument, "%s[%d]: %s", cookiesArg, i, fault)
		}
	}
	if size > maxCredentialBytes {
		return api.Errorf(api.CodeInvalidArgument, "%s and %s hold %d bytes, and the limit is %d; send fewer", headersArg, cookiesArg, size, maxCredentialBytes)
	}
	return nil
}

// CheckHeaders is CheckCredentials for headers that were given as another argument.
func CheckHeaders(argument api.Arg, headers map[string]string) error {
	size, err := measureHeaders(argument, headers)
	if err == nil && size > maxCredentialBytes {
		return api.Errorf(api.CodeInvalidArgument, "%s hold %d bytes, and the limit is %d; send fewer", argument, size, maxCredentialBytes)
	}
	return err
}

// measureHeaders returns the size of headers, or refuses one of them.
func measureHeaders(argument api.Arg, headers map[string]string) (size int, _ error) {
	for _, name := range slices.Sorted(maps.Keys(headers)) {
		size += len(name) + len(headers[name])
		switch {
		case !httpguts.ValidHeaderFieldName(name):
			// Not quoted: a mistaken "Name: value" would be echoed.
			return 0, api.Errorf(api.CodeInvalidArgument, "%s has a name that is empty or holds a space, colon or line break; give the name alone, as in X-Api-Key", argument)
		case connectionHeader.MatchString(name):
			return 0, api.Errorf(api.CodeInvalidArgument, "%s may not set %.64s, which belongs to the connection or the proxy; remove it", argument, name)
		case !httpguts.ValidHeaderFieldValue(headers[name]):
			return 0, api.Errorf(api.CodeInvalidArgument, "%s: the value of %.64s holds a line break or control character; remove it", argument, name)
		}
	}
	return size, nil
}

func cookieFault(cookie api.Cookie) string {
	fits := func(s string) bool { return httpguts.ValidHeaderFieldValue(s) && !strings.Contains(s, ";") }
	switch domain := cookieDomain(cookie); {
	case cookie.Name == "" || !fits(cookie.Name) || strings.ContainsAny(cookie.Name, "= \t"):
		return "the name is empty or holds a space, =, ; or line break; give the name alone"
	case !fits(cookie.Value):
		return "the value holds a semicolon, line break or control character; percent-encode it"
	case cookie.Path != "" && (cookie.Path[0] != '/' || !fits(cookie.Path)):
		return "the path must begin with / and hold no semicolon or line break"
	case cookie.Domain != "" && !isHost(domain):
		return "the domain must be a host name such as example.com, with no scheme or port"
	case cookie.Domain != "" && isPublicSuffix(domain):
		return fmt.Sprintf("the domain %s is a public suffix, shared by unrelated sites; name the site's own domain", domain)
	}
	return ""
}

func cookieDomain(cookie api.Cookie) string {
	return normalHost(strings.TrimPrefix(cookie.Domain, "."))
}

func isPublicSuffix(domain string) bool {
	if _, err := netip.ParseAddr(domain); err == nil {
		return false
	}
	// The list's default rule also matches a lone private name, such as localhost.
	suffix, icann := publicsuffix.PublicSuffix(domain)
	return suffix == domain && (icann || strings.Contains(domain, "."))
}

// Credentials are a crawl's headers and cookies, and where they may go. A nil
// *Credentials holds none.
type Credentials struct {
	headers http.Header
	cookies []api.Cookie
	origins map[string]bool
	secrets *redact.Set
	// urls has one entry for the proxy's secrets and one for the crawl's, each with its own
	// key. A tenant must not be able to open the first, nor a new proxy to spoil the second.
	urls []*redact.URLs
}

// NewCredentials binds checked headers and cookies to the seeds' origins, as
// weburl.URL.Origin gives them. Redact also hides what the fill actions
// among actions type. With nothing to send or hide, it returns nil.
func NewCredentials(headers map[string]string, cookies []api.Cookie, seedOrigins []string, actions ...api.Action) *Credentials {
	var secrets []string
	for _, action := range actions {
		if action.Text != "" && redact.IsSecretInput(action.Selector, action.Text) {
			secrets = append(secrets, action.Text)
		}
	}
	if len(headers)+len(cookies)+len(secrets) == 0 {
		return nil
	}
	c := &Credentials{headers: http.Header{}, origins: map[string]bool{}}
	for _, origin := range seedOrigins {
		c.origins[origin] = true
	}
	for _, cookie := range cookies {
		cookie.Domain = cookieDomain(cookie)
		c.cookies = append(c.cookies, cookie)
	}
	for _, name := range slices.Sorted(maps.Keys(headers)) {
		value := strings.TrimSpace(headers[name])
		if strings.EqualFold(name, "Cookie") {
			c.cookies = append(c.cookies, splitCookies(value)...)
			continue
		}
		c.headers.Set(name, value)
		secrets = append(secrets, redact.HeaderSecrets(name, value)...)
	}
	for _, cookie := range c.cookies {
		secrets = append(secrets, redact.CookieSecrets(cookie.Name, cookie.Value)...)
	}
	c.secrets = redact.NewSet(secrets)
	if c.secrets != nil {
		c.urls = []*redact.URLs{redact.NewURLs(c.secrets)}
	}
	return c
}

// WithProxySecrets returns credentials that send what own does, and hide the login
// of the proxy's exit in country as well. own may be nil, and is not changed.
func (c *Client) WithProxySecrets(own *Credentials, country string) *Credentials {
	via, err := c.route(country)
	if err != nil || via.secrets == nil {
		return own // without a route, nothing is sent either
	}
	var both Credentials
	if own != nil {
		both = *own
	}
	both.secrets = redact.Union(via.secrets, both.secrets)
	both.urls = append([]*redact.URLs{via.urls}, both.urls...)
	return &both
}

func splitCookies(line string) []api.Cookie {
	var cookies []api.Cookie
	for pair := range strings.SplitSeq(line, ";") {
		if name, value, ok := strings.Cut(strings.TrimSpace(pair), "="); ok {
			cookies = append(cookies, api.Cookie{Name: name, Value: value})
		}
	}
	return cookies
}

// Apply adds to h what may be sent to u. A cookie that h already holds is
// left as it is, since the site may have renewed it.
func (c *Credentials) Apply(u weburl.URL, h http.Header) {
	if c == nil {
		return
	}
	if c.origins[u.Origin()] {
		for name, values := range c.headers {
			h[name] = slices.Clone(values)
		}
	}
	cookies := c.Cookies(u)
	if len(cookies) == 0 {
		return
	}
	pairs := slices.Clone(h.Values("Cookie"))
	present := splitCookies(strings.Join(pairs, ";"))
	for _, cookie := range cookies {
		if pathMatches(u.Path(), cookie.Path) && !slices.ContainsFunc(present, func(p api.Cookie) bool { return p.Name == cookie.Name }) {
			pairs = append(pairs, cookie.Name+"="+cookie.Value)
		}
	}
	if len(pairs) > 0 {
		h.Set("Cookie", strings.Join(pairs, "; "))
	}
}

// Cookies returns the cookies of u's origin, whatever their paths.
func (c *Credentials) Cookies(u weburl.URL) []api.Cookie {
	if c == nil || len(c.cookies) == 0 {
		return nil
	}
	origin := u.Origin()
	host := normalHost(u.Hostname())
	var cookies []api.Cookie
	for _, cookie := range c.cookies {
		belongs := c.origins[origin]
		if cookie.Domain != "" {
			belongs = inDomain(host, cookie.Domain)
		}
		if belongs && (!cookie.Secure || strings.HasPrefix(origin, "https:")) {
			cookies = append(cookies, cookie)
		}
	}
	return cookies
}

// pathMatches is the path-match of RFC 6265.
func pathMatches(path, cookiePath string) bool {
	rest, ok := strings.CutPrefix(path, cookiePath)
	return ok && (rest == "" || rest[0] == '/' || strings.HasSuffix(cookiePath, "/"))
}

// Secrets are the values among the credentials that no result may show. It is nil if there are none.
func (c *Credentials) Secrets() *redact.Set {
	if c == nil {
		return nil
	}
	return c.secrets
}

// Redact replaces the secrets that data echoes. It never writes to data.
func (c *Credentials) Redact(data []byte) []byte { return c.Secrets().Redact(data) }

// Conceal returns u with a placeholder for each secret but those that public accepts; see redact.URLs.
func (c *Credentials) Conceal(u weburl.URL, public func(spelling string) bool) (weburl.URL, error) {
	if c.Secrets() == nil {
		return u, nil
	}
	u = c.Reveal(u)
	for _, urls := range c.urls {
		var err error
		u, err = urls.Conceal(u, public)
		if err != nil {
			return weburl.URL{}, err
		}
	}
	return u, nil
}

// Reveal undoes Conceal, for a request.
func (c *Credentials) Reveal(u weburl.URL) weburl.URL {
	if c.Secrets() == nil {
		return u
	}
	for _, urls := range slices.Backward(c.urls) {
		u = urls.Reveal(u)
	}
	return u
}
