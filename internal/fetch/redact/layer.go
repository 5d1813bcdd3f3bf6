package redact

import (
	"bytes"
	"iter"
)

// layer undoes one way of disguising text.
type layer struct {
	// starts has the bytes that a token can begin with.
	starts [256]bool
	// token returns the length of the token that text begins with, or 0, and what it stands for.
	token func(text []byte) (length int, meaning string)
}

// layers has escapes three times, as they nest: a percent-encoded URL in JSON in an attribute.
var layers = []*layer{escapes, escapes, escapes, markup}

func newLayer(starts string, token func([]byte) (int, string)) *layer {
	l := &layer{token: token}
	for i := range len(starts) {
		l.starts[starts[i]] = true
	}
	return l
}

// tokens yields each token's place and meaning.
func (l *layer) tokens(text []byte) iter.Seq2[span, string] {
	return func(yield func(span, string) bool) {
		for i := 0; i < len(text); i++ {
			if !l.starts[text[i]] {
				continue
			}
			length, meaning := l.token(text[i:])
			if length == 0 {
				continue
			}
			if !yield(span{i, i + length}, meaning) {
				return
			}
			i += length - 1
		}
	}
}

// apply returns text with each token replaced by its meaning.
func (l *layer) apply(text []byte) (decoded []byte, changed bool) {
	done := 0
	for token, meaning := range l.tokens(text) {
		if decoded == nil {
			decoded = make([]byte, 0, len(text))
		}
		decoded = append(decoded, text[done:token.start]...)
		decoded = append(decoded, meaning...)
		done = token.end
	}
	if decoded == nil {
		return text, false
	}
	return append(decoded, text[done:]...), true
}

// sources turns ordered spans of the decoded text into those of text. Decoding
// again costs less memory than an offset for each byte would.
func (l *layer) sources(text []byte, spans []span) []span {
	if len(spans) == 0 {
		return nil
	}
	starts, ends := 0, 0 // how many of each have been turned
	shift := 0           // an offset in text, less the same one in the decoded text
	turnUpTo := func(token span, meaning string) {
		from := token.start - shift
		to := from + len(meaning)
		for ; starts < len(spans) && spans[starts].start < to; starts++ {
			spans[starts].start = min(spans[starts].start+shift, token.start)
		}
		for ; ends < len(spans) && spans[ends].end <= to; ends++ {
			if spans[ends].end <= from {
				spans[ends].end += shift
			} else {
				spans[ends].end = token.end
			}
		}
		shift = token.end - to
	}
	for token, meaning := range l.tokens(text) {
		turnUpTo(token, meaning)
	}
	turnUpTo(span{len(text), len(text)}, "")
	return spans
}

// lengthThrough returns the length of text up to and with the first closer, or
// 0 if one of stops comes first. An opener among the stops keeps a scan linear.
func lengthThrough(text []byte, from int, closer byte, stops string) int {
	i := bytes.IndexAny(text[from:], stops)
	if i < 0 || text[from+i] != closer {
		return 0
	}
	return from + i + 1
}
