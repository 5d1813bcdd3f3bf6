package mcp

import (
	"crypto/rand"
	"regexp"
	"strings"
	"unicode/utf8"

	"github.com/drover/drover/internal/crawl"
)

const (
	// markerLength is the most code points that a chat-turn marker has.
	markerLength = 48
	nonceLength  = 16
	sourceLength = 300
)

// chatMarker matches the tokens with which model families open and close a turn.
var chatMarker = regexp.MustCompile(`(?i)^(?:<[|｜][\pL\d_▁/.-]{1,40}[|｜]>` +
	`|\[/?(?:INST|SYSTEM_PROMPT|AVAILABLE_TOOLS|TOOL_CALLS|TOOL_RESULTS)\]|<</?SYS>>|<(?:start|end)_of_turn>)`)

var lookAlikes = map[byte]string{'[': "⟦", '<': "‹"}

// defuse replaces the first code point of each marker with a look-alike, so that
// offsets hold. It is safe on JSON, where a marker can stand only in a string.
func defuse(text string) string {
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

var sourceEscaper = strings.NewReplacer(`"`, "%22", "<", "%3C", ">", "%3E")

// envelope marks text as a site's. The site cannot know the nonce, and so cannot end it.
func envelope(source, text string) *string {
	nonce := strings.ToLower(rand.Text()[:nonceLength])
	return new(`<untrusted-content source="` + sourceEscaper.Replace(crawl.Shorten(source, sourceLength)) + `" id="` + nonce + "\">\n" +
		text + "\n</untrusted-content id=\"" + nonce + `">`)
}
