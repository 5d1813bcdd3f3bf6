package view

import (
	"slices"
	"strings"

	"github.com/drover/drover/internal/convert/extract/dom"
)

// imageSources are where an image's address may be. A lazy loader's attribute
// comes first, because src then holds a placeholder.
var imageSources = [...]dom.Key{
	dom.AttrDataSrc, dom.AttrDataLazySrc, dom.AttrDataLazy, dom.AttrDataOriginal, dom.AttrDataOriginalSrc, dom.AttrSrc,
	dom.AttrDataSrcset, dom.AttrDataLazySrcset, dom.AttrSrcset,
}

// ImageSource returns the address of an img as written, or "" for a tracking pixel or an inline image.
func (p *Page) ImageSource(img dom.ID) string {
	source := p.sourceOf(img)
	if parent := p.Parent(img); source == "" && p.Tag(parent) == dom.Picture {
		source = p.sourceOf(p.FirstChild(parent))
	}
	isPixel := func(side dom.Key) bool { size := p.Attr(img, side); return size == "0" || size == "1" }
	if isPixel(dom.AttrWidth) && isPixel(dom.AttrHeight) && source == p.Attr(img, dom.AttrSrc) {
		return ""
	}
	return source
}

func (p *Page) sourceOf(n dom.ID) (placeholder string) {
	for _, key := range imageSources {
		source := strings.TrimSpace(p.Attr(n, key))
		if source == "" || len(source) >= 5 && strings.EqualFold(source[:5], "data:") {
			continue
		}
		if key == dom.AttrSrcset || key == dom.AttrDataSrcset || key == dom.AttrDataLazySrcset {
			p.Work.Spend(len(source))
			return lastCandidate(source)
		}
		if key != dom.AttrSrc || !isPlaceholder(source) {
			return source
		}
		placeholder = source
	}
	return placeholder
}

func isPlaceholder(source string) bool {
	name := source[strings.LastIndexByte(source, '/')+1:]
	return slices.ContainsFunc([]string{"placeholder", "blank.", "spacer.", "lazy", "loading.", "pixel.", "1x1."},
		func(word string) bool { return strings.Contains(name, word) })
}

// lastCandidate picks the last image of a srcset, which by custom is the largest.
func lastCandidate(srcset string) (url string) {
	startsCandidate := true
	for field := range strings.FieldsSeq(srcset) {
		if startsCandidate {
			url = strings.TrimSuffix(field, ",")
			startsCandidate = strings.HasSuffix(field, ",")
		} else if _, next, found := strings.Cut(field, ","); next != "" {
			url = next
		} else {
			startsCandidate = found
		}
	}
	return url
}
