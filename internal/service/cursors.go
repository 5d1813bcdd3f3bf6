package service

import (
	"cmp"
	"encoding/base64"
	"encoding/binary"
	"encoding/json"
	"hash/crc32"

	"github.com/google/uuid"

	"github.com/drover/drover/api"
	"github.com/drover/drover/internal/store"
)

// Cursors and refs stay valid for as long as their crawl is kept, so their
// encodings are stored formats.
var opaque = base64.RawURLEncoding.Strict()

// encodeCursor binds a position to the list that it is in, with a checksum.
func encodeCursor[P any](list string, position P) string {
	data, _ := json.Marshal(position) // a number, or a struct of them and a string
	return opaque.EncodeToString(binary.BigEndian.AppendUint32(data, cursorSum(list, data)))
}

func cursorSum(list string, data []byte) uint32 {
	return crc32.Update(crc32.ChecksumIEEE([]byte(list)), crc32.IEEETable, data)
}

// decodeCursor leaves position alone if there is no cursor.
func decodeCursor[P any](cursor, list string, position *P) error {
	if cursor == "" {
		return nil
	}
	data, err := opaque.DecodeString(cursor)
	if n := len(data) - crc32.Size; err != nil || n < 0 ||
		binary.BigEndian.Uint32(data[n:]) != cursorSum(list, data[:n]) || json.Unmarshal(data[:n], position) != nil {
		return invalid("the cursor is not one of this list's; pass it unchanged, or leave it out to start over")
	}
	return nil
}

func cursorOf(paging api.Paging) string { return cmp.Or(paging.AfterCursor, paging.Cursor) }
func limitOf(paging api.Paging) int     { return cmp.Or(paging.Limit, api.DefaultLimit) }

// cut trims rows that were read with one to spare, and reports whether there was one.
func cut[T any](rows []T, paging api.Paging) (_ []T, more bool) {
	limit := limitOf(paging)
	return rows[:min(len(rows), limit)], len(rows) > limit
}

// ref names one content of one page row.
type ref struct {
	crawlID uuid.UUID
	seq     int64
	content int
}

// refPrefix keeps a ref from beginning with a dash, which a command would take for a flag.
const refPrefix = "r"

func (r ref) String() string {
	return refPrefix + opaque.EncodeToString(binary.AppendUvarint(append(r.crawlID[:], byte(r.content)), uint64(r.seq)))
}

func parseRef(text string) (r ref, ok bool) {
	const seqAt = len(r.crawlID) + 1
	data, err := opaque.DecodeString(text[min(len(text), len(refPrefix)):])
	if err != nil || len(data) <= seqAt {
		return r, false
	}
	seq, _ := binary.Uvarint(data[seqAt:])
	r = ref{crawlID: uuid.UUID(data), content: int(data[seqAt-1]), seq: int64(seq)}
	return r, r.String() == text
}

// pageOf returns a row as callers see it, with its refs.
func pageOf(crawlID uuid.UUID, row store.Row) api.Page {
	page := row.Record.Page
	for i, content := range row.Record.Contents {
		name := ref{crawlID, row.Seq, i}.String()
		if content.Action {
			page.ActionScreenshotRefs = append(page.ActionScreenshotRefs, name)
		}
		// With no screenshot of its own, a page's is that of its last action.
		if _, own := row.Record.Content(content.Format); !content.Action || !own {
			page.SetRef(content.Format, name)
		}
	}
	return page
}
