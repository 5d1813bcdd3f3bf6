package markdown

import (
	"strings"

	"github.com/drover/drover/internal/convert/extract/dom"
	"github.com/drover/drover/internal/convert/extract/view"
)

// formula writes maths once, as TeX between dollar signs.
func (r *Renderer) formula(n dom.ID) { r.tex(r.page.TeX(n)) }

// defuse adds spaces, which TeX ignores, where a reader that knows no maths would find a tag or a link.
var defuse = strings.NewReplacer("< ", "< ", "<", "< ", "](", "] (", "]:", "] :")

func (w *writer) tex(source string, display bool) {
	if source == "" {
		return
	}
	source = defuse.Replace(source)
	if display && w.joiner == "" {
		w.separate(blankLine)
		w.fenced([]byte("$$"), "", []byte(source))
		return
	}
	if w.inCell {
		source = strings.ReplaceAll(source, "|", `\|`)
	}
	w.beforeMarkup()
	w.out = append(append(append(w.out, '$'), source...), '$')
}

// texInText measures the formula that s starts with, if the page leaves one there for MathJax or KaTeX
// to find. It returns 0 if there is none, and -1 if one opens and never closes.
func texInText(s string) int {
	opening, closing := view.TeXDelimiters(s)
	if opening == "" {
		return 0
	}
	inner, after, closed := strings.Cut(s[len(opening):], closing)
	switch {
	case !closed:
		return -1
	case inner == "":
		return 0
	case opening == "$": // most are prices and shell variables
		fits := inner[0] != ' ' && inner[len(inner)-1] != ' ' && (after == "" || !isAlphanumeric(after[0]))
		if !fits || !strings.ContainsAny(inner, `\^`) && !strings.Contains(inner, "_{") {
			return 0
		}
	case len(inner) > 3 && !strings.ContainsAny(inner, `\^_=+<>(`) || opening == "$$" && strings.Trim(inner, "$ ,-–") == "":
		return 0
	}
	return len(opening) + len(inner) + len(closing)
}
