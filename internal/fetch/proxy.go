package fetch

import (
	"bufio"
	"cmp"
	"context"
	"crypto/tls"
	"crypto/x509"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"os"
	"regexp"
	"time"

	"golang.org/x/net/proxy"

	"github.com/drover/drover/api"
	"github.com/drover/drover/internal/fetch/redact"
)

// proxyAttemptDelay is longer than attemptDelay, as a tunnel takes several round trips.
const proxyAttemptDelay = 2 * time.Second

var (
	// countryField is {country}, or {country:us} with a default.
	countryField = regexp.MustCompile(`\{country(?::([A-Za-z]{2}))?\}`)
	countryCode  = regexp.MustCompile(`^[A-Za-z]{2}$`)
	proxyPorts   = map[string]string{"http": "80", "https": "443", "socks5": "1080", "socks5h": "1080"}
)

// upstream is the operator's proxy, at one exit country.
type upstream struct {
	url   *url.URL
	roots *x509.CertPool
}

func parseUpstream(template, country string, roots *x509.CertPool) (*upstream, error) {
	filled := countryField.ReplaceAllStringFunc(template, func(field string) string {
		return cmp.Or(country, countryField.FindStringSubmatch(field)[1])
	})
	// url.Parse's error is left out, because it quotes the password.
	u, err := url.Parse(filled)
	if err != nil || proxyPorts[u.Scheme] == "" || u.Hostname() == "" || len(u.Path) > 1 || u.RawQuery != "" || u.Fragment != "" {
		return nil, api.Errorf(api.CodeInvalidArgument,
			"DROVER_PROXY_URL must be SCHEME://[NAME:PASSWORD@]HOST:PORT with the scheme http, https or socks5; percent-encode the name and password")
	}
	return &upstream{url: u, roots: roots}, nil
}

// loadRoots returns the system's authorities plus those in file, or nil for the system's alone.
func loadRoots(file string) (*x509.CertPool, error) {
	if file == "" {
		return nil, nil
	}
	certificates, err := os.ReadFile(file)
	if err != nil {
		return nil, api.Errorf(api.CodeInvalidArgument, "DROVER_PROXY_CA_FILE cannot be read: %v", err)
	}
	roots, err := x509.SystemCertPool()
	if err != nil {
		return nil, fmt.Errorf("system certificates: %w", err)
	}
	if !roots.AppendCertsFromPEM(certificates) {
		return nil, api.Errorf(api.CodeInvalidArgument, "DROVER_PROXY_CA_FILE %s holds no PEM certificate; give the proxy's CA certificate", file)
	}
	return roots, nil
}

func (p *upstream) address() string {
	return net.JoinHostPort(p.url.Hostname(), cmp.Or(p.url.Port(), proxyPorts[p.url.Scheme]))
}

func (p *upstream) login() string {
	password, _ := p.url.User.Password()
	return p.url.User.Username() + ":" + password
}

func (p *upstream) secrets() []string {
	if p.url.User == nil {
		return nil
	}
	password, _ := p.url.User.Password()
	return redact.LoginSecrets(p.url.User.Username(), password)
}

// connect opens a tunnel. Plain HTTP is tunnelled too: given a URL, the proxy
// would resolve the name again, and might reach an address never checked.
func (p *upstream) connect(ctx context.Context, network, address string) (net.Conn, error) {
	open := p.connectSOCKS
	if p.url.Scheme == "http" || p.url.Scheme == "https" {
		open = p.connectHTTP
	}
	conn, err := open(ctx, network, address)
	if err != nil {
		return nil, &proxyError{err}
	}
	return conn, nil
}

func (p *upstream) connectSOCKS(ctx context.Context, network, address string) (net.Conn, error) {
	var auth *proxy.Auth
	if user := p.url.User; user != nil {
		password, _ := user.Password()
		auth = &proxy.Auth{User: user.Username(), Password: password}
	}
	dialer, err := proxy.SOCKS5(network, p.address(), auth, &net.Dialer{})
	if err != nil {
		return nil, err
	}
	return dialer.(proxy.ContextDialer).DialContext(ctx, network, address)
}

func (p *upstream) connectHTTP(ctx context.Context, network, address string) (net.Conn, error) {
	dial := (&net.Dialer{}).DialContext
	if p.url.Scheme == "https" {
		dial = (&tls.Dialer{Config: &tls.Config{RootCAs: p.roots}}).DialContext
	}
	conn, err := dial(ctx, network, p.address())
	if err != nil {
		return nil, err
	}
	stop := context.AfterFunc(ctx, func() { conn.Close() })
	err = p.requestTunnel(conn, address)
	if !stop() {
		return nil, ctx.Err()
	}
	if err != nil {
		conn.Close()
		return nil, err
	}
	return conn, nil
}

func (p *upstream) requestTunnel(conn net.Conn, address string) error {
	request := &http.Request{
		Method: http.MethodConnect,
		URL:    &url.URL{Opaque: address},
		Host:   address,
		Header: http.Header{"User-Agent": {"Drover"}},
	}
	if p.url.User != nil {
		request.Header.Set("Proxy-Authorization", "Basic "+base64.StdEncoding.EncodeToString([]byte(p.login())))
	}
	if err := request.Write(conn); err != nil {
		return err
	}
	// The buffer can be dropped: in HTTP and TLS alike, the client speaks first.
	response, err := http.ReadResponse(bufio.NewReader(io.LimitReader(conn, maxHeaderBytes)), request) //nolint:bodyclose // the body is the tunnel
	switch {
	case err != nil:
		return err
	case response.StatusCode == http.StatusProxyAuthRequired:
		return errors.New("it refused the name and password (407)")
	case response.StatusCode/100 != 2:
		return fmt.Errorf("it answered CONNECT with %d", response.StatusCode)
	}
	return nil
}

// proxyError is a failure before the tunnel stood.
type proxyError struct{ cause error }

func (e *proxyError) Error() string { return "proxy: " + e.cause.Error() }
func (e *proxyError) Unwrap() error { return e.cause }
