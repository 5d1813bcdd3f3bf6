package markdown

import (
	"strconv"
	"strings"

	"github.com/drover/drover/internal/convert/extract/dom"
	"github.com/drover/drover/internal/convert/extract/view"
)

// maxNoteRefs bounds the memory that pairing takes. The references after it stay links.
const maxNoteRefs = 100_000

// numberFootnotes pairs references with the notes that they lead to, where both are to be written.
// Any other reference stays a link.
func (r *Renderer) numberFootnotes(roots []dom.ID) {
	p := r.page
	r.notes = nil
	if len(p.NoteRefs) == 0 {
		return
	}
	r.notes = map[dom.ID]int{}
	refs := map[string][]dom.ID{}
	seen := 0
	count := 0
	for _, root := range roots {
		for n := root; n < p.End(root); n++ {
			switch fact := &p.Facts[n]; {
			case fact.Skip || fact.Role == view.CodeBlock:
				n = p.End(n) - 1
			case fact.Role == view.NoteRef && r.notes[p.Parent(n)] == 0 && seen < maxNoteRefs:
				seen++
				id := strings.TrimPrefix(p.Attr(n, dom.AttrHref), "#")
				refs[id] = append(refs[id], n)
			case fact.Tag.IsBlock():
				id := p.Attr(n, dom.AttrID)
				if id == "" || refs[id] == nil {
					continue
				}
				if note := r.noteAt(n); note != 0 {
					count++
					for _, m := range append(refs[id], note) {
						r.notes[m] = count
					}
					delete(refs, id)
				}
			}
		}
	}
}

// noteAt returns the element that holds the text of the note that a reference to n means, or 0.
func (r *Renderer) noteAt(n dom.ID) dom.ID {
	p := r.page
	switch p.Facts[n].Tag {
	case dom.Li, dom.Aside, dom.Div, dom.P:
		return n
	case dom.Table:
		if !p.IsDataTable(n) {
			return n
		}
	case dom.Dt: // holds the note's number
		if text := p.NextSibling(n); p.Tag(text) == dom.Dd && !p.Facts[text].Skip && isNoteNumber(p.InnerText(n)) {
			p.Facts[n].Skip = true
			return text
		}
	}
	return 0
}

func isNoteNumber(text string) bool { return strings.Trim(text, "0123456789[](),^↑. \n") == "" }

// footnote writes a note, or a reference to one.
func (r *Renderer) footnote(n dom.ID) {
	p := r.page
	label := "[^" + strconv.Itoa(r.notes[n]) + "]"
	if p.Tag(n) == dom.A {
		r.beforeMarkup()
		r.escapeBang()
		r.out = append(r.out, label...)
		return
	}
	r.dropOwnLabel(n)
	r.separate(blankLine)
	depth := r.indent("    ", "    ")
	r.lead = label + ": "
	if len(r.prefix) > depth {
		r.opening = r.opening[:depth]
	}
	r.children(n)
	r.lead = ""
	r.outdent(depth)
	r.separate(blankLine)
}

// dropOwnLabel skips the number, linked back to the reference, that a note may start with.
func (r *Renderer) dropOwnLabel(note dom.ID) {
	const reach = 12
	p := r.page
	for n := note + 1; n < min(p.End(note), note+reach); n++ {
		switch {
		case p.Facts[n].Skip:
			n = p.End(n) - 1
		case p.Tag(n) == dom.Text && !p.Nodes[n].Blank:
			return
		case p.Tag(n) == dom.A && strings.HasPrefix(p.Attr(n, dom.AttrHref), "#"):
			p.Facts[n].Skip = isNoteNumber(p.InnerText(n))
			return
		}
	}
}
