package extract

import (
	"bytes"

	"github.com/drover/drover/internal/convert/extract/dom"
	"github.com/drover/drover/internal/convert/extract/view"
)

// maxMemory is the most that Memory returns for a page of up to 16 MiB.
const maxMemory = 240 << 20

// Memory is an upper estimate of the heap that Extract needs for a page, with any options, its result included.
// It leaves out the few megabytes by which a small page's URLs can outgrow it.
func Memory(html []byte) int64 {
	const (
		fixed        = 256 << 10
		perNode      = 64 // itself, its Fact, and what each later stage holds for it
		perAttribute = 64 // itself, and its entry in a map of links, ids or notes
		perBlock     = 1000
		mostBlocks   = 50_000
	)
	size := len(html)
	census := dom.CensusOf(html)
	copies := copiesOf(html)
	tree := perNode*int64(census.Nodes) + perAttribute*int64(census.Attributes)
	layout := perBlock * int64(min(census.Nodes/2, mostBlocks))
	outputs := 2 * int64(min(6*size, view.MaxOutput))
	total := fixed + tree + copies*int64(size) + max(layout, outputs)
	// A page cannot be at once all tags and all text.
	return min(total, maxMemory+copies*int64(max(size-16<<20, 0)))
}

// copiesOf is how many copies of a page's text a conversion may hold beside its output.
func copiesOf(html []byte) int64 {
	copies := int64(1) // as code, or for a selector
	if bytes.IndexByte(html, 0) >= 0 {
		copies++ // without NUL
	}
	if bytes.IndexByte(html, '&') >= 0 {
		copies++ // with references resolved
	}
	if bytes.Contains(html, []byte("````")) {
		copies += 2 // in fences, which are longer than the longest run of backticks
	}
	return copies
}
