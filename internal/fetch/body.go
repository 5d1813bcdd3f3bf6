package fetch

import (
	"bytes"
	"cmp"
	"context"
	"io"
	"net/http"
	"sync"
	"time"
)

const (
	headBytes = 1024
	// maxPooledBytes keeps a rare huge page from pinning its buffer.
	maxPooledBytes = 2 << 20
	maxDrainBytes  = 16 << 10
	drainTimeout   = 20 * time.Millisecond
)

// scratch holds buffers to read into, so that a body costs one allocation of its own size.
var scratch = sync.Pool{New: func() any { return bytes.NewBuffer(make([]byte, 0, 64<<10)) }}

// download reads as much of raw's body into response as req wants.
func download(response *Response, raw *http.Response, req Request) error {
	if req.Want != nil && !req.Want(response.Status, response.Header, nil) {
		response.Declined = true
		return nil
	}
	body := io.Reader(raw.Body)
	if codings := contentCodings(raw.Header); len(codings) > 0 {
		decoded := &decodedBody{source: source{ReadCloser: raw.Body}, codings: codings}
		defer decoded.release()
		body = decoded
	}

	buffer := scratch.Get().(*bytes.Buffer)
	defer func() {
		if buffer.Cap() <= maxPooledBytes {
			buffer.Reset()
			scratch.Put(buffer)
		}
	}()
	limit := cmp.Or(req.MaxBytes, defaultMaxBytes)
	if req.Want != nil {
		if _, err := buffer.ReadFrom(io.LimitReader(body, headBytes)); err != nil {
			return err
		}
		response.Declined = !req.Want(response.Status, response.Header, buffer.Bytes())
	}
	if !response.Declined {
		if _, err := buffer.ReadFrom(io.LimitReader(body, limit-int64(buffer.Len()))); err != nil {
			return err
		}
		// One byte more tells a body that was cut from one that just fits.
		if int64(buffer.Len()) == limit {
			if _, err := buffer.ReadFrom(io.LimitReader(body, 1)); err != nil {
				return err
			}
		}
	}
	if int64(buffer.Len()) > limit {
		buffer.Truncate(int(limit))
		response.Truncated = !response.Declined
	}
	response.Body = buffer.Bytes()
	if buffer.Cap() <= maxPooledBytes {
		response.Body = bytes.Clone(response.Body)
	}
	return nil
}

// drainShort finishes a short body that was declined, such as a redirect's,
// because that costs less than a new connection.
func drainShort(raw *http.Response, abort context.CancelFunc) {
	if raw.ContentLength <= 0 || raw.ContentLength > maxDrainBytes {
		return
	}
	defer time.AfterFunc(drainTimeout, abort).Stop()
	_, _ = io.Copy(io.Discard, raw.Body) // a failure only loses the connection
}
