package mcp

import (
	"crypto/rand"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/drover/drover/internal/crawl/oneline"
)

const (
	// markerLength is the most code points that a chat-turn marker has.
	markerLength = 48
	nonceLength  = 16
	sourceLength = 300
	// The tag characters mirror ASCII.
	firstTag, lastTag = 0xE0000, 0xE007F
)

// chatMarker matches the tokens with which model families open and close a turn,
// and the tag that closes an envelope.
var chatMarker = regexp.MustCompile(`(?i)^(?:<[|｜][\pL\d_▁/.-]{1,40}[|｜]>` +
	`|\[/?(?:INST|SYSTEM_PROMPT|AVAILABLE_TOOLS|TOOL_CALLS|TOOL_RESULTS)\]|<</?SYS>>|<(?:start|end)_of_turn>|< {0,4}/ {0,4}untrusted-content)`)

var lookAlikes = map[byte]string{'[': "⟦", '<': "‹"}

// defuse replaces the first code point of each marker with a look-alike, and each hidden
// character with a visible one, so that offsets hold. It is safe on JSON, where they can
// stand only in a string.
func defuse(text string) string {
	text = showHidden(text)
	var defused strings.Builder
	done := 0
	for i := range len(text) {
		// Left to find the beginnings itself, the pattern would cost more than the rest of a read.
		if (text[i] == '[' || text[i] == '<') && chatMarker.MatchString(text[i:min(len(text), i+markerLength*utf8.UTFMax)]) {
			defused.WriteString(text[done:i])
			defused.WriteString(lookAlikes[text[i]])
			done = i + 1
		}
	}
	return defused.String() + text[done:]
}

// showHidden replaces what spells text for a model and is invisible to a person: tag
// characters, and variation selectors in a row.
func showHidden(text string) string {
	// Both begin with these bytes.
	if !strings.Contains(text, "\xf3\xa0") {
		return text
	}
	afterSelector := false
	return strings.Map(func(r rune) rune {
		selector := unicode.Is(unicode.Variation_Selector, r)
		hidden := r >= firstTag && r <= lastTag || r > lastTag && selector && afterSelector
		afterSelector = selector
		if hidden {
			return unicode.ReplacementChar
		}
		return r
	}, text)
}

// envelope marks text as a site's, in one result. The site cannot know the nonce, and so cannot end it.
type envelope struct{ nonce string }

func newEnvelope() envelope { return envelope{strings.ToLower(rand.Text()[:nonceLength])} }

var sourceEscaper = strings.NewReplacer(`"`, "%22", "<", "%3C", ">", "%3E")

func (e envelope) wrap(source, text string) string {
	return `<untrusted-content source="` + sourceEscaper.Replace(oneline.Shorten(source, sourceLength)) + `" id="` + e.nonce + "\">\n" + text + e.closing()
}

func (e envelope) closing() string { return "\n</untrusted-content id=\"" + e.nonce + `">` }

func (e envelope) wrapEach(source string, texts []string) []string {
	wrapped := slices.Clone(texts)
	for i, text := range texts {
		wrapped[i] = e.wrap(source, text)
	}
	return wrapped
}

// shorten cuts text to limit code points. If it is wrapped, the envelope stays whole and does not count.
func (e envelope) shorten(text string, limit int) string {
	opened, wrapped := strings.CutSuffix(text, e.closing())
	if !wrapped {
		return oneline.Shorten(text, limit)
	}
	opening, inner, _ := strings.Cut(opened, "\n")
	if length(inner) <= limit {
		return text
	}
	return opening + "\n" + oneline.Shorten(inner, limit) + e.closing()
}

// defuseResult is defuse for a whole result, but for the closing tags that are its own.
func (e envelope) defuseResult(encoded string) string {
	own := `</untrusted-content id=\"` + e.nonce
	parts := strings.Split(encoded, own)
	for i, part := range parts {
		parts[i] = defuse(part)
	}
	return strings.Join(parts, own)
}
