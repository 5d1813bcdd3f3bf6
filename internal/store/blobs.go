package store

import (
	"bytes"
	"context"
	"crypto/sha256"
	"fmt"
	"slices"
	"sync"
	"unicode/utf8"
	"unsafe"

	"github.com/drover/drover/api"

	"github.com/jackc/pgx/v5"
	"github.com/klauspost/compress/zstd"
)

const (
	// partLength is in code points for text, and in bytes otherwise.
	partLength = 1 << 16
	// blobLock is shared by commits and taken alone by the sweep, so that a
	// blob is never deleted between being found stored and being used.
	blobLock = 0x64726f766572
)

// The options are constant and valid, so neither constructor can fail. The
// frame checksum stays on: it is what would reveal a damaged blob.
var (
	compressor = sync.OnceValue(func() *zstd.Encoder {
		encoder, _ := zstd.NewWriter(nil, zstd.WithEncoderLevel(zstd.SpeedFastest), zstd.WithWindowSize(1<<18))
		return encoder
	})
	decompressor = sync.OnceValue(func() *zstd.Decoder {
		decoder, _ := zstd.NewReader(nil)
		return decoder
	})
)

// Content is one stored format of a page.
type Content struct {
	Format api.Format `json:"format"`
	// Action marks the picture of a screenshot action.
	Action bool   `json:"action,omitempty"`
	Hash   []byte `json:"hash"`
	Binary bool   `json:"binary,omitempty"`
	// Length is in code points for text, and in bytes if Binary.
	Length int `json:"length"`

	// parts are compressed and not yet stored. Content that was read back has none.
	parts [][]byte
}

// NewContent hashes and compresses data, which must be valid UTF-8 unless binary.
func NewContent(format api.Format, data []byte, binary bool) Content {
	c := Content{Format: format, Binary: binary, Length: len(data)}
	// Text and bytes are cut into parts differently, so they must not share a hash.
	hash := sha256.New()
	if binary {
		hash.Write([]byte{0xff})
	} else {
		c.Length = countRunes(data)
	}
	hash.Write(data)
	c.Hash = hash.Sum(nil)
	for ok := true; ok; ok = len(data) > 0 {
		size := c.prefixSize(data, partLength)
		c.parts = append(c.parts, compressor().EncodeAll(data[:size], make([]byte, 0, size/4+64)))
		data = data[size:]
	}
	return c
}

// countRunes is for valid UTF-8. The standard library's copies any text that is not ASCII.
func countRunes(text []byte) int {
	return utf8.RuneCountInString(unsafe.String(unsafe.SliceData(text), len(text)))
}

// size is that of the parts not yet stored.
func (c Content) size() (bytes int64) {
	for _, part := range c.parts {
		bytes += int64(len(part))
	}
	return bytes
}

// prefixSize returns how many bytes the first n units of data take.
func (c Content) prefixSize(data []byte, n int) int {
	if c.Binary || len(data) <= n {
		return min(n, len(data))
	}
	for i, b := range data {
		if utf8.RuneStart(b) {
			n--
			if n < 0 {
				return i
			}
		}
	}
	return len(data)
}

// ReadMemory is about the most that reading so many units of content, and encoding them for someone, takes.
func ReadMemory(length int) int64 { return 8 * int64(length) }

// Read returns up to length units of content, from offset.
func (s *Store) Read(ctx context.Context, content Content, offset, length int) ([]byte, error) {
	length = min(length, content.Length-offset)
	if length <= 0 {
		return []byte{}, nil
	}
	from, to := offset/partLength, (offset+length-1)/partLength
	parts, err := collect(ctx, s.pool, pgx.RowTo[[]byte],
		`SELECT data FROM blobs WHERE hash = $1 AND part BETWEEN $2 AND $3 ORDER BY part`, content.Hash, from, to)
	if err != nil {
		return nil, err
	}
	if len(parts) != to-from+1 {
		return nil, ErrNotFound // deleted since its row was read
	}
	data, err := decompress(parts)
	if err != nil {
		return nil, err
	}
	data = data[content.prefixSize(data, offset%partLength):]
	return data[:content.prefixSize(data, length)], nil
}

