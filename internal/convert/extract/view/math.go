package view

import (
	"strings"

	"github.com/drover/drover/internal/convert/extract/dom"
	"github.com/drover/drover/internal/crawl/oneline"
)

// maxFormula is where the source of a formula is cut. It is copied several times on its way out.
const maxFormula = 1 << 20

// TeX returns the source of a Formula on one line, and whether it is set on a line of its own.
func (p *Page) TeX(n dom.ID) (tex string, display bool) {
	math := n
	if p.Tag(n) != dom.Math {
		math = p.Find(n, dom.Math)
	}
	display = p.Tag(n) == dom.Div || p.Attr(math, dom.AttrDisplay) == "block" || p.Attr(n, dom.AttrDisplay) == "true" ||
		strings.Contains(p.Attr(n, dom.AttrClass), "display") || strings.Contains(p.Attr(n, dom.AttrType), "mode=display")
	switch img := max(p.Find(n, dom.Img), n); {
	case math != 0:
		tex = p.sourceOfMathML(math)
	case p.Tag(img) == dom.Img:
		tex = p.Attr(img, dom.AttrAlt)
	default:
		tex = p.InnerText(n)
	}
	if len(tex) > maxFormula {
		tex = strings.ToValidUTF8(tex[:maxFormula], "")
		p.Truncated = true
	}
	tex, delimitedAsDisplay := BareTeX(tex)
	return tex, display || delimitedAsDisplay
}

// TeXDelimiters returns the delimiter of maths that s starts with and the one that closes it, or "".
func TeXDelimiters(s string) (opening, closing string) {
	for _, pair := range [...][2]string{{`\[`, `\]`}, {"$$", "$$"}, {`\(`, `\)`}, {"$", "$"}, {`{\displaystyle `, "}"}} {
		if strings.HasPrefix(s, pair[0]) {
			return pair[0], pair[1]
		}
	}
	return "", ""
}

// BareTeX puts TeX on one line without its delimiters, and reports whether those set it on a line of its own.
func BareTeX(source string) (tex string, display bool) {
	tex = oneline.Collapse(source)
	opening, closing := TeXDelimiters(tex)
	if inner, closed := strings.CutSuffix(tex[len(opening):], closing); closed {
		return strings.TrimSpace(inner), opening == `\[` || opening == "$$"
	}
	return tex, false
}

func (p *Page) sourceOfMathML(math dom.ID) string {
	for n := math; n < p.End(math); n++ {
		if p.Tag(n) == dom.Annotation && strings.Contains(p.Attr(n, dom.AttrEncoding), "tex") {
			return p.InnerText(n)
		}
	}
	if tex := p.Attr(math, dom.AttrAlttext); tex != "" {
		return tex
	}
	var tex strings.Builder
	p.translateMathML(&tex, math)
	return tex.String()
}

// texOfMathML gives the TeX for an element, with a "#" for each of its children.
var texOfMathML = map[string]string{
	"mfrac": `\frac{#}{#}`, "mroot": `{#}^{1/{#}}`,
	"msup": "{#}^{#}", "msub": "{#}_{#}", "msubsup": "{#}_{#}^{#}",
	"mover": "{#}^{#}", "munder": "{#}_{#}", "munderover": "{#}_{#}^{#}",
}

// texAroundMathML gives the TeX before and after all of an element's children.
var texAroundMathML = map[string][2]string{
	"msqrt": {`\sqrt{`, "}"}, "mtext": {`\text{`, "}"}, "mfenced": {"(", ")"},
	"mtable": {`\begin{matrix}`, `\end{matrix}`}, "mtr": {"", ` \\ `},
}

func (p *Page) translateMathML(tex *strings.Builder, n dom.ID) {
	switch p.Tag(n) {
	case dom.Text:
		tex.WriteString(strings.TrimSpace(p.Text(n)))
		return
	case dom.Annotation, dom.AnnotationXML:
		return
	}
	p.Work.Spend(20)
	name := p.Name(n)
	pattern := texOfMathML[name]
	around := texAroundMathML[name]
	tex.WriteString(around[0])
	for c := p.FirstChild(n); c != 0 && tex.Len() <= maxFormula; c = p.NextSibling(c) {
		before, rest, _ := strings.Cut(pattern, "#")
		if strings.HasSuffix(before, "{") && name != "mfrac" && p.End(c) == c+2 && len(p.InnerText(c)) == 1 {
			before, rest = strings.TrimSuffix(before, "{"), rest[1:] // one letter needs no braces
		}
		tex.WriteString(before)
		p.translateMathML(tex, c)
		pattern = rest
	}
	tex.WriteString(strings.ReplaceAll(pattern, "#", "") + around[1])
	if name == "mtd" && p.NextSibling(n) != 0 {
		tex.WriteString(" & ")
	}
}
