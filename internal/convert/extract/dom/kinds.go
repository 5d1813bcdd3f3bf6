package dom

// kind is a set of the categories that HTML's parsing rules put elements in.
type kind uint16

const (
	void        kind = 1 << iota // has no content and no end tag
	rawText                      // holds text in which tags mean nothing
	special                      // a stray inline end tag does not reach past it
	scopeLimit                   // no end tag inside it closes anything outside
	closesP                      // ends an open paragraph
	formatting                   // may be misnested with blocks
	heading                      // h1 to h6
	tablePart                    // means nothing outside a table
	tableFrame                   // holds table parts only
	endsForeign                  // ends an open <svg> or <math>
	holdsHTML                    // the part of an <svg> or <math> that holds HTML
	block                        // is displayed on lines of its own
)

var kinds = func() (all [256]kind) {
	set := func(k kind, tags ...Tag) {
		for _, t := range tags {
			all[t] |= k
		}
	}
	set(void, Area, Base, Basefont, Bgsound, Br, Col, Embed, Frame, Hr, Img, Input, Keygen, Link, Meta, Param,
		Source, Track, Wbr)
	set(rawText, Iframe, Noembed, Noframes, Noscript, Plaintext, Script, Style, Textarea, Title, Xmp)
	set(closesP|special|block, Address, Article, Aside, Blockquote, Center, Dd, Details, Dir, Div, Dl, Dt, Fieldset,
		Figcaption, Figure, Footer, Form, Header, Hgroup, Hr, Li, Listing, Main, Menu, Nav, Ol, P, Plaintext, Pre,
		Search, Section, Summary, Table, Ul, Xmp)
	set(closesP|block, Dialog)
	set(closesP|special|block|heading|endsForeign, H1, H2, H3, H4, H5, H6)
	set(special, Button)
	set(special|scopeLimit, Root, Applet, Caption, Marquee, Object, Select, Table, Td, Template, Th)
	set(formatting, A, B, Big, Code, Em, Font, I, Nobr, S, Small, Strike, Strong, Tt, U)
	set(tablePart|special|block, Caption, Col, Colgroup, Tbody, Td, Tfoot, Th, Thead, Tr)
	set(tableFrame, Table, Tbody, Tfoot, Thead, Tr)
	set(endsForeign, B, Big, Blockquote, Body, Br, Center, Code, Dd, Div, Dl, Dt, Em, Embed, Head, Hr, I, Img, Li,
		Listing, Menu, Meta, Nobr, Ol, P, Pre, Ruby, S, Small, Span, Strike, Strong, Sub, Sup, Table, Tt, U, Ul, Var)
	set(holdsHTML, ForeignObject, Desc, Title, Mi, Mn, Mo, Ms, Mtext, AnnotationXML)
	set(block, Root, HTML, Body, Legend)
	return all
}()

func (t Tag) is(k kind) bool { return kinds[t]&k != 0 }

// IsBlock reports whether the element is displayed on lines of its own.
func (t Tag) IsBlock() bool { return t.is(block) }

// IsHeading reports whether the element is one of h1 to h6.
func (t Tag) IsHeading() bool { return t.is(heading) }

// IsVoid reports whether the element has no end tag.
func (t Tag) IsVoid() bool { return t.is(void) }

// nameCode gives each byte of a name a six-bit code that ignores case. The
// bytes that end a name have none.
var nameCode = func() (codes [256]uint8) {
	for c := range codes {
		codes[c] = 63
	}
	for i, c := range "abcdefghijklmnopqrstuvwxyz" {
		codes[c], codes[c-'a'+'A'] = uint8(i+1), uint8(i+1)
	}
	for i, c := range "0123456789-" {
		codes[c] = uint8(i + 27)
	}
	for _, c := range " \t\n\f\r/>=" {
		codes[c] = 0
	}
	return codes
}()

// scanName reads the name at s[i:]. Its code holds the name's length and last
// ten bytes, so looking it up compares no strings.
func scanName(s string, i int) (code uint64, end int) {
	for end = i; end < len(s) && nameCode[s[end]] != 0; end++ {
		code = code<<6 | uint64(nameCode[s[end]])
	}
	return code<<4 | uint64(min(end-i, 15)), end
}

// nameTable maps the codes of known names to their numbers, and others to 0.
type nameTable [512]struct {
	code uint64
	id   uint8
}

var tagTable, keyTable = newNameTable(tagNames[:]), newNameTable(keyNames[:])

func newNameTable(names []string) *nameTable {
	var t nameTable
	for id, name := range names {
		if name != "" {
			code, _ := scanName(name, 0)
			slot := &t[t.slot(code)]
			slot.code = code
			slot.id = uint8(id)
		}
	}
	return &t
}

func (t *nameTable) slot(code uint64) uint64 {
	i := code * 0x9E3779B97F4A7C15 >> 55
	for t[i].code != code && t[i].code != 0 {
		i = (i + 1) & 511
	}
	return i
}

func (t *nameTable) lookup(code uint64) uint8 { return t[t.slot(code)].id }
