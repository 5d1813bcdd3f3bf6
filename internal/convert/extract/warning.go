package extract

import (
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/drover/drover/api"
	"github.com/drover/drover/internal/convert/document"
	"github.com/drover/drover/internal/convert/extract/dom"
	"github.com/drover/drover/internal/convert/extract/view"
)

// The most text, in bytes, that a challenge page and an empty shell show. A page
// that only writes about such things has more.
const (
	longestChallenge = 1000
	longestShell     = 200
)

var (
	// challengeTitles are whole titles, less their closing punctuation.
	challengeTitles = []string{
		"just a moment", "attention required! | cloudflare", "one more step", "checking your browser", "ddos-guard",
		"pardon our interruption", "access to this page has been denied", "robot check", "robot or human",
		"are you a robot", "are you human", "human verification", "bot verification", "client challenge",
		"vercel security checkpoint", "making sure you're not a bot", "verifying you are human",
	}
	// challengePhrases are what such a page says to its reader.
	challengePhrases = []string{
		"checking your browser before", "checking if the site connection is secure", "verify you are human",
		"verifying you are human", "verify that you are human", "verify you are a human", "confirm you are a human",
		"enable javascript and cookies to continue", "complete the security check", "unusual traffic from your",
		"make sure you're not a robot", "verify that you're not a robot", "incapsula incident id",
		"please enable js and disable any ad blocker", "we are verifying your browser",
	}
	// challengeMarks are in the ids and script addresses of challenge pages, and not of the pages they protect.
	challengeMarks = []string{
		"challenge-form", "challenge-running", "challenge-error-text", "cf-challenge", "cf-browser-verification",
		"/orchestrate/", "px-captcha", "captcha-delivery.com", "anubis_challenge", "sec-if-cpt-container",
	}
	// mountPoints are the ids and tags of the elements that frameworks render into.
	mountPoints = []string{"root", "app", "__next", "__nuxt", "___gatsby", "app-root", "svelte", "react-root", "q-app", "application"}
)

// warning gives the most important reason why doc may mislead.
func warning(page *view.Page, h *head, doc *document.Document, unmatched string) document.Warning {
	var text pageText
	short := len(doc.Markdown) < 4*longestChallenge // with room for URLs
	if short {
		text, short = shortText(page)
	}
	switch {
	case short && isChallenge(page, h, text):
		return document.Warning{Code: api.WarningChallenge, Message: "This is a bot challenge page, not the site's content."}
	case short && doc.Refresh.IsZero() && isShell(page, h, text):
		return document.Warning{Code: api.WarningNeedsBrowser, Message: "The page is an empty shell that JavaScript fills in; fetch it with options.jsRender."}
	case unmatched != "":
		return document.Warning{Code: api.WarningSelectorUnmatched, Message: unmatched + " matched nothing on this page, and was ignored."}
	case doc.Truncated:
		return document.Warning{Code: api.WarningTruncated, Message: "The page is too large to convert whole; some of its text or URLs were left out."}
	case doc.MoreLinks && len(doc.Links)+len(doc.LongLinks) == document.MaxLinks:
		return document.Warning{Code: api.WarningTooManyLinks, Message: fmt.Sprintf("The page has more than %d links; the rest were not read.", document.MaxLinks)}
	case doc.MoreLinks:
		return document.Warning{Code: api.WarningTooManyLinks, Message: "The page's links are too many or too long; some were not read."}
	case page.TooDeep:
		return document.Warning{Code: api.WarningTooDeep, Message: fmt.Sprintf("The page nests elements more than %d deep; the text is kept, but not the deeper structure.", dom.MaxDepth)}
	}
	return document.Warning{}
}

// pageText is all the text of a short page, chrome included, in lower case.
type pageText struct{ shown, noscript string }

