package browser

import (
	"bufio"
	"context"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/sha256"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/base64"
	"io"
	"log"
	"log/slog"
	"net"
	"net/http"
	"sync"
	"time"
)

const (
	gatewayUser = "drover"
	// tlsHandshake is the first byte of a TLS connection.
	tlsHandshake = 0x16
)

// gateway is the browser's proxy. It ends every tunnel itself, TLS included,
// so each request of any frame, worker or WebSocket is made afresh by the
// fetch client: guarded, counted, and given only its own origin's credentials.
// It serves only sessions, so Chromium's own requests go nowhere.
type gateway struct {
	address string
	// keyHash names the one key that the browser is told to trust.
	keyHash string
	tls     *tls.Config
	front   *http.Server
	inside  *http.Server
	tunnels *tunnelListener
	log     *slog.Logger

	sessions sync.Map // Proxy-Authorization → *session
}

func newGateway(log *slog.Logger) (*gateway, error) {
	certificate, keyHash, err := selfSigned()
	if err != nil {
		return nil, err
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	g := &gateway{
		address: listener.Addr().String(),
		keyHash: keyHash,
		log:     log,
		tls:     &tls.Config{Certificates: []tls.Certificate{certificate}, NextProtos: []string{"h2", "http/1.1"}},
		tunnels: &tunnelListener{addr: listener.Addr(), conns: make(chan net.Conn), closed: make(chan struct{})},
	}
	g.front = &http.Server{Handler: http.HandlerFunc(g.serveProxy), ErrorLog: discardLog(), ReadHeaderTimeout: commandTimeout}
	g.inside = &http.Server{Handler: http.HandlerFunc(serveTunnelled), ErrorLog: discardLog(), ReadHeaderTimeout: commandTimeout, ConnContext: withTunnel}
	// Serve returns only once close is called.
	go func() { _ = g.front.Serve(listener) }()
	go func() { _ = g.inside.Serve(g.tunnels) }()
	return g, nil
}

// discardLog drops what net/http would print about connections that a closed tab left.
func discardLog() *log.Logger { return log.New(io.Discard, "", 0) }

func selfSigned() (certificate tls.Certificate, keyHash string, err error) {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		return certificate, "", err
	}
	template := &x509.Certificate{Subject: pkix.Name{CommonName: "Drover gateway"}, NotBefore: time.Now(), NotAfter: time.Now().AddDate(1, 0, 0)}
	signed, err := x509.CreateCertificate(rand.Reader, template, template, key.Public(), key)
	if err != nil {
		return certificate, "", err
	}
	public, err := x509.MarshalPKIXPublicKey(key.Public())
	hash := sha256.Sum256(public)
	return tls.Certificate{Certificate: [][]byte{signed}, PrivateKey: key}, base64.StdEncoding.EncodeToString(hash[:]), err
}

func (g *gateway) close() {
	g.front.Close()
	g.inside.Close()
}

// admit serves s until its context ends.
func (g *gateway) admit(s *session) {
	login := "Basic " + base64.StdEncoding.EncodeToString([]byte(gatewayUser+":"+s.token))
	g.sessions.Store(login, s)
	context.AfterFunc(s.ctx, func() { g.sessions.Delete(login) })
}

func (g *gateway) serveProxy(w http.ResponseWriter, r *http.Request) {
	known, _ := g.sessions.Load(r.Header.Get("Proxy-Authorization"))
	s, ok := known.(*session)
	switch {
	case !ok:
		g.log.Debug("the gateway asked for a login", "host", r.Host)
		w.Header().Set("Proxy-Authenticate", `Basic realm="drover"`)
		w.WriteHeader(http.StatusProxyAuthRequired)
	case r.Method == http.MethodConnect:
		g.openTunnel(w, s, r.Host)
	default:
		s.serve(w, r)
	}
}

func (g *gateway) openTunnel(w http.ResponseWriter, s *session, hostPort string) {
	conn, buffered, err := http.NewResponseController(w).Hijack()
	if err != nil {
		return
	}
	t := &tunnel{Conn: conn, reader: buffered.Reader, session: s, scheme: "http", hostPort: hostPort}
	t.forget = context.AfterFunc(s.ctx, func() { conn.Close() })
	if _, err := io.WriteString(conn, "HTTP/1.1 200 OK\r\n\r\n"); err != nil {
		t.Close()
		return
	}
	inner := net.Conn(t)
	// A ws: connection is tunnelled without TLS.
	if first, err := t.reader.Peek(1); err == nil && first[0] == tlsHandshake {
		t.scheme = "https"
		inner = tls.Server(t, g.tls)
	}
	select {
	case g.tunnels.conns <- inner:
	case <-g.tunnels.closed:
		t.Close()
	}
}

// tunnel is a CONNECT from the browser.
type tunnel struct {
	net.Conn
	reader           *bufio.Reader
	session          *session
	scheme, hostPort string
	forget           func() bool
}

func (t *tunnel) Read(p []byte) (int, error) { return t.reader.Read(p) }

func (t *tunnel) Close() error {
	t.forget()
	return t.Conn.Close()
}

type tunnelKey struct{}

func withTunnel(ctx context.Context, conn net.Conn) context.Context {
	if secure, ok := conn.(*tls.Conn); ok {
		conn = secure.NetConn()
	}
	return context.WithValue(ctx, tunnelKey{}, conn)
}

func serveTunnelled(w http.ResponseWriter, r *http.Request) {
	t := r.Context().Value(tunnelKey{}).(*tunnel)
	r.URL.Scheme = t.scheme
	r.URL.Host = t.hostPort
	t.session.serve(w, r)
}

// tunnelListener hands tunnels to an http.Server.
type tunnelListener struct {
	addr   net.Addr
	conns  chan net.Conn
	closed chan struct{}
}

func (l *tunnelListener) Accept() (net.Conn, error) {
	select {
	case conn := <-l.conns:
		return conn, nil
	case <-l.closed:
		return nil, net.ErrClosed
	}
}

// Close is called once, by the http.Server.
func (l *tunnelListener) Close() error {
	close(l.closed)
	return nil
}

func (l *tunnelListener) Addr() net.Addr { return l.addr }
