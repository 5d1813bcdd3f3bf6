package fetch

import (
	"context"
	"errors"
	"net"
	"net/http"
	"net/netip"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"pgregory.net/rapid"

	"github.com/drover/drover/api"
)

// withNames answers lookups from a table, so that no test asks a real resolver.
func withNames(g *Guard, names map[string][]string) *Guard {
	g.lookup = func(_ context.Context, _, host string) (found []netip.Addr, _ error) {
		for _, addr := range names[host] {
			found = append(found, netip.MustParseAddr(addr))
		}
		return found, nil
	}
	return g
}

func TestOnlyPublicAddressesArePublic(t *testing.T) {
	for want, addrs := range map[bool][]string{
		true: {"1.1.1.1", "100.128.0.1", "172.32.0.1", "223.255.255.255", "2606:4700::1", "::ffff:1.1.1.1", "64:ff9b::101:101", "2002:101:101::1"},
		false: {
			"0.0.0.0", "0.1.2.3", "10.0.0.1", "100.100.100.200", "127.8.9.1", "168.63.129.16", "169.254.169.254", "172.31.255.255",
			"192.0.0.192", "192.0.2.1", "192.88.99.1", "192.168.1.1", "198.19.0.1", "198.51.100.1", "203.0.113.1", "224.0.0.1", "255.255.255.255",
			"::", "::1", "::127.0.0.1", "::ffff:0:10.0.0.1", "64:ff9b:1::1", "100::1", "2001:0:101:101::1", "2001:db8::1", "3fff::1",
			"5f00::1", "fc00::1", "fd00:ec2::254", "fe80::1%eth0", "fec0::1", "ff02::1",
		},
	} {
		for _, addr := range addrs {
			if isPublic(netip.MustParseAddr(addr)) != want {
				t.Errorf("isPublic(%s) = %v", addr, !want)
			}
		}
	}
}

func TestAnEmbeddedAddressIsJudgedAsItself(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		v4 := rapid.Make[[4]byte]().Draw(t, "address")
		mapped, translated, tunnelled := [16]byte{10: 0xff, 11: 0xff}, nat64.Addr().As16(), sixToFour.Addr().As16()
		copy(mapped[12:], v4[:])
		copy(translated[12:], v4[:])
		copy(tunnelled[2:], v4[:])
		for _, form := range [][16]byte{mapped, translated, tunnelled} {
			if addr := netip.AddrFrom16(form); isPublic(addr) != isPublic(netip.AddrFrom4(v4)) {
				t.Fatalf("%s is judged unlike %v", addr, v4)
			}
		}
	})
}

func TestPolicy(t *testing.T) {
	guard := withNames(NewGuard(Policy{
		Networks:     []netip.Prefix{netip.MustParsePrefix("10.1.0.0/16"), netip.MustParsePrefix("::ffff:10.2.0.0/112")},
		Opened:       []string{"localhost:3000", "localhost:7878", "wiki.test:8080", "192.168.0.9/32", "0.0.0.0/32"},
		DenyHosts:    []string{"Bad.Test.", "bücher.test", "9.9.9.9"},
		OwnPorts:     []uint16{7878},
		OwnAddresses: []string{"db.test:5432"},
	}), map[string][]string{
		"site.test": {"1.1.1.1"}, "notbad.test": {"1.1.1.1"}, "quad.test": {"9.9.9.9"}, "wiki.test": {"10.9.9.9"},
		"inner.test": {"10.9.9.9"}, "db.test": {"10.1.0.5"}, "alias.test": {"10.1.0.5"}, "mixed.test": {"10.9.9.9", "1.1.1.1"},
	})
	for address, refusal := range map[string]string{
		"site.test": "", "site.test:7878": "", "notbad.test": "", "mixed.test": "", "10.1.2.3": "", "10.2.0.1": "", "192.168.0.9:81": "",
		"localhost:3000": "", "127.0.0.1:3000": "", "[::1]:3000": "", "wiki.test:8080": "", "db.test": "",
		"localhost:3001":         "`drover allow localhost:3001`",
		"127.0.0.2:3000":         "DROVER_ALLOW_NETWORKS",
		"2130706433":             "`drover allow 127.0.0.1:80`",
		"[::ffff:127.0.0.1]:81":  "`drover allow 127.0.0.1:81`",
		"[fd00::1]":              "`drover allow [fd00::1]:80`",
		"wiki.test":              "not a public address",
		"inner.test:8080":        "not a public address",
		"bad.test":               "DROVER_DENY_HOSTS",
		"www.bad.test.":          "DROVER_DENY_HOSTS",
		"xn--bcher-kva.test":     "DROVER_DENY_HOSTS",
		"quad.test":              "DROVER_DENY_HOSTS",
		"localhost:7878":         "own ports",
		"0.0.0.0:7878":           "own ports",
		"alias.test:5432":        "own ports",
		"[::ffff:10.1.0.5]:5432": "own ports",
	} {
		t.Run(address, func(t *testing.T) {
			err := guard.Check(t.Context(), parse(t, "http://"+address+"/"))
			if refusal != "" {
				wantError(t, err, api.CodeBlockedAddress, refusal)
			} else if err != nil {
				t.Error(err)
			}
		})
	}
	wantError(t, guard.Check(t.Context(), parse(t, "http://typo.test/")), api.CodeNetwork, "typo.test was not found")
}

