package css

import (
	"strconv"
	"strings"

	"github.com/drover/drover/internal/convert/extract/dom"
)

// scanner reads the words of a selector. It makes what it can of one that is not valid.
type scanner struct{ rest string }

func isSpace(c byte) bool { return dom.IsSpace(c) }

func isNameByte(c byte) bool {
	return (c|0x20)-'a' < 26 || c-'0' < 10 || c == '_' || c == '-' || c > 127
}

// peek returns the next byte, or 0 at the end.
func (s *scanner) peek() byte {
	if s.rest == "" {
		return 0
	}
	return s.rest[0]
}

func (s *scanner) take(count int) string {
	taken := s.rest[:min(count, len(s.rest))]
	s.rest = s.rest[len(taken):]
	return taken
}

func (s *scanner) accept(prefix string) bool {
	rest, found := strings.CutPrefix(s.rest, prefix)
	s.rest = rest
	return found
}

// span takes up to most bytes that are all in the set.
func (s *scanner) span(set string, most int) string {
	return s.take(min(len(s.rest)-len(strings.TrimLeft(s.rest, set)), most))
}

// skipSpace passes white space and comments.
func (s *scanner) skipSpace() {
	for {
		switch {
		case isSpace(s.peek()):
			s.take(1)
		case s.accept("/*"):
			_, s.rest, _ = strings.Cut(s.rest, "*/")
		default:
			return
		}
	}
}

// escape reads what follows a backslash.
func (s *scanner) escape() string {
	digits := s.span("0123456789abcdefABCDEF", 6)
	if digits == "" {
		return s.take(1)
	}
	if !s.accept("\r\n") && isSpace(s.peek()) {
		s.take(1)
	}
	code, _ := strconv.ParseInt(digits, 16, 32) // six digits always fit
	return string(rune(code))
}

func (s *scanner) name() string {
	var name strings.Builder
	for {
		switch {
		case isNameByte(s.peek()):
			name.WriteString(s.take(1))
		case s.accept(`\`):
			name.WriteString(s.escape())
		default:
			return name.String()
		}
	}
}

// lowerName reads a name in which the case of ASCII letters means nothing.
func (s *scanner) lowerName() string {
	name := []byte(s.name())
	for i, c := range name {
		if c-'A' < 26 {
			name[i] = c | 0x20
		}
	}
	return string(name)
}

// value reads a name or a quoted string.
func (s *scanner) value() string {
	if s.peek() != '"' && s.peek() != '\'' {
		return s.name()
	}
	var text strings.Builder
	quote := s.take(1)
	for s.rest != "" && !s.accept(quote) {
		switch {
		case !s.accept(`\`):
			text.WriteString(s.take(1))
		case s.accept("\r\n"), s.accept("\r"), s.accept("\n"), s.accept("\f"):
		default:
			text.WriteString(s.escape())
		}
	}
	return text.String()
}

// expression reads a regular expression, which ends at the first bracket that it did not open.
func (s *scanner) expression() string {
	open := 0
	for i := range len(s.rest) {
		switch s.rest[i] {
		case '(', '[':
			open++
		case ')', ']':
			open--
		}
		if open < 0 {
			return s.take(i)
		}
	}
	return s.take(len(s.rest))
}

// integer reads digits with an optional sign. Without digits it gives the sign as 1 or -1, and false.
func (s *scanner) integer() (value int, hasDigits bool) {
	sign := 1
	if s.span("+-", 1) == "-" {
		sign = -1
	}
	s.skipSpace()
	value, err := strconv.Atoi(s.span("0123456789", len(s.rest)))
	if err != nil {
		return sign, false
	}
	return sign * value, true
}

// formula reads an+b.
func (s *scanner) formula() (a, b int) {
	switch s.peek() {
	case 'o', 'O', 'e', 'E':
		if s.lowerName() == "odd" {
			return 2, 1
		}
		return 2, 0
	}
	a, _ = s.integer()
	if s.span("nN", 1) == "" {
		return 0, a
	}
	s.skipSpace()
	if b, hasDigits := s.integer(); hasDigits {
		return a, b
	}
	return a, 0
}
