// Package proxytest runs real proxies on loopback, for tests.
package proxytest

import (
	"bufio"
	"encoding/binary"
	"encoding/pem"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"testing"
)

// Tunnel is one request that a Proxy granted.
type Tunnel struct{ User, Target string }

// Proxy tunnels to loopback addresses, for any user who has its password.
type Proxy struct {
	// Address is its host and port.
	Address string
	// CAFile verifies an HTTPS proxy, and any TLS server of httptest.
	CAFile string

	password string
	mu       sync.Mutex
	tunnels  []Tunnel
}

// Start runs an "http", "https" or "socks5" proxy until the test ends.
func Start(t testing.TB, scheme, password string) *Proxy {
	t.Helper()
	p := &Proxy{password: password, CAFile: filepath.Join(t.TempDir(), "ca.pem")}
	secure := httptest.NewUnstartedServer(http.HandlerFunc(p.serveConnect))
	secure.Config.ErrorLog = log.New(io.Discard, "", 0)
	secure.StartTLS()
	t.Cleanup(secure.Close)
	if err := os.WriteFile(p.CAFile, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: secure.Certificate().Raw}), 0o600); err != nil {
		t.Fatal(err)
	}
	if scheme == "https" {
		p.Address = secure.Listener.Addr().String()
		return p
	}

	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { listener.Close() })
	p.Address = listener.Addr().String()
	if scheme == "http" {
		go func() { _ = http.Serve(listener, secure.Config.Handler) }()
		return p
	}
	go func() {
		for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
			go p.serveSOCKS(conn)
		}
	}()
	return p
}

// Tunnels lists what has been granted so far.
func (p *Proxy) Tunnels() []Tunnel {
	p.mu.Lock()
	defer p.mu.Unlock()
	return slices.Clone(p.tunnels)
}

func (p *Proxy) serveConnect(w http.ResponseWriter, r *http.Request) {
	r.Header.Set("Authorization", r.Header.Get("Proxy-Authorization"))
	user, password, _ := r.BasicAuth()
	if password != p.password {
		w.WriteHeader(http.StatusProxyAuthRequired)
		return
	}
	if conn, _, err := http.NewResponseController(w).Hijack(); err == nil {
		p.splice(conn, Tunnel{user, r.Host}, "HTTP/1.1 200 OK\r\n\r\n")
	}
}

// serveSOCKS speaks RFC 1928 with the login of RFC 1929, for IPv4 targets.
func (p *Proxy) serveSOCKS(conn net.Conn) {
	defer conn.Close()
	reader := bufio.NewReader(conn)
	read := func(n int) []byte {
		data := make([]byte, n)
		_, _ = io.ReadFull(reader, data) // zeros then fail the login
		return data
	}
	counted := func() string { return string(read(int(read(1)[0]))) }

	read(1)
	counted()
	_, _ = conn.Write([]byte{5, 2})
	read(1)
	user := counted()
	password := counted()
	if password != p.password {
		_, _ = conn.Write([]byte{1, 1})
		return
	}
	_, _ = conn.Write([]byte{1, 0})
	if kind := read(4)[3]; kind == 1 {
		target := netip.AddrPortFrom(netip.AddrFrom4([4]byte(read(4))), binary.BigEndian.Uint16(read(2)))
		p.splice(conn, Tunnel{user, target.String()}, "\x05\x00\x00\x01\x00\x00\x00\x00\x00\x00")
	}
}

func (p *Proxy) splice(client net.Conn, tunnel Tunnel, granted string) {
	defer client.Close()
	p.mu.Lock()
	p.tunnels = append(p.tunnels, tunnel)
	p.mu.Unlock()
	if target, err := netip.ParseAddrPort(tunnel.Target); err != nil || !target.Addr().IsLoopback() {
		return
	}
	site, err := net.Dial("tcp", tunnel.Target)
	if err != nil {
		return
	}
	_, _ = io.WriteString(client, granted)
	go func() {
		_, _ = io.Copy(site, client)
		site.Close()
	}()
	_, _ = io.Copy(client, site)
}
