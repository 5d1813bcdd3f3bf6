package fetch

import (
	"context"
	"errors"
	"time"
)

// memoryPatience ends a request that has waited so long for memory that the site
// would soon hang up. It also frees the host for work that has its memory.
const memoryPatience = 45 * time.Second

// ErrNoMemory is the error for a request that was given up, through no fault of
// the site's, because the process had no memory for its body.
var ErrNoMemory = errors.New("no memory came free for the body")

// Memory is the part of the process's memory budget that one piece of work holds.
type Memory interface {
	Grow(ctx context.Context, bytes int64) error
	Shrink(bytes int64)
}

// allowance is one request's time and memory. Waiting for memory does not use up
// the time, which is the site's.
type allowance struct {
	ctx      context.Context
	cancel   context.CancelCauseFunc
	timer    *time.Timer
	deadline time.Time

	memory Memory
	taken  int64
	waited time.Duration
}

func newAllowance(ctx context.Context, timeout time.Duration, memory Memory) *allowance {
	a := &allowance{deadline: time.Now().Add(timeout), memory: memory}
	a.ctx, a.cancel = context.WithCancelCause(ctx)
	a.timer = time.AfterFunc(timeout, a.expire)
	return a
}

func (a *allowance) expire() { a.cancel(context.DeadlineExceeded) }

// take waits for more memory.
func (a *allowance) take(bytes int64) error {
	if a.memory == nil {
		return nil
	}
	began := time.Now()
	a.timer.Stop()
	patience := time.AfterFunc(memoryPatience-a.waited, func() { a.cancel(ErrNoMemory) })
	err := a.memory.Grow(a.ctx, bytes)
	patience.Stop()
	if err != nil {
		return err
	}
	a.taken += bytes
	a.waited += time.Since(began)
	a.timer.Reset(time.Until(a.deadline) + a.waited)
	return nil
}

// end closes the request, and gives back all its memory but what the caller keeps.
func (a *allowance) end(kept int64) {
	a.timer.Stop()
	a.cancel(nil)
	if a.memory != nil {
		a.memory.Shrink(a.taken - kept)
	}
}
