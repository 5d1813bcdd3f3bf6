package extract

import (
	"html"

	"github.com/drover/drover/internal/extract/dom"
	"github.com/drover/drover/internal/extract/view"
)

// structural holds the elements that cleaned HTML keeps. Any other is replaced by its content.
var structural = func() (set [256]bool) {
	for _, tag := range []dom.Tag{
		dom.A, dom.Abbr, dom.Address, dom.Article, dom.Aside, dom.B, dom.Blockquote, dom.Br, dom.Caption, dom.Cite,
		dom.Code, dom.Dd, dom.Del, dom.Details, dom.Div, dom.Dl, dom.Dt, dom.Em, dom.Figcaption, dom.Figure, dom.Footer,
		dom.H1, dom.H2, dom.H3, dom.H4, dom.H5, dom.H6, dom.Header, dom.Hr, dom.I, dom.Img, dom.Ins, dom.Kbd, dom.Li,
		dom.Main, dom.Mark, dom.Nav, dom.Ol, dom.P, dom.Pre, dom.Q, dom.S, dom.Samp, dom.Section, dom.Small, dom.Span,
		dom.Strong, dom.Sub, dom.Summary, dom.Sup, dom.Table, dom.Tbody, dom.Td, dom.Tfoot, dom.Th, dom.Thead, dom.Time,
		dom.Tr, dom.U, dom.Ul, dom.Var,
	} {
		set[tag] = true
	}
	return set
}()

// cleaner writes HTML that holds no script, style, handler or relative URL.
type cleaner struct {
	page  *view.Page
	links *linkReader
	out   []byte
}

func cleanHTML(page *view.Page, roots []dom.ID, links *linkReader) []byte {
	c := cleaner{page: page, links: links}
	for _, root := range roots {
		c.node(root)
		c.out = append(c.out, '\n')
	}
	return c.out
}

func (c *cleaner) node(n dom.ID) {
	p := c.page
	switch fact := &p.Facts[n]; {
	case fact.Skip:
	case fact.Tag == dom.Text:
		c.text(p.Text(n))
	case fact.Role == view.Formula:
		tex, _ := p.TeX(n)
		c.text(`\(` + tex + `\)`)
	case fact.Role == view.Panel && p.TabOf[n] != 0:
		c.element(p.TabOf[n], dom.Div)
		c.element(n, dom.Div)
	case structural[fact.Tag]:
		c.element(n, fact.Tag)
	case fact.Tag.IsBlock() && n != 0 && fact.Tag != dom.HTML && fact.Tag != dom.Body && fact.Tag != dom.Col && fact.Tag != dom.Colgroup:
		c.element(n, dom.Div)
	default:
		c.children(n)
	}
}

func (c *cleaner) children(n dom.ID) {
	for child := range c.page.Children(n) {
		c.node(child)
	}
}

func (c *cleaner) element(n dom.ID, tag dom.Tag) {
	p := c.page
	if tag == dom.Img && p.ImageSource(n) == "" {
		return
	}
	c.out = append(append(c.out, '<'), tag.String()...)
	switch tag {
	case dom.A:
		if href, ok := p.Lookup(n, dom.AttrHref); ok {
			c.reference(dom.AttrHref, href)
		}
	case dom.Img:
		c.reference(dom.AttrSrc, p.ImageSource(n))
	}
	for _, a := range p.Attributes(n) {
		switch a.Key {
		case dom.AttrID, dom.AttrClass, dom.AttrAlt, dom.AttrTitle, dom.AttrLang, dom.AttrColspan, dom.AttrRowspan,
			dom.AttrStart, dom.AttrDatetime:
			c.attribute(a.Key, p.Value(a))
		}
	}
	if c.out = append(c.out, '>'); !tag.IsVoid() {
		c.children(n)
		c.out = append(append(append(c.out, "</"...), tag.String()...), '>')
	}
}

func (c *cleaner) reference(key dom.Key, href string) {
	if url, fragment := c.links.Absolute(href); url != "" && len(c.out) < c.page.OutputBudget() {
		c.attribute(key, url+fragment)
	}
}

func (c *cleaner) attribute(key dom.Key, value string) {
	c.out = append(append(append(c.out, ' '), key.String()...), `="`...)
	c.text(value)
	c.out = append(c.out, '"')
}

func (c *cleaner) text(s string) { c.out = append(c.out, html.EscapeString(s)...) }
