//go:build !noembed

package temporal

import (
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	mathrand "math/rand/v2"
	"net"
	"os"
	"path/filepath"
	"strconv"

	"github.com/drover/drover/internal/local/access"
)

const loopback = "127.0.0.1"

// state is what stays the same across restarts, so that workers reconnect and browsers stay signed in.
type state struct {
	CertPEM string `json:"certPem"`
	KeyPEM  string `json:"keyPem"`
	UIToken string `json:"uiToken"`
	Ports   ports  `json:"ports"`
}

type port uint16

type ports struct {
	Frontend port `json:"frontend"`
	History  port `json:"history"`
	Matching port `json:"matching"`
	Worker   port `json:"worker"`
	UI       port `json:"ui"`
}

func (p port) address() string { return net.JoinHostPort(loopback, strconv.Itoa(int(p))) }

func (p *ports) each() []*port {
	return []*port{&p.Frontend, &p.History, &p.Matching, &p.Worker, &p.UI}
}

func (p ports) numbers() []uint16 {
	var numbers []uint16
	for _, port := range p.each() {
		numbers = append(numbers, uint16(*port))
	}
	return numbers
}

func (s state) access() access.Access {
	return access.Access{
		Address: s.Ports.Frontend.address(), Namespace: namespace,
		TLS: true, CAPEM: s.CertPEM, CertPEM: s.CertPEM, KeyPEM: s.KeyPEM, ServerName: serverName,
	}
}

// loadState reads the state, makes whatever is missing or unusable, and saves any change.
func loadState(dir string) (state, error) {
	file := filepath.Join(dir, "state.json")
	text, err := os.ReadFile(file)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return state{}, err
	}
	var saved state
	damaged := json.Unmarshal(text, &saved) != nil
	current := saved
	// Nothing here is precious: new secrets only make clients fetch them again.
	if _, err := saved.access().TLSConfig(); damaged || err != nil || saved.CertPEM == "" || saved.UIToken == "" {
		current.UIToken = rand.Text()
		current.CertPEM, current.KeyPEM, err = newCertificate()
		if err != nil {
			return state{}, err
		}
	}
	if err := current.Ports.replaceTaken(); err != nil {
		return state{}, err
	}
	if current == saved {
		return current, nil
	}
	return current, current.save(file)
}

func (s state) save(file string) error {
	text, err := json.Marshal(s)
	if err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(file), 0o700); err != nil {
		return err
	}
	if err := os.WriteFile(file+".new", text, 0o600); err != nil {
		return err
	}
	return os.Rename(file+".new", file)
}

// replaceTaken keeps each port that is free and replaces the others. New ones lie below the range
// that systems hand to outgoing connections, which could take a port while the server is down.
func (p *ports) replaceTaken() error {
	const lowest, count, attempts = 20000, 12000, 100
	for _, chosen := range p.each() {
		for attempt := 0; ; attempt++ {
			if *chosen == 0 || attempt > 0 {
				*chosen = port(lowest + mathrand.N(count))
			}
			listener, err := net.Listen("tcp", chosen.address())
			if err == nil {
				defer listener.Close() // held until all are chosen, so that they differ
				break
			}
			if attempt == attempts {
				return fmt.Errorf("find a free port: %w", err)
			}
		}
	}
	return nil
}
