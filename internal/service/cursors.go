package service

import (
	"cmp"
	"encoding/base64"
	"encoding/binary"
	"encoding/json"
	"hash/crc32"

	"github.com/drover/drover/api"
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

// cut trims items that were read with one to spare, and reports whether there was one.
func cut[T any](items []T, paging api.Paging) (_ []T, more bool) {
	limit := limitOf(paging)
	return items[:min(len(items), limit)], len(items) > limit
}