// ReadAll returns the whole of each content, in one round trip.
func (s *Store) ReadAll(ctx context.Context, contents []Content) ([][]byte, error) {
	return collect(ctx, s.pool, func(row pgx.CollectableRow) ([]byte, error) {
		var parts [][]byte
		if err := row.Scan(&parts); err != nil {
			return nil, err
		}
		if len(parts) == 0 {
			return nil, ErrNotFound
		}
		return decompress(parts)
	}, `SELECT ARRAY(SELECT data FROM blobs WHERE hash = asked.hash ORDER BY part) FROM unnest($1::bytea[]) AS asked (hash)`,
		column(contents, func(c Content) []byte { return c.Hash }))
}

func decompress(parts [][]byte) (_ []byte, err error) {
	// Each on its own: appending, the decoder would copy all earlier parts each time.
	for i, part := range parts {
		parts[i], err = decompressor().DecodeAll(part, []byte{})
		if err != nil {
			return nil, fmt.Errorf("stored content is damaged: %w", err)
		}
	}
	if len(parts) == 1 {
		return parts[0], nil
	}
	return slices.Concat(parts...), nil
}

// blobState is what the database holds of a hash.
type blobState struct {
	Hash []byte
	// FirstURL is this crawl's first page with that content, or "".
	FirstURL string
	// Size is compressed.
	Size int64
}

// blobWriter stores the content of one batch of pages.
type blobWriter struct {
	*change
	states map[string]*blobState
	fresh  []Content
	uses   [][]any
}

func newBlobWriter(ctx context.Context, c *change, contents []Content) (*blobWriter, error) {
	w := &blobWriter{change: c, states: make(map[string]*blobState, len(contents))}
	if len(contents) == 0 {
		return w, nil
	}
	if _, err := c.tx.Exec(ctx, `SELECT pg_advisory_xact_lock_shared($1)`, blobLock); err != nil {
		return nil, err
	}
	states, err := collect(ctx, c.tx, pgx.RowToAddrOfStructByPos[blobState], `
		SELECT asked.hash, coalesce((
			SELECT url FROM pages WHERE crawl_id = $1 AND seq = (SELECT seq FROM blob_uses WHERE hash = asked.hash AND crawl_id = $1)), ''),
			(SELECT sum(octet_length(data)) FROM blobs WHERE hash = asked.hash)
		FROM unnest($2::bytea[]) AS asked (hash), LATERAL (SELECT FROM blobs WHERE hash = asked.hash AND part = 0 LIMIT 1) b`,
		c.ID, column(contents, func(c Content) []byte { return c.Hash }))
	for _, state := range states {
		w.states[string(state.Hash)] = state
	}
	return w, err
}

// has reports whether all the contents can be used: one kept from an earlier
// crawl is gone if that crawl has since been deleted.
func (w *blobWriter) has(contents []Content) bool {
	return !slices.ContainsFunc(contents, func(c Content) bool { return c.parts == nil && w.states[string(c.Hash)] == nil })
}

// use gives content to a page, and returns an earlier page of this crawl that has the same.
func (w *blobWriter) use(content Content, seq int64, url string) (firstURL string) {
	state := w.states[string(content.Hash)]
	if state == nil {
		state = &blobState{Size: content.size()}
		w.states[string(content.Hash)] = state
		w.fresh = append(w.fresh, content)
	}
	if state.FirstURL != "" {
		return state.FirstURL
	}
	state.FirstURL = url
	w.uses = append(w.uses, []any{content.Hash, w.ID, seq})
	// Shared content counts for each crawl, so that usage reveals nothing of another tenant's.
	w.charge(state.Size)
	return ""
}

func (w *blobWriter) flush(ctx context.Context) error {
	if len(w.uses) == 0 {
		return nil
	}
	// Two crawls that store the same blobs in different orders would deadlock.
	slices.SortFunc(w.fresh, func(a, b Content) int { return bytes.Compare(a.Hash, b.Hash) })
	var hashes, data [][]byte
	var numbers []int
	for _, content := range w.fresh {
		for n, part := range content.parts {
			hashes, numbers, data = append(hashes, content.Hash), append(numbers, n), append(data, part)
		}
	}
	_, err := w.tx.Exec(ctx, `INSERT INTO blobs SELECT * FROM unnest($1::bytea[], $2::int[], $3::bytea[]) ON CONFLICT DO NOTHING`,
		hashes, numbers, data)
	if err != nil {
		return err
	}
	_, err = w.tx.CopyFrom(ctx, pgx.Identifier{"blob_uses"}, []string{"hash", "crawl_id", "seq"}, pgx.CopyFromRows(w.uses))
	return err
}
