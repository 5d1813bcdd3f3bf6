// Package document tells what a response body is, and turns it into text.
package document

import (
	"bytes"
	"cmp"
	"net/http"
	"path"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/net/html/atom"

	"github.com/drover/drover/internal/crawl/weburl"
)

// Kind says how a body is to be read.
type Kind int

// The kinds. Text includes JSON, XML and source code.
const (
	HTML Kind = iota
	Markdown
	Text
	Feed
	PDF
	Binary
)

func (k Kind) String() string {
	return [...]string{"HTML", "Markdown", "text", "feed", "PDF", "binary"}[k]
}

// HeadBytes is how much of a body Classify looks at.
const HeadBytes = 1024

const (
	typeHTML     = "text/html"
	typeXHTML    = "application/xhtml+xml"
	typeMarkdown = "text/markdown"
	typePlain    = "text/plain"
	typePDF      = "application/pdf"
	typeBinary   = "application/octet-stream"
)

var (
	mediaTypeSyntax = regexp.MustCompile(`^[\w.+-]{1,64}/[\w.+-]{1,127}$`)
	// unknownTypes are what servers send when they do not know.
	unknownTypes = []string{
		typeBinary, "binary/octet-stream", "application/unknown", "unknown/unknown",
		"application/download", "application/x-download", "application/force-download",
	}
	binaryPrefixes = []string{
		"audio/", "video/", "image/", "font/", "model/", "application/font-", "application/x-font-",
		"application/vnd.openxmlformats-", "application/vnd.oasis.opendocument.",
	}
	binaryApplications = []string{
		"zip", "x-zip-compressed", "gzip", "x-gzip", "x-tar", "x-gtar", "x-bzip2", "x-xz", "zstd", "x-7z-compressed",
		"vnd.rar", "x-rar-compressed", "java-archive", "epub+zip", "vnd.android.package-archive",
		"vnd.debian.binary-package", "x-rpm", "x-iso9660-image", "x-apple-diskimage", "x-msdownload",
		"wasm", "ogg", "msword", "vnd.ms-powerpoint", "vnd.ms-fontobject",
	}
	markdownExtensions = []string{".md", ".mdx", ".markdown"}
	feedTypes          = map[string]string{"rss": "application/rss+xml", "rdf": "application/rss+xml", "feed": "application/atom+xml"}
)

// mediaTypeOf is the lower-case type in a Content-Type, or "" if it is malformed.
func mediaTypeOf(contentType string) string {
	if end := strings.IndexAny(contentType, ";,"); end >= 0 {
		contentType = contentType[:end]
	}
	mediaType := strings.ToLower(strings.TrimSpace(contentType))
	if mediaType != typeHTML && !mediaTypeSyntax.MatchString(mediaType) {
		return ""
	}
	return mediaType
}

// DeclaredBinary reports whether a Content-Type rules out text, so that no
// byte of the body need be awaited.
func DeclaredBinary(contentType string) bool { return isBinaryType(mediaTypeOf(contentType)) }

func isBinaryType(mediaType string) bool {
	if subtype, ok := strings.CutPrefix(mediaType, "application/"); ok && slices.Contains(binaryApplications, subtype) {
		return true
	}
	return slices.ContainsFunc(binaryPrefixes, func(prefix string) bool { return strings.HasPrefix(mediaType, prefix) })
}

// Classify decides what a body is from its Content-Type, its URL and its first
// HeadBytes. mediaType is the declared type, or the real one where that is
// missing or plainly wrong.
func Classify(contentType string, u weburl.URL, head []byte) (kind Kind, mediaType string) {
	declared := mediaTypeOf(contentType)
	if isBinaryType(declared) {
		return Binary, declared
	}
	if slices.Contains(unknownTypes, declared) {
		declared = ""
	}
	head = head[:min(len(head), HeadBytes)]
	if isUTF16(head, contentType) {
		head = Decode(head, contentType, Text)
	}
	head = bytes.TrimLeft(bytes.TrimPrefix(head, []byte(utf8BOM)), " \t\r\n")
	if bytes.HasPrefix(head, []byte("%PDF-")) || declared == typePDF && (len(head) == 0 || bytes.Contains(head, []byte("%PDF-"))) {
		return PDF, typePDF
	}
	extension := strings.ToLower(path.Ext(u.Path()))
	root := rootElement(head)
	if root == "" {
		if sniffed, binary := sniffBinary(head, declared); binary {
			return Binary, sniffed
		}
	}
	return classifyText(declared, extension, root, head)
}

