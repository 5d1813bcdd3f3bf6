package server

import (
	"encoding/json"
	"fmt"
	"io"
	"net"
	"net/http"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/drover/drover/internal/fair"
)

const testBudget = 1 << 20

// pipeListener accepts connections that are made in memory, so that they run on synctest's clock.
type pipeListener chan net.Conn

func (l pipeListener) Accept() (net.Conn, error) {
	conn, open := <-l
	if !open {
		return nil, net.ErrClosed
	}
	return conn, nil
}

func (l pipeListener) Close() error {
	close(l)
	return nil
}

func (pipeListener) Addr() net.Addr { return &net.TCPAddr{} }

// startEcho serves one request, which announces a body of size bytes, and is answered with that body.
// The channel tells how the handler ended.
func startEcho(t *testing.T, memory *fair.Pool, size int) (client net.Conn, ended <-chan error) {
	result := make(chan error, 1)
	server := &http.Server{Handler: metered(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		meterOf(r).memory.Store(memory.Hold(fair.Key{Tenant: "client"}))
		body, err := io.ReadAll(r.Body)
		if err == nil {
			_, err = w.Write(body)
		}
		result <- err
	}))}
	client, accepted := net.Pipe()
	listener := make(pipeListener, 1)
	listener <- accepted
	go server.Serve(listener) //nolint:errcheck // it ends through Close
	t.Cleanup(func() {
		client.Close()
		server.Close()
		time.Sleep(time.Second) // the server lingers before it closes a connection
	})
	send(t, client, fmt.Sprintf("POST / HTTP/1.1\r\nHost: drover\r\nContent-Length: %d\r\n\r\n", size))
	return client, result
}

// send returns once the server has dealt with text.
func send(t *testing.T, client net.Conn, text string) {
	t.Helper()
	if _, err := io.WriteString(client, text); err != nil {
		t.Fatal(err)
	}
	synctest.Wait()
}

func TestASlowClientIsCutOffWhenOthersWait(t *testing.T) {
	const sent = 4 * smallBody
	for name, announced := range map[string]int{"slow to send": 2 * sent, "slow to read": sent} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				memory := fair.NewSlots(testBudget)
				client, ended := startEcho(t, memory, announced)
				send(t, client, strings.Repeat("x", sent))
				began := time.Now()
				rival := memory.Hold(fair.Key{Tenant: "rival"})
				if err := rival.Grow(t.Context(), testBudget); err != nil {
					t.Fatal(err)
				}
				if waited := time.Since(began); waited < blockingLimit || waited > blockingLimit+blockingCheck {
					t.Errorf("the rival waited %v", waited)
				}
				if <-ended == nil {
					t.Error("the request was served")
				}
			})
		})
	}
}

func TestASlowClientThatBlocksNobodyIsServed(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		memory := fair.NewSlots(testBudget)
		client, ended := startEcho(t, memory, 3*smallBody)
		part := strings.Repeat("x", smallBody)
		send(t, client, part)
		if used := memory.Used(); used != 0 {
			t.Errorf("a small body holds %d", used)
		}
		send(t, client, part)
		if used := memory.Used(); used != bodyGrowth*smallBody {
			t.Errorf("a larger body holds %d", used)
		}
		time.Sleep(10 * blockingLimit)
		go io.Copy(io.Discard, client) //nolint:errcheck // it ends when the client is closed
		send(t, client, part)
		if err := <-ended; err != nil || memory.Used() != 0 {
			t.Errorf("it ended with %v, and holds %d", err, memory.Used())
		}
	})
}

// separatorsIn counts, with a real parser, what a valueCounter must: each
// container, and each of its elements after the first.
func separatorsIn(t *testing.T, decoder *json.Decoder) int {
	token, err := decoder.Token()
	if err != nil {
		t.Fatal(err)
	}
	opening, isContainer := token.(json.Delim)
	if !isContainer {
		return 0
	}
	inner, elements := 0, 0
	for ; decoder.More(); elements++ {
		if opening == '{' {
			separatorsIn(t, decoder) // the key
		}
		inner += separatorsIn(t, decoder)
	}
	if _, err := decoder.Token(); err != nil {
		t.Fatal(err)
	}
	return inner + max(elements, 1)
}

func FuzzValueCounter(f *testing.F) {
	for _, text := range []string{`{"a":[1,2,{}],"b":null}`, `["a,[{","\",[","\\",[]]`, `"\u0022,"`, `[1e999,0]`, `\"[,`} {
		for split := range len(text) {
			f.Add(text, uint(split))
		}
	}
	f.Fuzz(func(t *testing.T, text string, split uint) {
		var whole, pieces valueCounter
		got := whole.add([]byte(text))
		split %= uint(len(text) + 1)
		pieces.add([]byte(text[:split]))
		if inPieces := pieces.add([]byte(text[split:])); inPieces != got {
			t.Errorf("%q has %d values, but %d when split at %d", text, got, inPieces, split)
		}
		if !json.Valid([]byte(text)) {
			return
		}
		decoder := json.NewDecoder(strings.NewReader(text))
		decoder.UseNumber()
		if want := separatorsIn(t, decoder); got != want {
			t.Errorf("%q has %d values, not %d", text, want, got)
		}
	})
}
