package extract

import "bytes"

// Memory is an upper estimate of the heap that Extract needs for a page, its result included.
func Memory(html []byte) int64 {
	const fixed, perByte, perTag = 256 << 10, 4, 200
	tags := bytes.Count(html, []byte("<"))
	return fixed + perByte*int64(len(html)) + perTag*int64(tags)
}