func classifyText(declared, extension, root string, head []byte) (Kind, string) {
	declaredHTML := declared == typeHTML || declared == typeXHTML
	// A type that says nothing about text, or cannot be right for it.
	open := declared == "" || declared == typePDF
	markdownURL := slices.Contains(markdownExtensions, extension)
	feedType, isFeed := feedTypes[root]
	isFeed = isFeed && (root != "rdf" || bytes.Contains(head, []byte("purl.org/rss")))
	switch {
	case isFeed:
		return Feed, feedType
	case root == "html" && declaredHTML:
		return HTML, declared
	case root == "html" && (declared != typePlain || extension != ".txt" && !markdownURL):
		return HTML, typeHTML
	case declared == typeMarkdown, declared == "text/x-markdown",
		markdownURL && (open || declared == typePlain),
		markdownURL && declaredHTML && (bytes.HasPrefix(head, []byte("# ")) || bytes.HasPrefix(head, []byte("---"))):
		return Markdown, typeMarkdown
	case (open || declaredHTML) && startsAsJSON(head):
		return Text, "application/json"
	case declaredHTML:
		return HTML, declared
	case open && isHTMLElement(root):
		return HTML, typeHTML
	case root == "" && (declared == feedTypes["rss"] || declared == feedTypes["feed"]):
		return Feed, declared
	case !open:
		return Text, declared
	case bytes.HasPrefix(head, []byte("<?xml")):
		return Text, "application/xml"
	case extension == ".html", extension == ".htm", bytes.HasPrefix(head, []byte("<!--")) && !bytes.Contains(head, []byte("-->")):
		return HTML, typeHTML
	}
	return Text, typePlain
}

func isHTMLElement(name string) bool { return atom.Lookup([]byte(name)) != 0 }

func startsAsJSON(head []byte) bool {
	return bytes.HasPrefix(bytes.TrimLeft(head, "[ \t\r\n"), []byte("{")) &&
		bytes.HasPrefix(bytes.TrimLeft(head, "[{ \t\r\n"), []byte(`"`))
}

// rootElement is the lower-case local name of the element or doctype with
// which head starts, after any declarations and comments, or "".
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

// sniffBinary finds binary data by its control bytes. A body declared as text
// may have a few strays. A signature alone is not enough: text can start with "BM".
func sniffBinary(head []byte, declared string) (mediaType string, binary bool) {
	controls := 0
	for _, c := range head {
		// Escape is part of ISO-2022-JP and of coloured logs.
		if c < ' ' && c != 0x1b && (c < '\t' || c > '\r') {
			controls++
		}
	}
	sniffed := mediaTypeOf(http.DetectContentType(head))
	signed := sniffed != typeBinary && !strings.HasPrefix(sniffed, "text/")
	switch {
	case signed && (controls > 0 || !utf8.Valid(withoutCutRune(head))):
		if isTextType(declared) {
			return sniffed, true
		}
		return cmp.Or(declared, sniffed), true
	case isTextType(declared):
		return typeBinary, controls > 2 && controls*32 > len(head)
	}
	return cmp.Or(declared, typeBinary), controls > 0
}

func isTextType(mediaType string) bool {
	return strings.HasPrefix(mediaType, "text/") || strings.HasSuffix(mediaType, "json") ||
		strings.HasSuffix(mediaType, "xml") || strings.HasSuffix(mediaType, "javascript")
}