func TestOwnPortsAreClosedOnEveryInterface(t *testing.T) {
	guard := NewGuard(Policy{Opened: []string{"0.0.0.0/0", "::/0"}, OwnPorts: []uint16{7878}})
	own, err := net.InterfaceAddrs()
	if err != nil || len(own) == 0 {
		t.Fatal(own, err)
	}
	for _, a := range own {
		address := net.JoinHostPort(a.(*net.IPNet).IP.String(), "7878")
		wantError(t, guard.Check(t.Context(), parse(t, "http://"+address)), api.CodeBlockedAddress, "own ports")
	}
}

func TestDialTriesOnlyAdmittedAddressesAndPassesOverASilentOne(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		guard := withNames(NewGuard(Policy{}), map[string][]string{"site.test": {"2606:4700::1", "2606:4700::2", "10.0.0.1", "1.1.1.1"}})
		tried := make(chan string, 4)
		started := time.Now()
		conn, err := guard.dial(t.Context(), func(ctx context.Context, _, address string) (net.Conn, error) {
			tried <- address
			if address == "1.1.1.1:443" {
				near, _ := net.Pipe()
				return near, nil
			}
			<-ctx.Done()
			return nil, ctx.Err()
		}, attemptDelay, "site.test:443")
		if err != nil {
			t.Fatal(err)
		}
		conn.Close()
		if got := []string{<-tried, <-tried}; !slices.Equal(got, []string{"[2606:4700::1]:443", "1.1.1.1:443"}) || time.Since(started) != attemptDelay {
			t.Errorf("tried %v in %v", got, time.Since(started))
		}
		if len(guard.open) != 0 {
			t.Error("a closed connection is still watched")
		}
	})
}

func TestConnectingGivesUp(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		started := time.Now()
		_, err := NewGuard(Policy{}).dial(t.Context(), func(ctx context.Context, _, _ string) (net.Conn, error) {
			<-ctx.Done()
			return nil, ctx.Err()
		}, attemptDelay, "1.1.1.1:80")
		if !errors.Is(err, context.DeadlineExceeded) || time.Since(started) != 5*time.Second {
			t.Errorf("%v after %v", err, time.Since(started))
		}
	})
}

func TestANewPolicyReachesKeptAliveConnections(t *testing.T) {
	for _, secure := range []bool{false, true} {
		s := serve(t, secure, func(http.ResponseWriter, *http.Request) {})
		s.get(t, Request{})
		s.client.Guard().Set(Policy{Opened: []string{s.Listener.Addr().String(), "10.0.0.0/8"}})
		s.get(t, Request{})
		if s.connections.Load() != 1 {
			t.Error("a connection that is still allowed was closed")
		}
		s.client.Guard().Set(Policy{})
		_, err := s.client.Do(t.Context(), Request{URL: s.url(t, "/")})
		wantError(t, err, api.CodeBlockedAddress)
	}
}

func TestParseOpening(t *testing.T) {
	for typed, want := range map[string]string{
		"LocalHost:3000": "localhost:3000", " 10.0.0.5 ": "10.0.0.5/32", "10.0.0.5/8": "10.0.0.0/8", "[::1]:80": "[::1]:80", "::1": "::1/128",
		"[::ffff:10.0.0.1]:080": "10.0.0.1:80", "bücher.test:1": "xn--bcher-kva.test:1", "my_app:80": "my_app:80",
		"localhost": "", "http://localhost:3000": "", "localhost:0": "", "localhost:65536": "", "*:80": "", ":80": "", "10.0.0.0/33": "", "a b:80": "",
	} {
		if got, err := ParseOpening(typed); got != want || (err != nil) != (want == "") {
			t.Errorf("ParseOpening(%q) = %q, %v; want %q", typed, got, err, want)
		}
	}
}

func FuzzParseOpeningIsIdempotent(f *testing.F) {
	for _, seed := range []string{"localhost:3000", "::ffff:10.0.0.0/104", "[fe80::1%eth0]:80", "Bücher.test.:1"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, typed string) {
		if saved, err := ParseOpening(typed); err == nil {
			if again, err := ParseOpening(saved); again != saved {
				t.Errorf("%q gives %q, and then %q (%v)", typed, saved, again, err)
			}
		}
	})
}
