package visit

import (
	"context"
	"time"

	"github.com/drover/drover/api"
	"github.com/drover/drover/internal/fair"
)

// permitLinger is how long a host's permit is kept after the answer has come. That
// keeps downloads from running ahead of conversions, yet frees the host for
// other crawls when this one's conversions are slow.
const permitLinger = 50 * time.Millisecond

// resources are what a chain holds of the process's memory and cores. Nothing waits
// for memory while it has a core, as the work that could free memory may need one.
type resources struct {
	lane Lane
	// memory is the whole visit's, and held this chain's part of it.
	memory *fair.Hold
	held   int64
	cores  *fair.Pool
	key    fair.Key
	// core is set while the chain has one.
	core *fair.Hold
}

// Grow waits for more memory.
func (r *resources) Grow(ctx context.Context, bytes int64) error {
	r.core.Release()
	r.lane.Enter(api.WaitMemory)
	err := r.memory.Grow(ctx, bytes)
	r.lane.Leave(api.WaitMemory)
	if err != nil {
		return err
	}
	r.held += bytes
	return r.core.Grow(ctx, 1)
}

// Shrink gives memory back.
func (r *resources) Shrink(bytes int64) {
	r.memory.Shrink(bytes)
	r.held -= bytes
}

// free gives back the chain's memory, once what it fetched is of no more use.
func (r *resources) free() {
	if r.held > 0 {
		r.Shrink(r.held)
	}
}

// compute runs CPU-bound work when it has its memory, which it keeps, and a core. Large work gets low priority.
func (r *resources) compute(ctx context.Context, bytes int64, work func() error) error {
	return r.computeTimed(ctx, bytes, func() error { return fair.Run(r.held, work) })
}

// computeTimed is compute for work with a time limit, which low priority could make it miss on a busy machine.
func (r *resources) computeTimed(ctx context.Context, bytes int64, work func() error) error {
	if err := r.Grow(ctx, bytes); err != nil {
		return err
	}
	r.lane.Enter(api.WaitConversion)
	defer r.lane.Leave(api.WaitConversion)
	r.core = r.cores.Hold(r.key)
	defer func() {
		r.core.Release()
		r.core = nil
	}()
	if err := r.core.Grow(ctx, 1); err != nil {
		return err
	}
	return work()
}
