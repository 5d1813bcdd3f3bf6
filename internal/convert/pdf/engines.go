package pdf

import (
	"context"
	"runtime/debug"
	"sync"
	"time"

	"github.com/tetratelabs/wazero"

	"github.com/drover/drover/internal/fair"
)

const (
	// compileBytes is the most heap that is live while PDFium is compiled.
	compileBytes = 250 << 20
	// spareEngines are kept between documents, since making one takes 0.1 s.
	spareEngines = 2
)

// engines has PDFium compiled from first use until it has been idle for a while.
type engines struct {
	cacheDir string
	idleTime time.Duration
	running  sync.WaitGroup

	mu    sync.Mutex
	users int
	code  *compiled
	// onDisk is set once cacheDir is known to have the code, which then loads in little memory.
	onDisk bool
	spare  []*engine
	idle   *time.Timer
	closed bool
}

// compiled is PDFium's machine code, or the wait for it.
type compiled struct {
	// begun is guarded by the mutex of engines.
	begun bool
	// done ends when cache or err has been set.
	done   context.Context
	finish context.CancelFunc
	cache  wazero.CompilationCache
	err    error
}

// enter keeps the code until leave is called.
func (es *engines) enter() error {
	es.mu.Lock()
	defer es.mu.Unlock()
	if es.closed {
		return ErrClosed
	}
	es.users++
	es.running.Add(1)
	return nil
}

func (es *engines) leave() {
	es.mu.Lock()
	defer es.mu.Unlock()
	es.users--
	es.running.Done()
	if es.idle != nil {
		es.idle.Stop()
	}
	if es.users == 0 && !es.closed {
		es.idle = time.AfterFunc(es.idleTime, func() {
			es.freeIfIdle()
			// An idle process would not collect them for minutes.
			debug.FreeOSMemory()
		})
	}
}

// compile waits for the code. The first caller to get the memory for it has it compiled.
func (es *engines) compile(ctx context.Context, memory *fair.Hold) (wazero.CompilationCache, error) {
	es.mu.Lock()
	if es.code == nil {
		es.code = &compiled{}
		es.code.done, es.code.finish = context.WithCancel(context.Background())
	}
	code := es.code
	needsMemory := !es.code.begun && !es.onDisk
	es.mu.Unlock()

	waiting, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(code.done, cancel)()
	if needsMemory {
		defer memory.Keep(memory.Size())
		_ = memory.Grow(waiting, compileBytes) // it fails only if waiting has ended
	}
	if waiting.Err() == nil {
		es.begin(code)
	}
	<-waiting.Done()
	if ctx.Err() != nil {
		return nil, ctx.Err()
	}
	return code.cache, code.err
}

// begin compiles in the background: that cannot be interrupted, so it goes on without
// a caller who has left.
func (es *engines) begin(code *compiled) {
	es.mu.Lock()
	defer es.mu.Unlock()
	if code.begun {
		return
	}
	code.begun = true
	es.users++
	es.running.Add(1)
	go func() {
		defer es.leave()
		defer code.finish()
		first, onDisk := code.load(es.cacheDir)
		debug.FreeOSMemory() // before the budget has it back
		es.mu.Lock()
		defer es.mu.Unlock()
		es.onDisk = onDisk
		if code.err != nil {
			es.code = nil // the next document tries again
			return
		}
		es.spare = append(es.spare, first)
	}()
}

// load sets cache or err, and returns the engine that it made on the way.
func (c *compiled) load(cacheDir string) (first *engine, onDisk bool) {
	if cacheDir != "" {
		// The folder only saves time, so a broken one must not stop the reading.
		if cache, err := wazero.NewCompilationCacheWithDir(cacheDir); err == nil {
			if first := c.loadInto(cache); first != nil {
				return first, true
			}
		}
	}
	return c.loadInto(wazero.NewCompilationCache()), false
}

func (c *compiled) loadInto(cache wazero.CompilationCache) (first *engine) {
	first, c.err = newEngine(cache)
	if c.err != nil {
		_ = cache.Close(context.Background()) // it only frees memory
		return nil
	}
	c.cache = cache
	return first
}

// take returns a spare engine or a new one.
func (es *engines) take(cache wazero.CompilationCache) (*engine, error) {
	es.mu.Lock()
	closed := es.closed
	var e *engine
	if last := len(es.spare) - 1; last >= 0 && !closed {
		e = es.spare[last]
		es.spare[last] = nil
		es.spare = es.spare[:last]
	}
	es.mu.Unlock()
	switch {
	case closed:
		return nil, ErrClosed
	case e != nil:
		return e, nil
	}
	return newEngine(cache)
}

// giveBack takes an engine that was not interrupted.
func (es *engines) giveBack(e *engine) {
	es.mu.Lock()
	defer es.mu.Unlock()
	if len(es.spare) >= spareEngines {
		e.close()
		return
	}
	es.spare = append(es.spare, e)
}

func (es *engines) freeIfIdle() {
	es.mu.Lock()
	defer es.mu.Unlock()
	if es.users > 0 {
		return
	}
	for _, e := range es.spare {
		e.close()
	}
	if es.code != nil && es.code.cache != nil {
		_ = es.code.cache.Close(context.Background()) // it only frees memory
	}
	es.spare = nil
	es.code = nil
}

func (es *engines) close() {
	es.mu.Lock()
	es.closed = true
	if es.idle != nil {
		es.idle.Stop()
	}
	es.mu.Unlock()
	es.running.Wait()
	es.freeIfIdle()
}
