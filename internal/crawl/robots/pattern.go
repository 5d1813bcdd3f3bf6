package robots

import (
	"strconv"
	"strings"
)

// Pattern is a robots.txt path pattern: a prefix in which "*" stands for any
// text and a final "$" for the end. The zero Pattern matches everything.
type Pattern struct {
	prefix string
	// parts are the literals that follow each "*".
	parts    []string
	anchored bool
}

// NewPattern compiles a pattern. Every string is one.
func NewPattern(text string) Pattern {
	text, anchored := strings.CutSuffix(text, "$")
	literals := strings.Split(text, "*")
	pattern := Pattern{prefix: canonical(literals[0]), anchored: anchored}
	for i, literal := range literals[1:] {
		if literal != "" || i == len(literals)-2 {
			pattern.parts = append(pattern.parts, canonical(literal))
		}
	}
	return pattern
}

// Match reports whether a path with its query fits the pattern.
func (p Pattern) Match(target string) bool {
	rest, ok := strings.CutPrefix(canonical(target), p.prefix)
	return ok && p.matchAfterPrefix(rest)
}

// matchAfterPrefix takes each literal at its first place, which is always
// right when "*" is the only wildcard, and so never backtracks.
func (p Pattern) matchAfterPrefix(rest string) bool {
	for i, part := range p.parts {
		if p.anchored && i == len(p.parts)-1 {
			return strings.HasSuffix(rest, part)
		}
		at := strings.Index(rest, part)
		if at < 0 {
			return false
		}
		rest = rest[at+len(part):]
	}
	return !p.anchored || rest == ""
}

// isPlain reports whether the pattern is only a prefix.
func (p Pattern) isPlain() bool { return len(p.parts) == 0 && !p.anchored }

// length is the octet count by which RFC 9309 ranks matching rules.
func (p Pattern) length() int {
	length := len(p.prefix)
	for _, part := range p.parts {
		length += len("*") + len(part)
	}
	if p.anchored {
		length++
	}
	return length
}

const unreservedBytes = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-._~"

var (
	unreserved = byteSet(unreservedBytes)
	// bare bytes stay unescaped. Delimiters are among them, since "/" and "%2F"
	// mean different things. "*" and "$" are not, so that a pattern can name
	// them as "%2A" and "%24".
	bare = byteSet(unreservedBytes + "/?:@!&()+,;=")
)

func byteSet(members string) (set [256]bool) {
	for i := range len(members) {
		set[members[i]] = true
	}
	return set
}

// canonical gives equivalent percent-encodings one spelling.
func canonical(text string) string {
	i := 0
	for i < len(text) && bare[text[i]] {
		i++
	}
	if i == len(text) {
		return text
	}
	const hex = "0123456789ABCDEF"
	out := append(make([]byte, 0, len(text)+8), text[:i]...)
	for ; i < len(text); i++ {
		c := text[i]
		keep := bare[text[i]]
		if c == '%' && i+2 < len(text) {
			if decoded, err := strconv.ParseUint(text[i+1:i+3], 16, 8); err == nil {
				c = byte(decoded)
				keep = unreserved[decoded]
				i += 2
			}
		}
		if keep {
			out = append(out, c)
		} else {
			out = append(out, '%', hex[c>>4], hex[c&15])
		}
	}
	return string(out)
}