// shortText reports false for a page with more text than a challenge has.
func shortText(page *view.Page) (pageText, bool) {
	length := 0
	noscriptEnd := dom.ID(0)
	parts := make([]dom.ID, 0, 128)
	for n := dom.ID(1); n < page.End(0); n++ {
		switch page.Tag(n) {
		case dom.Script, dom.Style, dom.Title, dom.SVG, dom.Template, dom.Iframe:
			n = page.End(n) - 1
		case dom.Noscript:
			parts = append(parts, n)
		case dom.Text:
			if page.Nodes[n].Blank {
				continue
			}
			length += len(strings.TrimSpace(page.Text(n)))
			if length > longestChallenge {
				return pageText{}, false
			}
			parts = append(parts, n)
		}
	}
	shown := make([]byte, 0, 2*longestChallenge)
	noscript := make([]byte, 0, longestShell)
	for _, n := range parts {
		switch {
		case page.Tag(n) == dom.Noscript:
			noscriptEnd = page.End(n)
		case n < noscriptEnd:
			noscript = appendPlain(noscript, page.Text(n))
		default:
			shown = appendPlain(shown, page.Text(n))
		}
	}
	return pageText{string(shown), string(noscript)}, true
}

// appendPlain appends the words of text in lower case, with straight apostrophes and single spaces.
func appendPlain(dst []byte, text string) []byte {
	spaced := true
	for _, r := range text {
		if unicode.IsSpace(r) {
			spaced = true
			continue
		}
		if spaced && len(dst) > 0 {
			dst = append(dst, ' ')
		}
		if r == '’' {
			r = '\''
		}
		dst = utf8.AppendRune(dst, unicode.ToLower(r))
		spaced = false
	}
	return dst
}

func plain(text string) string { return string(appendPlain(nil, text)) }

func containsAny(text string, parts []string) bool {
	return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(text, part) })
}

// isChallenge needs two signs, or one and next to nothing else on the page.
func isChallenge(page *view.Page, h *head, text pageText) bool {
	titled := slices.Contains(challengeTitles, strings.TrimRight(plain(h.title[:min(len(h.title), maxFieldBytes)]), ".…!?"))
	said := containsAny(text.shown, challengePhrases) || containsAny(text.noscript, challengePhrases)
	if !titled && !said && len(text.shown) > longestShell {
		return false
	}
	marked := false
	for n := range page.End(0) {
		if len(page.Attributes(n)) > 0 {
			marked = marked || containsAny(page.Attr(n, dom.AttrID), challengeMarks) || containsAny(page.Attr(n, dom.AttrSrc), challengeMarks)
		}
	}
	if marked && titled || marked && said || titled && said {
		return true
	}
	active := h.scripts > 0 || h.refresh != "" || page.Find(0, dom.Iframe) != 0
	return (marked || titled && active || said && h.article == 0 && page.Find(0, dom.Main) == 0 && (active || page.Find(0, dom.A) == 0)) &&
		len(text.shown) <= longestShell
}

// isShell recognises a page that has scripts and next to no text, and that waits for them.
func isShell(page *view.Page, h *head, text pageText) bool {
	if h.scripts == 0 || len(text.shown) > longestShell {
		return false
	}
	for n := range page.End(0) {
		if page.Tag(n) != dom.Text && isEmptyMountPoint(page, n) {
			return true
		}
	}
	shown := strings.TrimRight(text.shown, ".… ")
	if shown == "" || shown == "loading" || shown == "please wait" {
		return page.Find(0, dom.Frame) == 0 && page.Find(0, dom.Iframe) == 0 && (shown != "" || page.Find(0, dom.Img) == 0)
	}
	const longestName = 40 // of the site, which even a shell may show
	asks := func(s string) bool {
		return strings.Contains(s, "javascript") && containsAny(s, []string{"enable", "turn on", "requires", "required"})
	}
	return asks(text.noscript) && len(shown) <= longestName || asks(shown) && h.heading == 0
}

func isEmptyMountPoint(page *view.Page, n dom.ID) bool {
	const mostNodes = 12 // room for a spinner
	if page.End(n)-n > mostNodes || !slices.Contains(mountPoints, page.Attr(n, dom.AttrID)) && page.Name(n) != "app-root" {
		return false
	}
	text := plain(page.InnerText(n))
	return text == "" || strings.HasPrefix(text, "loading")
}
