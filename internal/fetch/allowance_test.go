package fetch

import (
	"context"
	"errors"
	"net/http"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/drover/drover/internal/fair"
)

func TestOnlyTheBodyStaysOnHold(t *testing.T) {
	body := strings.Repeat("harbour ", 100_000)
	for _, coding := range []string{"", "gzip", "br", "zstd"} {
		for _, whole := range []bool{true, false} {
			s := serve(t, false, func(w http.ResponseWriter, _ *http.Request) {
				sent := []byte(body)
				if coding != "" {
					sent = encode(sent, coding)
					w.Header().Set("Content-Encoding", coding)
				}
				if !whole {
					w.Header().Set("Content-Length", "99999999")
				}
				_, _ = w.Write(sent)
			})
			hold := fair.NewBudget(fair.Limits{Shared: 1 << 30}).Hold(fair.Key{})
			_, err := s.client.Do(t.Context(), Request{URL: s.url(t, "/"), Memory: hold})
			want := int64(len(body))
			if !whole {
				want = 0
			}
			if (err == nil) != whole || hold.Size() != want {
				t.Errorf("%q, whole %v: %d bytes on hold, and %v", coding, whole, hold.Size(), err)
			}
		}
	}
}

// slowMemory grants each request after a delay.
type slowMemory time.Duration

func (m slowMemory) Grow(ctx context.Context, _ int64) error {
	select {
	case <-time.After(time.Duration(m)):
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

func (slowMemory) Shrink(int64) {}

func TestWaitingForMemoryIsNotTheSitesTime(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		began := time.Now()
		a := newAllowance(t.Context(), time.Second, slowMemory(20*time.Second))
		err := errors.Join(a.take(1), a.take(1))
		<-a.ctx.Done()
		if took := time.Since(began); err != nil || took != 41*time.Second || !errors.Is(context.Cause(a.ctx), context.DeadlineExceeded) {
			t.Errorf("ended after %v: %v, %v", took, err, context.Cause(a.ctx))
		}

		a = newAllowance(t.Context(), time.Second, slowMemory(time.Hour))
		if err := a.take(1); err == nil || !errors.Is(context.Cause(a.ctx), ErrNoMemory) {
			t.Errorf("a wait without end gave %v, %v", err, context.Cause(a.ctx))
		}
	})
}
