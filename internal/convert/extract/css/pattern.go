package css

import (
	"bytes"
	"errors"
	"io"
	"regexp"
	"regexp/syntax"
	"unicode/utf8"

	"github.com/drover/drover/internal/convert/extract/work"
)

// maxPatternSize bounds the compiled size of a Group's regular expressions, in instructions of about 50 bytes.
// A count such as {1000} multiplies it.
const maxPatternSize = 50_000

var errPatternsTooLarge = errors.New("the regular expressions are too large once their repeats are written out")

// pattern is a regular expression, with the most steps that it can take for a character.
type pattern struct {
	expression *regexp.Regexp
	prefix     []byte
	price      int
}

// compilePattern takes the pattern's size out of room.
func compilePattern(source string, room *int) (*pattern, error) {
	parsed, err := syntax.Parse(source, syntax.Perl)
	if err != nil {
		return nil, err
	}
	instructions, ranges := sizeOf(parsed)
	*room -= instructions + ranges/4
	if *room < 0 {
		return nil, errPatternsTooLarge
	}
	expression, err := regexp.Compile(source)
	if err != nil {
		return nil, err
	}
	prefix, _ := expression.LiteralPrefix()
	return &pattern{expression: expression, prefix: []byte(prefix), price: 8 + 2*instructions}, nil
}

// sizeOf counts an expression's instructions and ranges of characters, without compiling it.
func sizeOf(re *syntax.Regexp) (instructions, ranges int) {
	instructions = 1
	if re.Op == syntax.OpLiteral {
		instructions = len(re.Rune)
	} else {
		ranges = len(re.Rune) / 2
	}
	for _, sub := range re.Sub {
		i, r := sizeOf(sub)
		instructions += i
		ranges += r
	}
	if re.Op == syntax.OpRepeat {
		times := max(re.Min, re.Max, 1)
		return times * instructions, times * ranges
	}
	return instructions, ranges
}

func (p *pattern) matches(m *Matcher, text []byte) bool {
	m.work.Spend(p.price + len(text)/8)
	if !bytes.Contains(text, p.prefix) {
		return false
	}
	// A reader pays as it goes, so one long match can be stopped, and one that ends early is cheap.
	return p.expression.MatchReader(&meteredText{text, m.work, p.price})
}

type meteredText struct {
	rest  []byte
	work  *work.Meter
	price int
}

func (t *meteredText) ReadRune() (rune, int, error) {
	if len(t.rest) == 0 {
		return 0, 0, io.EOF
	}
	t.work.Spend(t.price)
	r, size := utf8.DecodeRune(t.rest)
	t.rest = t.rest[size:]
	return r, size, nil
}
