package pdf

import (
	"context"
	"fmt"
	"io"

	"github.com/klippa-app/go-pdfium"
	"github.com/klippa-app/go-pdfium/webassembly"
	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/api"
	"github.com/tetratelabs/wazero/experimental"
)

// engine is a WebAssembly runtime with PDFium, for one document at a time. Each gets a
// fresh instance, so that nothing of one document is left for the next. Engines share
// their compiled code, but go-pdfium fixes one context and allocator for a runtime.
type engine struct {
	pool pdfium.Pool
	// interrupt ends the running call, and the engine's use.
	interrupt context.CancelFunc
	// memory is for the next instance.
	memory *sandboxMemory
}

// newEngine compiles PDFium, unless the cache has it.
func newEngine(cache wazero.CompilationCache) (*engine, error) {
	ctx, interrupt := context.WithCancel(context.Background())
	e := &engine{interrupt: interrupt}
	allocator := experimental.MemoryAllocatorFunc(func(_, _ uint64) experimental.LinearMemory { return e.memory })
	pool, err := webassembly.Init(webassembly.Config{
		Context:  experimental.WithMemoryAllocator(ctx, allocator),
		MaxTotal: 1,
		// Without a file system of its own, PDFium is given the host's.
		FSConfig: wazero.NewFSConfig(),
		Stdout:   io.Discard,
		Stderr:   io.Discard,
		RuntimeConfig: wazero.NewRuntimeConfig().
			WithCoreFeatures(api.CoreFeaturesV2 | experimental.CoreFeaturesExceptionHandling).
			// Go cannot preempt compiled code. With this every loop returns to Go at
			// each turn, so a long call holds up neither the scheduler nor the collector.
			WithCloseOnContextDone(true).
			WithCompilationCache(cache),
	})
	if err != nil {
		interrupt()
		return nil, fmt.Errorf("start the PDF engine: %w", err)
	}
	e.pool = pool
	return e, nil
}

func (e *engine) close() {
	_ = e.pool.Close() // it only frees memory
	e.interrupt()
}

// read runs a document in a sandbox of at most maxMemory.
func (e *engine) read(body []byte, maxPages int, maxMemory int64, j *job) (Result, error) {
	space, unmap, err := mapMemory(int(maxMemory))
	if err != nil {
		return Result{}, fmt.Errorf("reserve memory for a PDF: %w", err)
	}
	defer unmap()
	memory := &sandboxMemory{space: space, draw: j.draw}
	e.memory = memory
	instance, err := e.pool.GetInstanceWithContext(context.Background())
	e.memory = nil
	if err != nil {
		return Result{}, fmt.Errorf("start a PDF sandbox: %w", err)
	}
	// Kill drops the sandbox whole, where Close would run more code in it.
	defer func() { _ = instance.Kill() }()

	result, err := extract(instance, body, maxPages, j)
	if err != nil && memory.exhausted {
		return Result{}, fmt.Errorf("%w (%d MiB)", ErrTooLarge, maxMemory>>20)
	}
	return result, err
}
