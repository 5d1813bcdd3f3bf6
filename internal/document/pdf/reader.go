// Package pdf extracts the text of PDF files with PDFium, which runs in a
// WebAssembly sandbox without files or network.
package pdf

import (
	"context"
	"errors"
	"fmt"
	"runtime/debug"
	"time"
)

// The limits on one document. Text read before a limit is kept.
const (
	MaxPages     = 2000
	MaxTextBytes = 16 << 20
	MaxMemory    = 512 << 20
	MaxTime      = 20 * time.Second
)

const idleTime = 30 * time.Second

// The reasons for which a document gives no text.
var (
	ErrEncrypted = errors.New("the PDF needs a password")
	ErrDamaged   = errors.New("the PDF is damaged or cut short, or needs more than 512 MiB of memory")
	ErrTooSlow   = errors.New("the PDF gave no text within 20 seconds")
	ErrClosed    = errors.New("the PDF reader is closed")
)

// Result is what a PDF says. Text is empty for a scan without a text layer.
type Result struct {
	Title, Author string
	// Text is UTF-8, with a blank line between pages.
	Text []byte
	// Truncated is set if a limit or a damaged page left some text out.
	Truncated bool
}

// Reader starts PDFium on first use and lets it go when idle. It is safe for
// concurrent use, and reads one document at a time to bound its memory.
type Reader struct {
	cacheDir          string
	maxPages          int
	maxTime, idleTime time.Duration

	// turn is a lock that can be awaited with a context. It guards the rest.
	turn   chan struct{}
	engine *engine
	idle   *time.Timer
	closed bool
}

// NewReader returns a Reader that keeps compiled code in cacheDir, which saves
// seconds at each start. With "" or a folder it cannot write, it keeps none.
func NewReader(cacheDir string) *Reader {
	return &Reader{cacheDir: cacheDir, maxPages: MaxPages, maxTime: MaxTime, idleTime: idleTime, turn: make(chan struct{}, 1)}
}

// Text reads one document. If ctx ends first, the error is ctx's.
func (r *Reader) Text(ctx context.Context, body []byte) (Result, error) {
	select {
	case r.turn <- struct{}{}:
	case <-ctx.Done():
		return Result{}, ctx.Err()
	}
	type outcome struct {
		result Result
		err    error
	}
	done := make(chan outcome, 1)
	// Compiling cannot be interrupted, so it goes on without a caller who has left.
	go func() {
		defer func() { <-r.turn }()
		result, err := r.read(ctx, body)
		done <- outcome{result, err}
	}()
	select {
	case o := <-done:
		return o.result, o.err
	case <-ctx.Done():
		return Result{}, ctx.Err()
	}
}

func (r *Reader) read(ctx context.Context, body []byte) (Result, error) {
	if r.closed {
		return Result{}, ErrClosed
	}
	if r.engine == nil {
		started, err := startEngine(r.cacheDir)
		if err != nil {
			return Result{}, fmt.Errorf("start the PDF engine: %w", err)
		}
		r.engine = started
	}
	defer r.restartIdleTimer()

	limited, cancel := context.WithTimeout(ctx, r.maxTime)
	defer cancel()
	stop := context.AfterFunc(limited, r.engine.interrupt)
	result, err := r.engine.extract(body, r.maxPages)
	if stop() {
		return result, err
	}
	r.stopEngine()
	switch {
	case ctx.Err() != nil:
		return Result{}, ctx.Err()
	case len(result.Text) == 0:
		return Result{}, ErrTooSlow
	}
	return result, nil
}

func (r *Reader) restartIdleTimer() {
	if r.idle != nil {
		r.idle.Reset(r.idleTime)
		return
	}
	r.idle = time.AfterFunc(r.idleTime, func() {
		r.turn <- struct{}{}
		r.stopEngine()
		<-r.turn
		// An idle process would not collect the sandbox for minutes.
		debug.FreeOSMemory()
	})
}

func (r *Reader) stopEngine() {
	if r.engine != nil {
		r.engine.close()
		r.engine = nil
	}
}

// Close waits for the document being read, and frees PDFium for good.
func (r *Reader) Close() {
	r.turn <- struct{}{}
	defer func() { <-r.turn }()
	r.closed = true
	if r.idle != nil {
		r.idle.Stop()
	}
	r.stopEngine()
}
