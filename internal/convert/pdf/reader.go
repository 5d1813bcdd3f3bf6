package pdf

import (
	"context"
	"errors"
	"runtime"
	"time"

	"github.com/drover/drover/internal/fair"
)

// The limits on one document. Text read before a limit is kept.
const (
	MaxPages     = 2000
	MaxTextBytes = 16 << 20
	MaxTime      = 20 * time.Second
	// DefaultMemory suits a process of 1 GiB.
	DefaultMemory = 256 << 20
)

const (
	idleTime = 30 * time.Second
	// PDFium starts in leastMemory, and has no use for more than mostMemory.
	leastMemory = 32 << 20
	mostMemory  = 2 << 30
)

// The reasons for which a document gives no text.
var (
	ErrEncrypted = errors.New("the PDF needs a password")
	ErrDamaged   = errors.New("the PDF is damaged or cut short")
	ErrTooLarge  = errors.New("the PDF needs more memory than one document may have")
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
// concurrent use, and shares half the cores fairly between documents.
type Reader struct {
	maxPages  int
	maxMemory int64
	maxTime   time.Duration
	slots     *fair.Pool
	engines   engines
}

// NewReader returns a Reader that gives one document's sandbox at most maxMemory bytes.
// It keeps compiled code in cacheDir, which saves seconds at each start. With "" or a
// folder it cannot write, it keeps none.
func NewReader(cacheDir string, maxMemory int64) *Reader {
	return &Reader{
		maxPages:  MaxPages,
		maxMemory: min(max(maxMemory, leastMemory), mostMemory),
		maxTime:   MaxTime,
		slots:     fair.NewSlots(max(runtime.GOMAXPROCS(0)/2, 1)),
		engines:   engines{cacheDir: cacheDir, idleTime: idleTime},
	}
}

// Text reads one document for key, drawing on memory, which nothing else may use
// meanwhile. It returns with memory larger only by the result's text. If ctx ends
// first, the error is ctx's.
func (r *Reader) Text(ctx context.Context, body []byte, key fair.Key, memory *fair.Hold) (Result, error) {
	if err := r.engines.enter(); err != nil {
		return Result{}, err
	}
	defer r.engines.leave()
	before := memory.Size()
	j := &job{ctx: ctx, slot: r.slots.Hold(key), memory: memory}
	defer j.slot.Release()
	result, err := r.read(ctx, body, j)
	memory.Keep(before + int64(cap(result.Text)))
	return result, err
}

func (r *Reader) read(ctx context.Context, body []byte, j *job) (Result, error) {
	code, err := r.engines.compile(ctx, j.memory)
	if err != nil {
		return Result{}, err
	}
	if err := j.begin(); err != nil {
		return Result{}, err
	}
	e, err := r.engines.take(code)
	if err != nil {
		return Result{}, err
	}
	limited, expire := context.WithCancel(ctx)
	defer expire()
	j.startClock(r.maxTime, expire)
	defer j.clock.Stop()
	stop := context.AfterFunc(limited, e.interrupt)

	result, err := e.read(body, r.maxPages, r.maxMemory, j)
	if stop() && ctx.Err() == nil {
		r.engines.giveBack(e)
		return result, err
	}
	e.close()
	switch {
	case ctx.Err() != nil:
		return Result{}, ctx.Err()
	case len(result.Text) == 0:
		return Result{}, ErrTooSlow
	}
	return result, nil
}

// Close waits for the documents being read, and frees PDFium for good.
func (r *Reader) Close() { r.engines.close() }
