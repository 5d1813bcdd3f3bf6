package markdown

import (
	"strconv"

	"github.com/drover/drover/internal/convert/extract/dom"
	"github.com/drover/drover/internal/convert/extract/view"
)

// definitions writes a dl. One that is a table of contents is a nested list of its terms.
func (r *Renderer) definitions(n dom.ID) {
	if r.page.Facts[n].Topics&view.Contents != 0 {
		r.contentsEnd = max(r.contentsEnd, r.page.End(n))
	}
	if n < r.contentsEnd {
		r.list(n, dom.Dt)
	} else {
		r.block(n)
	}
}

func (r *Renderer) list(n dom.ID, item dom.Tag) {
	p := r.page
	ordered := p.Tag(n) == dom.Ol
	number := 1
	if start, err := strconv.Atoi(p.Attr(n, dom.AttrStart)); ordered && err == nil && 0 <= start && start < 1e8 {
		number = start
	}
	if r.lists > 0 && number == 1 && r.inLine {
		r.separate(newLine)
	} else {
		r.separate(blankLine)
	}
	// An item stays open until the next, to take in a list that is nested without one.
	depth := len(r.prefix)
	blanks := r.blanks
	start := len(r.out)
	r.lists++
	for c := range p.Children(n) {
		if p.Tag(c) == dom.Dd && item == dom.Dt && !p.Facts[c].Skip {
			r.children(c)
			continue
		}
		if p.Facts[c].Skip || p.Tag(c) != item {
			r.node(c)
			continue
		}
		r.outdent(depth)
		if r.notes[c] != 0 || r.holdsSection(c) {
			r.node(c)
			start = len(r.out)
			continue
		}
		if len(r.out) > start {
			r.gap = newLine
			if r.blanks > blanks {
				r.gap = blankLine
			}
		} else if ordered && number != 1 { // after empty items: only "1." may follow a line of text
			r.separate(blankLine)
		}
		blanks = r.blanks
		if r.gap == blankLine && len(r.out) > 0 {
			blanks++
		}
		marker := "- "
		if ordered {
			marker = strconv.Itoa(number) + ". "
			number++
		}
		r.indent(marker, "            "[:len(marker)])
		r.children(c)
	}
	r.lists--
	r.outdent(depth)
	r.separate(blankLine)
}

// holdsSection reports whether a list item is only a way to lay out a section of the page.
func (r *Renderer) holdsSection(item dom.ID) bool {
	tag := r.page.Tag(r.page.FirstChild(item))
	return tag == dom.Section || tag == dom.Article
}

func (r *Renderer) checkbox(n dom.ID) {
	if !r.fresh || r.lists == 0 || r.page.Attr(n, dom.AttrType) != "checkbox" {
		return
	}
	if r.page.NextSibling(n) == 0 || r.page.Tag(n+1) != dom.Text || r.page.Nodes[n+1].Blank || r.page.Facts[n+1].Skip {
		return
	}
	r.lead = "[ ] "
	if _, checked := r.page.Lookup(n, dom.AttrChecked); checked {
		r.lead = "[x] "
	}
}
