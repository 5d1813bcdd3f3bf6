package sitemap

import (
	"bufio"
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"io"
	"time"
)

// meter holds one file to its limits of size and time.
type meter struct {
	// size is that of the largest layer of compression so far.
	size int64
	// timeLeft is spent between reads, so waiting for the body is free.
	timeLeft time.Duration
	lastRead time.Time
}

// decompress unwraps gzip, which servers apply to ".gz" files a second time.
func (m *meter) decompress(ctx context.Context, body io.Reader) (*bufio.Reader, error) {
	for layers := 0; ; layers++ {
		buffered := bufio.NewReaderSize(&layer{ctx: ctx, meter: m, r: body}, headBytes)
		magic, err := buffered.Peek(2)
		if err != nil && !errors.Is(err, io.EOF) {
			return nil, err
		}
		if string(magic) != "\x1f\x8b" {
			return buffered, nil
		}
		if layers == maxGzipLayers {
			return nil, fmt.Errorf("the sitemap is compressed more than %d times", maxGzipLayers)
		}
		body, err = gzip.NewReader(buffered)
		if err != nil {
			return nil, fmt.Errorf("decompress the sitemap: %w", err)
		}
	}
}

// spendTime takes off the time since the last read began or ended, in any layer.
func (m *meter) spendTime() {
	now := time.Now()
	if !m.lastRead.IsZero() {
		m.timeLeft -= now.Sub(m.lastRead)
	}
	m.lastRead = now
}

// layer is the body, or what one decompression makes of the layer before it.
type layer struct {
	ctx   context.Context
	meter *meter
	r     io.Reader
	size  int64
}

func (l *layer) Read(p []byte) (int, error) {
	l.meter.spendTime()
	switch {
	case l.ctx.Err() != nil:
		return 0, l.ctx.Err()
	case l.meter.timeLeft < 0:
		return 0, ErrTooSlow
	case l.size > MaxBytes:
		return 0, ErrTooLarge
	}
	n, err := l.r.Read(p[:min(int64(len(p)), MaxBytes+1-l.size)])
	l.meter.lastRead = time.Now()
	l.size += int64(n)
	l.meter.size = max(l.meter.size, min(l.size, MaxBytes))
	if l.size > MaxBytes {
		return n - 1, ErrTooLarge
	}
	return n, err
}

type failingReader struct{ err error }

func (f failingReader) Read([]byte) (int, error) { return 0, f.err }
