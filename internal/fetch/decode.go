package fetch

import (
	"bufio"
	"errors"
	"io"
	"net/http"
	"slices"
	"strings"
	"sync"

	"github.com/andybalholm/brotli"
	"github.com/klauspost/compress/flate"
	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zlib"
	"github.com/klauspost/compress/zstd"

	"github.com/drover/drover/api"
)

const (
	acceptEncoding = "gzip, deflate, br, zstd"
	maxCodings     = 3
	// maxZstdWindow is the most that RFC 9659 lets a server use.
	maxZstdWindow = 8 << 20
	// maxBrotliWindow is the most that RFC 7932 allows.
	maxBrotliWindow = 16 << 20
)

var (
	bufferedReaders = sync.Pool{New: func() any { return bufio.NewReaderSize(nil, 16<<10) }}
	gzipReaders     = sync.Pool{New: func() any { return new(gzip.Reader) }}
	brotliReaders   = sync.Pool{New: func() any { return brotli.NewReader(nil) }}
	zstdReaders     = sync.Pool{New: func() any {
		// Only an invalid option can fail.
		decoder, _ := zstd.NewReader(nil, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(maxZstdWindow))
		return decoder
	}}
)

// contentCodings lists the codings to undo, outermost first. As in browsers,
// a word that names none ("UTF-8", "none") is passed over.
func contentCodings(header http.Header) []string {
	var codings []string
	for _, line := range header["Content-Encoding"] {
		for word := range strings.SplitSeq(line, ",") {
			word = strings.ToLower(strings.TrimSpace(word))
			switch word {
			case "gzip", "x-gzip", "deflate", "br", "zstd":
				codings = append(codings, word)
			}
		}
	}
	slices.Reverse(codings)
	return codings
}

// windowBytes is the most memory that the decoders of these codings keep of what
// they have decoded. That of gzip and deflate is too little to count.
func windowBytes(codings []string) (bytes int64) {
	for _, coding := range codings[:min(len(codings), maxCodings)] {
		switch coding {
		case "br":
			bytes += maxBrotliWindow
		case "zstd":
			bytes += maxZstdWindow
		}
	}
	return bytes
}

// source remembers a failure of the connection, to tell it from a decoder's.
type source struct {
	io.ReadCloser
	failure error
}

func (s *source) Read(p []byte) (int, error) {
	n, err := s.ReadCloser.Read(p)
	if err != nil && err != io.EOF {
		s.failure = err
	}
	return n, err
}

// decodedBody undoes content codings as it is read.
type decodedBody struct {
	source   source
	codings  []string
	decoded  io.Reader
	err      error
	releases []func()
}

func (b *decodedBody) Read(p []byte) (n int, err error) {
	if b.err != nil {
		return 0, b.err
	}
	if b.decoded == nil {
		err = b.open()
	}
	if err == nil {
		n, err = b.decoded.Read(p)
	}
	switch {
	case err == nil:
	case b.source.failure != nil:
		b.err = b.source.failure
	case errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF):
		b.err = err
	default:
		b.err = api.Errorf(api.CodeUnreadable, "the body is not the %s that its Content-Encoding says (%v); the site must mend it",
			strings.Join(b.codings[:min(len(b.codings), maxCodings)], ", "), err)
	}
	return n, b.err
}

func (b *decodedBody) open() error {
	if len(b.codings) > maxCodings {
		return errors.New("too many layers")
	}
	layer := io.Reader(&b.source)
	for _, coding := range b.codings {
		buffered := borrow[*bufio.Reader](b, &bufferedReaders)
		buffered.Reset(layer)
		if _, err := buffered.Peek(1); err != nil {
			return err // io.EOF for the empty body of a HEAD or a 304
		}
		var err error
		layer, err = b.decoder(coding, buffered)
		if err != nil {
			return err
		}
	}
	b.decoded = layer
	return nil
}

func (b *decodedBody) decoder(coding string, encoded *bufio.Reader) (io.Reader, error) {
	switch coding {
	case "br":
		decoder := borrow[*brotli.Reader](b, &brotliReaders)
		return decoder, decoder.Reset(encoded)
	case "zstd":
		decoder := borrow[*zstd.Decoder](b, &zstdReaders)
		return decoder, decoder.Reset(encoded)
	case "deflate":
		// The standard asks for a zlib wrapper, which some servers leave out.
		if start, _ := encoded.Peek(2); len(start) == 2 && start[0]&0x0f == 8 && (int(start[0])<<8|int(start[1]))%31 == 0 {
			return zlib.NewReader(encoded)
		}
		return flate.NewReader(encoded), nil
	default:
		decoder := gzipMembers{borrow[*gzip.Reader](b, &gzipReaders), encoded}
		return decoder, decoder.next()
	}
}

// gzipMembers reads gzip streams that follow one another and, as browsers do,
// ignores stray bytes after the last.
type gzipMembers struct {
	member  *gzip.Reader
	encoded *bufio.Reader
}

func (g gzipMembers) next() error {
	defer g.member.Multistream(false)
	return g.member.Reset(g.encoded)
}

func (g gzipMembers) Read(p []byte) (int, error) {
	n, err := g.member.Read(p)
	if errors.Is(err, io.EOF) {
		if magic, _ := g.encoded.Peek(2); string(magic) == "\x1f\x8b" {
			err = g.next()
		}
	}
	return n, err
}

func borrow[T any](b *decodedBody, pool *sync.Pool) T {
	item := pool.Get().(T)
	b.releases = append(b.releases, func() { pool.Put(item) })
	return item
}

// release gives the decoders back. It is apart from Close, which may be called during a Read.
func (b *decodedBody) release() {
	for _, put := range b.releases {
		put()
	}
}

func (b *decodedBody) Close() error { return b.source.Close() }
