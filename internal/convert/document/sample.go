package document

import (
	"bytes"
	"path"
	"strings"

	"github.com/drover/drover/internal/crawl/weburl"
)

// HeadBytes is how much of a body is looked at to tell its type.
const HeadBytes = 1024

// Sample is what is known of a body before it is downloaded whole.
type Sample struct {
	// Declared is the lower-case media type, or "" if the server gave none that says anything.
	Declared string
	// Extension is the URL's, in lower case and with its dot.
	Extension string
	// Head is the start of the body, without a byte order mark or leading space, and never in UTF-16.
	Head []byte
	// Root is the lower-case local name of the element or doctype with which Head starts, or "".
	Root string
}

// NewSample samples a body. declared is the media type in contentType.
func NewSample(declared, contentType string, u weburl.URL, body []byte) Sample {
	head := body[:min(len(body), HeadBytes)]
	if isUTF16(head, contentType) {
		head = toUTF8(head, findEncoding(head, contentType, false))
	}
	head = bytes.TrimLeft(bytes.TrimPrefix(head, []byte(utf8BOM)), " \t\r\n")
	return Sample{Declared: declared, Extension: strings.ToLower(path.Ext(u.Path())), Head: head, Root: rootElement(head)}
}

// StartsWith reports whether Head has this prefix.
func (s Sample) StartsWith(prefix string) bool { return bytes.HasPrefix(s.Head, []byte(prefix)) }

// Contains reports whether text is anywhere in Head.
func (s Sample) Contains(text string) bool { return bytes.Contains(s.Head, []byte(text)) }

// DeclaredHTML reports whether the body is said to be HTML, as many servers say of everything.
func (s Sample) DeclaredHTML() bool {
	return s.Declared == "text/html" || s.Declared == "application/xhtml+xml"
}

// StartsAsJSON reports whether Head opens an object, or a list of them.
func (s Sample) StartsAsJSON() bool {
	return bytes.HasPrefix(bytes.TrimLeft(s.Head, "[ \t\r\n"), []byte("{")) &&
		bytes.HasPrefix(bytes.TrimLeft(s.Head, "[{ \t\r\n"), []byte(`"`))
}

// rootElement passes over any declarations and comments.
func rootElement(head []byte) string {
	const doctype = "<!doctype"
	for {
		head = bytes.TrimLeft(head, " \t\r\n")
		switch {
		case bytes.HasPrefix(head, []byte("<?")):
			_, head, _ = bytes.Cut(head, []byte(">"))
		case bytes.HasPrefix(head, []byte("<!--")):
			_, head, _ = bytes.Cut(head, []byte("-->"))
		case len(head) > len(doctype) && bytes.EqualFold(head[:len(doctype)], []byte(doctype)):
			return leadingName(bytes.TrimSpace(head[len(doctype):]))
		case bytes.HasPrefix(head, []byte("<")):
			return leadingName(head[1:])
		default:
			return ""
		}
	}
}

func leadingName(text []byte) string {
	name := text[:len(text)-len(bytes.TrimLeftFunc(text, func(r rune) bool {
		return 'a' <= r|0x20 && r|0x20 <= 'z' || '0' <= r && r <= '9' || r == ':' || r == '-'
	}))]
	if len(name) < len(text) && !strings.ContainsRune(" \t\r\n/>[", rune(text[len(name)])) {
		return ""
	}
	return strings.ToLower(string(name[bytes.LastIndexByte(name, ':')+1:]))
}
