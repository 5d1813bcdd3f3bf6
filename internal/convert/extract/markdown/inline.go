package markdown

import (
	"bytes"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// style is a kind of inline markup. Each is open at most once at a time.
type style uint8

const (
	link style = iota
	strong
	emphasis
	struck
	styleCount
)

var delimiters = [styleCount]string{link: "[", strong: "**", emphasis: "*", struck: "~~"}

// span is a stretch of the current line in one style, delimiters included.
type span struct {
	start, end int32
	style      style
	nested     bool // in other emphasis
}

// inline is the state of the line being written. Styles are opened when text
// comes and closed at the end of each line, so they never hold a line break,
// start with a space or come out empty.
type inline struct {
	wanted []span // the styles in force, outermost first
	opened int    // how many of them have been opened on this line
	closed []span // emphasis on this line, to be checked once its neighbours are known
	space  bool   // a space is owed

	url, fragment string // where the link in force leads

	code      int  // the depth of code elements
	inCode    bool // a code span is open
	codeStart int
}

// begin puts a style in force, and reports false if it already is.
func (w *writer) begin(s style) bool {
	if w.has(s) || w.code > 0 && s != link {
		return false
	}
	w.wanted = append(w.wanted, span{style: s})
	return true
}

func (w *writer) has(s style) bool {
	return slices.ContainsFunc(w.wanted, func(wanted span) bool { return wanted.style == s })
}

// end ends the latest style that began.
func (w *writer) end() {
	if w.opened == len(w.wanted) {
		w.closeStyle()
	}
	w.wanted = w.wanted[:len(w.wanted)-1]
}

func (w *writer) openStyles() {
	for ; w.opened < len(w.wanted); w.opened++ {
		s := &w.wanted[w.opened]
		s.nested = w.opened > 1 || w.opened == 1 && w.wanted[0].style != link
		if last := len(w.closed) - 1; w.continues(s.style) {
			// It goes on from the span before: "**a****b**" would not parse.
			s.start = w.closed[last].start
			w.out = w.out[:len(w.out)-len(delimiters[s.style])]
			w.closed = w.closed[:last]
			continue
		}
		if s.style == link {
			w.escapeBang()
		}
		s.start = int32(len(w.out))
		w.out = append(w.out, delimiters[s.style]...)
	}
}

// continues reports whether a span in this style has just ended, and can take what comes next.
func (w *writer) continues(s style) bool {
	last := len(w.closed) - 1
	if last < 0 || w.closed[last].style != s || w.closed[last].end != int32(len(w.out)) {
		return false
	}
	before := w.out[len(w.out)-len(delimiters[s])-1]
	return before != '`' || w.code == 0 // two code spans must not touch
}

// escapeBang keeps a link that is about to start from becoming an image.
func (w *writer) escapeBang() {
	if last := len(w.out) - 1; last >= w.lineStart && w.out[last] == '!' {
		w.insert(last, `\`)
	}
}

func (w *writer) closeStyle() {
	w.closeCode()
	w.opened--
	s := w.wanted[w.opened]
	if s.style == link {
		w.out = append(w.out, "]("...)
		if !w.dropsURL() { // a link around many blocks repeats its URL for each
			w.out = appendDestination(appendDestination(w.out, w.url), w.fragment)
		}
		w.out = append(w.out, ')')
		return
	}
	w.out = append(w.out, delimiters[s.style]...)
	s.end = int32(len(w.out))
	w.closed = append(w.closed, s)
}

// closeCode ends a code span, with more backticks than it holds in a row.
func (w *writer) closeCode() {
	if !w.inCode {
		return
	}
	w.inCode = false
	if bytes.IndexByte(w.out[w.codeStart:], '`') >= 0 {
		more := strings.Repeat("`", longestRun(w.out[w.codeStart:], '`'))
		w.out = slices.Grow(w.out, 2*len(more)+len("  `"))
		w.insert(w.codeStart, " ")
		w.insert(w.codeStart, more)
		w.out = append(append(w.out, ' '), more...)
	}
	w.out = append(w.out, '`')
}

func longestRun(text []byte, c byte) (longest int) {
	for {
		start := bytes.IndexByte(text, c)
		if start < 0 {
			return longest
		}
		end := start
		for end < len(text) && text[end] == c {
			end++
		}
		longest = max(longest, end-start)
		text = text[end:]
	}
}

func (w *writer) closeInline() {
	w.closeCode()
	for w.opened > 0 {
		w.closeStyle()
	}
	if len(w.closed) > 0 {
		w.dropUnreadableEmphasis()
	}
}

// dropUnreadableEmphasis removes the delimiters that CommonMark would show as
// text, such as those of "**Note:**see". The words stay.
func (w *writer) dropUnreadableEmphasis() {
	line := w.out[w.lineStart:]
	lastEnd := -1
	dropped := false
	for _, s := range w.closed {
		start := int(s.start) - w.lineStart
		end := int(s.end) - w.lineStart
		width := len(delimiters[s.style])
		if start != lastEnd && flanks(line, start, start+width, true, s.nested) && flanks(line, end-width, end, false, s.nested) {
			lastEnd = end
			continue
		}
		clear(line[start : start+width]) // text never holds NUL
		clear(line[end-width : end])
		dropped = true
	}
	w.closed = w.closed[:0]
	if dropped {
		w.out = w.out[:w.lineStart+compact(line)]
	}
}

// compact removes the cleared bytes of line and returns its new length. Code
// spans that would then touch are kept apart by a space, and a link does not become an image.
func compact(line []byte) (length int) {
	for i, c := range line {
		switch {
		case c != 0:
		case length > 0 && line[length-1] == '`' && i+1 < len(line) && line[i+1] == '`':
			c = ' '
		case length > 0 && line[length-1] == '!' && i+1 < len(line) && line[i+1] == '[':
			line[length-1] = '\\'
			c = '!'
		default:
			continue
		}
		line[length] = c
		length++
	}
	return length
}

// flanks reports whether the delimiter at line[start:end] can open, or close,
// emphasis, and cannot be taken for part of another's delimiter.
func flanks(line []byte, start, end int, opens, nested bool) bool {
	const others = "*~\x00"
	before, after := bytes.TrimRight(line[:start], others), bytes.TrimLeft(line[end:], others)
	inner, _ := utf8.DecodeRune(after)
	outer, size := utf8.DecodeLastRune(before)
	if !opens {
		inner = outer
		outer, size = utf8.DecodeRune(after)
	}
	touches := len(before) < start || len(after) < len(line)-end
	run := line[len(before) : len(line)-len(after)]
	switch {
	case unicode.IsSpace(inner):
		return false
	case line[start] == '~' && bytes.Count(run, []byte("~")) > end-start:
		return false // even an escaped tilde spoils it
	case nested && bytes.IndexByte(run, '*') >= 0 && bytes.IndexByte(run, '~') >= 0:
		return false // each kind is punctuation to the other
	case size == 0 || unicode.IsSpace(outer):
		return true
	case isPunctuation(outer) != isPunctuation(inner):
		return isPunctuation(outer)
	}
	return !nested && (!touches || isPunctuation(outer)) // it could both open and close
}

func isPunctuation(r rune) bool { return unicode.IsPunct(r) || unicode.IsSymbol(r) }
