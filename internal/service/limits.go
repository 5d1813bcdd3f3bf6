package service

import (
	"context"
	"sync/atomic"

	"golang.org/x/time/rate"

	"github.com/drover/drover/api"
	"github.com/drover/drover/internal/fair"
	"github.com/drover/drover/internal/store"
	"github.com/drover/drover/internal/visit"
)

const (
	// burstSeconds of a tenant's rate limit may be used at once.
	burstSeconds = 5
	// maxOpenCalls bounds the memory of one tenant's calls that are waiting.
	maxOpenCalls = 2000
	// smallRead, in units of content, is too little to wait for memory or a core.
	smallRead = 64 << 10
)

// allowance is a tenant's use of one server.
type allowance struct {
	rate *rate.Limiter
	open atomic.Int64
}

func (t Tenant) allowance() *allowance {
	known, ok := t.svc.allowances.Load(t.name)
	if !ok {
		limit := t.svc.settings.TenantRateLimit
		known, _ = t.svc.allowances.LoadOrStore(t.name, &allowance{rate: rate.NewLimiter(rate.Limit(limit), burstSeconds*limit)})
	}
	return known.(*allowance)
}

// Throttle counts one request against the tenant's rate limit.
func (t Tenant) Throttle() error {
	limit := t.svc.settings.TenantRateLimit
	if limit == 0 || t.IsOperator() || t.allowance().rate.Allow() {
		return nil
	}
	return api.Errorf(api.CodeRateLimited, "more than %d calls a second (DROVER_TENANT_RATE_LIMIT); wait a second and try again", limit)
}

// enter counts a call as open until done.
func (t Tenant) enter() (done func(), _ error) {
	open := &t.allowance().open
	if open.Add(1) > maxOpenCalls {
		open.Add(-1)
		return nil, api.Errorf(api.CodeRateLimited, "more than %d calls are waiting for their answers; try again when one has ended", maxOpenCalls)
	}
	return func() { open.Add(-1) }, nil
}

func (t Tenant) share() fair.Key { return fair.Key{Tenant: t.name, Job: "calls"} }

// NewMemory returns an empty hold on the process's memory, for one request. The caller must Close it.
func (t Tenant) NewMemory() *fair.Hold { return t.svc.memory.Hold(t.share()) }

// WithMemory returns a tenant whose calls leave the memory of their results on hold.
func (t Tenant) WithMemory(hold *fair.Hold) Tenant {
	t.memory = hold
	return t
}

func (t Tenant) caller() visit.Caller { return visit.Caller{Tenant: t.name, Memory: t.memory} }

// compute runs work that can keep a core busy, once it has its memory and its turn.
func (t Tenant) compute(ctx context.Context, bytes int64, work func() error) error {
	if err := t.memory.Grow(ctx, bytes); err != nil {
		return err
	}
	release, err := t.svc.cores.Acquire(ctx, t.share())
	if err != nil {
		return err
	}
	defer release()
	return fair.Run(bytes, work)
}

// readPart returns content for the call's result.
func (t Tenant) readPart(ctx context.Context, content store.Content, offset, length int) (data []byte, err error) {
	length = min(length, content.Length-offset)
	if length <= smallRead {
		return t.svc.store.Blobs.Read(ctx, content, offset, length)
	}
	err = t.compute(ctx, store.ReadMemory(length), func() (err error) {
		data, err = t.svc.store.Blobs.Read(ctx, content, offset, length)
		return err
	})
	return data, err
}

// scan passes look the whole of a content, which it must not keep.
func (t Tenant) scan(ctx context.Context, content store.Content, look func(text []byte) error) error {
	work := func() error {
		text, err := t.svc.store.Blobs.Read(ctx, content, 0, content.Length)
		if err != nil {
			return err
		}
		return look(text)
	}
	if content.Length <= smallRead {
		return work()
	}
	defer t.memory.Keep(t.memory.Size())
	return t.compute(ctx, store.ReadMemory(content.Length), work)
}
