package server

import (
	"context"
	"io"
	"net/http"
	"sync/atomic"
	"time"

	"github.com/drover/drover/api"
	"github.com/drover/drover/internal/fair"
)

const (
	// A body takes bodyGrowth times its size to decode, which is not counted for the first smallBody.
	bodyGrowth = 10
	smallBody  = 16 << 10
	// maxValues is far more than any call has. Each takes much more memory than its text.
	maxValues = 200_000

	// blockingLimit is how long a request may hold memory that others wait for. No call
	// lasts so long, so it ends only a client that is slow to send or to read.
	blockingLimit = 50 * time.Second
	blockingCheck = 2 * time.Second
)

// meter draws a request's body and answer from the memory budget.
type meter struct {
	io.ReadCloser
	ctx context.Context
	// memory is nil until the caller is known. No body is read before that.
	memory atomic.Pointer[fair.Hold]
	size   int
	values valueCounter
}

type meterKey struct{}

func meterOf(r *http.Request) *meter { return r.Context().Value(meterKey{}).(*meter) }

// metered gives each request a meter.
func metered(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		ctx, cancel := context.WithCancel(r.Context())
		defer cancel()
		m := &meter{ReadCloser: r.Body, ctx: ctx}
		defer func() { m.memory.Load().Close() }()
		watched := make(chan struct{})
		watch := time.AfterFunc(blockingLimit, func() {
			defer close(watched)
			m.endIfBlocking(http.NewResponseController(w), cancel)
		})
		defer func() {
			// w must not be used once the handler has returned.
			if !watch.Stop() {
				cancel()
				<-watched
			}
		}()
		r = r.WithContext(context.WithValue(ctx, meterKey{}, m))
		r.Body = m
		next.ServeHTTP(w, r)
	})
}

func (m *meter) endIfBlocking(connection *http.ResponseController, cancel func()) {
	for {
		if memory := m.memory.Load(); memory != nil && memory.Blocking() >= blockingLimit {
			cancel()
			// They fail only if the connection has gone already.
			_ = connection.SetReadDeadline(time.Now())
			_ = connection.SetWriteDeadline(time.Now())
			return
		}
		select {
		case <-m.ctx.Done():
			return
		case <-time.After(blockingCheck):
		}
	}
}

func (m *meter) Read(p []byte) (int, error) {
	n, err := m.ReadCloser.Read(p)
	if m.values.add(p[:n]) > maxValues {
		return 0, api.Errorf(api.CodeInvalidArgument, "the request has more than %d JSON values; send less at once", maxValues)
	}
	m.size += n
	if m.size > smallBody {
		if err := m.memory.Load().Grow(m.ctx, bodyGrowth*int64(n)); err != nil {
			return 0, err
		}
	}
	return n, err
}

// valueCounter counts the values of JSON text that comes in pieces.
type valueCounter struct {
	count             int
	inString, escaped bool
}

func (c *valueCounter) add(text []byte) int {
	for _, b := range text {
		switch {
		case c.escaped:
			c.escaped = false
		case b == '"':
			c.inString = !c.inString
		case c.inString:
			c.escaped = b == '\\'
		case b == ',' || b == '[' || b == '{':
			c.count++
		}
	}
	return c.count
}
