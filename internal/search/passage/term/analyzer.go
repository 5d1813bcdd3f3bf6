// Package term turns text and queries into the terms that search compares, and
// scores a passage by them. It does no I/O.
package term

import (
	"iter"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// maxWordBytes of a word are kept; a SHA-256 in hex fits.
const maxWordBytes = 96

// Analyzer finds the terms of text in one language. It is for one goroutine.
type Analyzer struct {
	language Language
	cache    map[string][]string
	group    *Analyzers
}

// NewAnalyzer returns an Analyzer that stems words as the language does.
func NewAnalyzer(language Language) *Analyzer {
	return new(Analyzers).Of(language)
}

// Words yields the byte offset and the terms of each word; callers must not edit
// them. The first term is the word's own, and any others are the parts of an
// identifier. In a script without spaces each character is a word, and its second
// term is the pair that it begins.
func (a *Analyzer) Words(text []byte) iter.Seq2[int, []string] {
	return func(yield func(int, []string) bool) {
		for w := range words(text) {
			if !yield(w.start, a.terms(text, w)) {
				return
			}
		}
	}
}

func (a *Analyzer) terms(text []byte, w word) []string {
	key := text[w.start:w.pairEnd]
	if terms, ok := a.cache[string(key)]; ok {
		return terms
	}
	spelling := string(text[w.start:w.end])
	terms := []string{a.language.stem(fold(spelling))}
	if w.pairEnd > w.end {
		terms = append(terms, fold(string(key)))
	}
	for _, part := range identifierParts(spelling) {
		if stem := a.language.stem(fold(part)); !slices.Contains(terms, stem) {
			terms = append(terms, stem)
		}
	}
	a.remember(string(key), terms)
	return terms
}

// word is a range of bytes. pairEnd is past end only if an unspaced character follows another.
type word struct {
	start, end, pairEnd int
	unspaced            bool
}

type class uint8

const (
	separator class = iota
	letter
	unspaced
	// A mark belongs to the character before it.
	mark
)

var unspacedScripts = []*unicode.RangeTable{
	unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Hangul, unicode.Thai, unicode.Lao, unicode.Khmer, unicode.Myanmar,
}

// isCommonHan spares most Chinese and Japanese text the Unicode tables.
func isCommonHan(r rune) bool { return 0x4e00 <= r && r <= 0x9fff }

func classAt(text []byte, i int) (class, int) {
	if i >= len(text) {
		return separator, 0
	}
	if b := text[i]; b < utf8.RuneSelf {
		if 'a' <= b|0x20 && b|0x20 <= 'z' || '0' <= b && b <= '9' {
			return letter, 1
		}
		return separator, 1
	}
	r, size := utf8.DecodeRune(text[i:])
	switch {
	case isCommonHan(r):
		return unspaced, size
	case unicode.IsMark(r) || r == softHyphen || r == 'ﾞ' || r == 'ﾟ':
		return mark, size
	case !unicode.IsLetter(r) && !unicode.IsDigit(r):
		return separator, size
	case r == 'ー' || r == 'ｰ' || r >= 0x0e00 && unicode.In(r, unspacedScripts...):
		return unspaced, size
	}
	return letter, size
}

func words(text []byte) iter.Seq[word] {
	return func(yield func(word) bool) {
		for i := 0; i < len(text); {
			c, size := classAt(text, i)
			w := word{start: i, unspaced: c == unspaced}
			switch c {
			case letter:
				i = wordEnd(text, i)
				w.end = cut(text, w.start, i)
				w.pairEnd = w.end
			case unspaced:
				i = characterEnd(text, i+size)
				w.end, w.pairEnd = i, i
				if next, size := classAt(text, i); next == unspaced {
					w.pairEnd = characterEnd(text, i+size)
				}
			default:
				i += size
				continue
			}
			if !yield(w) {
				return
			}
		}
	}
}

// wordEnd takes in underscores between letters, and the signs of C++ and C#.
func wordEnd(text []byte, start int) int {
	end := start
	for i := start; i < len(text); {
		c, size := classAt(text, i)
		if c == letter || c == mark {
			end = i + size
		} else if text[i] != '_' {
			break
		}
		i += size
	}
	if end == start+1 && text[start] > '9' {
		for _, sign := range []string{"++", "#"} {
			if after := end + len(sign); after <= len(text) && string(text[end:after]) == sign {
				return after
			}
		}
	}
	return end
}

// characterEnd passes the few marks that a character can carry.
func characterEnd(text []byte, i int) int {
	for range 4 {
		c, size := classAt(text, i)
		if c != mark {
			break
		}
		i += size
	}
	return i
}

func cut(text []byte, start, end int) int {
	if end-start <= maxWordBytes {
		return end
	}
	for end = start + maxWordBytes; !utf8.RuneStart(text[end]); {
		end--
	}
	return end
}

// identifierParts splits snake_case, camelCase and HTTPServer. A plain word has no parts.
func identifierParts(spelling string) (parts []string) {
	for piece := range strings.SplitSeq(spelling, "_") {
		runes := []rune(piece)
		start := 0
		for i := 1; i <= len(runes); i++ {
			if i == len(runes) || startsPart(runes, i) {
				parts = append(parts, string(runes[start:i]))
				start = i
			}
		}
	}
	if len(parts) < 2 {
		return nil
	}
	return parts
}

func startsPart(runes []rune, i int) bool {
	if !unicode.IsUpper(runes[i]) {
		return false
	}
	// Two small letters must follow an acronym, so that URLs is one word.
	return !unicode.IsUpper(runes[i-1]) || i+2 < len(runes) && unicode.IsLower(runes[i+1]) && unicode.IsLower(runes[i+2])
}
