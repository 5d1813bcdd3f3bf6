package fetch

import (
	"context"
	"net"
	"net/netip"
	"time"
)

const (
	connectTimeout = 5 * time.Second
	// attemptDelay is the head start that one address gets on the next (RFC 8305).
	attemptDelay = 250 * time.Millisecond
	maxAttempts  = 8
)

// connector opens a connection to an address, directly or through a proxy.
type connector func(ctx context.Context, network, address string) (net.Conn, error)

// dial connects to one of the addresses of hostPort that the policy admits.
func (g *Guard) dial(ctx context.Context, connect connector, stagger time.Duration, hostPort string) (net.Conn, error) {
	target, addrs, err := g.admit(ctx, hostPort)
	if err != nil {
		return nil, err
	}
	won := race(ctx, connect, stagger, interleave(addrs), target.port)
	if won.err != nil {
		return nil, won.err
	}
	return g.watch(ctx, won.conn, target, won.addr)
}

type attempt struct {
	conn net.Conn
	addr netip.Addr
	err  error
}

// race starts on the next address when one fails or is slow. It returns the
// first connection made, or else the first failure.
func race(ctx context.Context, connect connector, stagger time.Duration, addrs []netip.Addr, port uint16) attempt {
	ctx, cancel := context.WithTimeout(ctx, connectTimeout)
	defer cancel()
	decided := make(chan struct{})
	defer close(decided)

	results := make(chan attempt)
	var failures []attempt
	for started := 0; len(failures) < len(addrs); {
		var slow <-chan time.Time
		if started < len(addrs) {
			addr := addrs[started]
			started++
			slow = time.After(stagger)
			go func() {
				conn, err := connect(ctx, "tcp", netip.AddrPortFrom(addr, port).String())
				select {
				case results <- attempt{conn, addr, err}:
				case <-decided:
					if err == nil {
						conn.Close()
					}
				}
			}()
		}
		select {
		case result := <-results:
			if result.err == nil {
				return result
			}
			failures = append(failures, result)
		case <-slow:
		}
	}
	return failures[0]
}

// interleave alternates the address families, so that a broken one costs one delay.
func interleave(addrs []netip.Addr) []netip.Addr {
	var preferred, other, mixed []netip.Addr
	for _, addr := range addrs {
		if addr.Is4() == addrs[0].Is4() {
			preferred = append(preferred, addr)
		} else {
			other = append(other, addr)
		}
	}
	for i := range max(len(preferred), len(other)) {
		if i < len(preferred) {
			mixed = append(mixed, preferred[i])
		}
		if i < len(other) {
			mixed = append(mixed, other[i])
		}
	}
	return mixed[:min(len(mixed), maxAttempts)]
}
