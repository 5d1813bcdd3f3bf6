package markdown

import (
	"bytes"
	"strings"

	"github.com/drover/drover/internal/convert/extract/dom"
	"github.com/drover/drover/internal/convert/extract/view"
)

func (r *Renderer) codeBlock(n dom.ID) {
	text := codeText{page: r.page, out: r.scratch[:0]}
	text.read(n)
	r.scratch = text.out
	code := bytes.TrimRight(text.out, " \t\n")
	indentation := len(code) - len(bytes.TrimLeft(code, " \t\n"))
	code = code[bytes.LastIndexByte(code[:indentation], '\n')+1:]
	if len(code) == 0 {
		return
	}
	r.separate(blankLine)
	if r.joiner != "" { // a table cell cannot hold a fence
		r.code++
		for line := range bytes.Lines(code) {
			r.page.Work.Spend(10)
			r.text(string(line))
			r.separate(newLine)
		}
		r.code--
		return
	}
	fence := []byte("```")
	if longest := longestRun(code, '`'); longest >= len(fence) {
		fence = bytes.Repeat(fence[:1], longest+1)
	}
	r.fenced(fence, r.language(n), code)
}

func (w *writer) fenced(fence []byte, info string, lines []byte) {
	w.rawLine(fence)
	w.out = append(w.out, info...)
	if len(w.prefix) == 0 {
		w.rawLine(lines)
	} else {
		for line := range bytes.SplitSeq(lines, []byte("\n")) {
			if w.isFull() {
				break
			}
			w.rawLine(line)
		}
	}
	w.rawLine(fence)
	w.separate(blankLine)
}

// codeText gathers a code block's text, whether its lines end in a newline, a
// br, or only the end of an element.
type codeText struct {
	page      *view.Page
	out       []byte
	lineEnded bool // a line's element has ended, and no newline has said so yet
}

func (t *codeText) read(n dom.ID) {
	p := t.page
	for c := range p.Children(n) {
		switch fact := &p.Facts[c]; {
		case fact.Skip:
		case fact.Tag == dom.Text:
			t.write(p.Text(c))
		case fact.Tag == dom.Br:
			t.write("\n")
		case fact.Role == view.CodeLine || fact.Tag.IsBlock() && fact.Tag != dom.Td:
			t.readLine(c)
		default:
			t.read(c)
		}
	}
}

func (t *codeText) readLine(n dom.ID) {
	if t.lineEnded || t.page.Tag(n).IsBlock() && len(t.out) > 0 && t.out[len(t.out)-1] != '\n' {
		t.write("\n")
	}
	start := len(t.out)
	t.read(n)
	if string(t.out[start:]) == "\n\n" { // Prism gives an empty line both a newline and a br
		t.out = t.out[:start+1]
	}
	t.lineEnded = t.lineEnded || len(t.out) == start || t.out[len(t.out)-1] != '\n'
}

func (t *codeText) write(s string) {
	if t.lineEnded && s != "" {
		t.lineEnded = false
		if s[0] != '\n' && s[0] != '\r' {
			t.out = append(t.out, '\n')
		}
	}
	start := 0
	for i := 0; i < len(s); i++ {
		if c := s[i]; c >= ' ' && c < 0x7f || c == '\n' || c == '\t' {
			continue
		}
		class, size := classify(s[i:])
		if class == ordinary {
			continue
		}
		t.out = append(t.out, s[start:i]...)
		if s[i] != '\r' && class == blank {
			t.out = append(t.out, ' ')
		} else if s[i] == '\r' && !strings.HasPrefix(s[i:], "\r\n") {
			t.out = append(t.out, '\n')
		}
		start = i + size
		i = start - 1
	}
	t.out = append(t.out, s[start:]...)
}

// language finds the language that a highlighter has noted on a code block, inside it or on its wrappers.
func (r *Renderer) language(block dom.ID) string {
	const wrappers = 3
	p := r.page
	inner := p.Find(block, dom.Code)
	if p.Tag(block) == dom.Table { // the last, since the first may hold the line numbers
		for c := block; c < p.End(block); c++ {
			if p.Tag(c) == dom.Code || p.Tag(c) == dom.Pre {
				inner = c
			}
		}
	}
	name := r.languageOf(inner, true)
	for n, up := block, 0; name == "" && n != 0 && up <= wrappers; n, up = p.Parent(n), up+1 {
		name = r.languageOf(n, up == 0 || p.Tag(n) == dom.Figure)
	}
	name = strings.ToLower(name)
	switch name {
	case "default", "none", "plain", "plaintext", "undefined", "nohighlight", "auto":
		return ""
	}
	if len(name) > 24 || strings.Trim(name, "abcdefghijklmnopqrstuvwxyz0123456789+#-_.") != "" {
		return ""
	}
	return name
}

var languagePrefixes = [...]string{"language-", "lang-", "highlight-source-", "highlight-", "brush:", "lang:"}

// bareLanguages are the class names that are taken for a language without a prefix.
const bareLanguages = " bash c cpp csharp css diff elixir go haskell html java javascript js json kotlin lua perl php " +
	"powershell py python r ruby rust scala sh shell sql swift toml ts typescript xml yaml "

func (r *Renderer) languageOf(n dom.ID, own bool) string {
	p := r.page
	for _, key := range [...]dom.Key{dom.AttrDataLanguage, dom.AttrDataLang} {
		if name := p.Attr(n, key); name != "" && p.Tag(n) != dom.Body && p.Tag(n) != dom.HTML {
			return name
		}
	}
	if name := p.Attr(n, dom.AttrLang); own && name != "" && strings.Contains(bareLanguages, " "+name+" ") {
		return name
	}
	if tag := p.Tag(n); tag == dom.Body || tag == dom.HTML {
		return "" // their "lang-en" is the language of the prose
	}
	previous := ""
	for class := range strings.FieldsSeq(p.Attr(n, dom.AttrClass)) {
		p.Work.Spend(10)
		if previous == "brush:" || previous == "sourceCode" || own && strings.Contains(bareLanguages, " "+class+" ") {
			return strings.TrimSuffix(class, ";")
		}
		for _, prefix := range languagePrefixes {
			if name, ok := strings.CutPrefix(class, prefix); ok && name != "" && name != "wrapper" && name != "container" {
				return strings.TrimSuffix(name, ";")
			}
		}
		previous = class
	}
	return ""
}
