package robots

import (
	"bytes"
	"cmp"
	"strconv"
	"strings"
	"time"
	"unicode"

	utf "golang.org/x/text/encoding/unicode"

	"github.com/drover/drover/internal/crawl/oneline"
)

// MaxBytes is how much of a robots.txt is read. RFC 9309 asks for 500 KiB or more.
const MaxBytes = 1 << 20

const (
	maxCrawlDelay = time.Hour
	maxQuoted     = 300
)

// audience says whom a run of User-agent lines names.
type audience struct {
	us, anyone bool
	// closed is set once the run has been followed by a line that it governs.
	closed bool
}

// group gathers all the groups of one audience.
type group struct {
	rules  []rule
	delay  time.Duration
	signal string
}

type parser struct {
	token          string
	ours, everyone group
	named          bool
	// Only Allow and Disallow end a group (RFC 9309, section 2.2.4), but a
	// Crawl-delay is meant for the agents just above it.
	forRules, forExtensions audience
	sitemaps                []string
	listed                  map[string]bool
}

// Parse reads the rules for the crawler with the given product token. Lines
// that it does not understand are ignored, so an HTML page allows everything.
func Parse(body []byte, token string) *Rules {
	// A line before any group speaks to all, unless it is a rule.
	p := parser{token: token, listed: map[string]bool{}, forExtensions: audience{anyone: true, closed: true}}
	for line := range bytes.FieldsFuncSeq(content(body), func(r rune) bool { return r == '\n' || r == '\r' }) {
		line, _, _ = bytes.Cut(line, []byte("#"))
		if key, value, ok := bytes.Cut(line, []byte(":")); ok {
			p.record(strings.ToLower(string(bytes.TrimSpace(key))), string(bytes.Trim(value, " \t\x00")))
		}
	}
	chosen := p.everyone
	if p.named {
		chosen = p.ours
	}
	rules := &Rules{CrawlDelay: chosen.delay, Sitemaps: p.sitemaps, ContentSignal: cmp.Or(chosen.signal, p.everyone.signal)}
	rules.index(chosen.rules)
	return rules
}

// content is the part of body to parse, without a byte order mark.
func content(body []byte) []byte {
	cut := len(body) >= MaxBytes
	body = body[:min(len(body), MaxBytes)]
	if bytes.HasPrefix(body, []byte("\xff\xfe")) || bytes.HasPrefix(body, []byte("\xfe\xff")) {
		if decoded, err := utf.UTF16(utf.LittleEndian, utf.ExpectBOM).NewDecoder().Bytes(body); err == nil {
			body = decoded
		}
	}
	if cut {
		// Half a rule would match more than the whole.
		body = body[:bytes.LastIndexAny(body, "\r\n")+1]
	}
	// Files are seen with only the first bytes of the mark.
	for _, mark := range []byte("\ufeff") {
		if len(body) == 0 || body[0] != mark {
			break
		}
		body = body[1:]
	}
	return body
}

func (p *parser) record(key, value string) {
	switch key {
	case "user-agent", "useragent", "user agent":
		p.addAgent(value)
	case "allow", "disallow":
		p.forExtensions.closed = true
		p.apply(&p.forRules, func(g *group) {
			if value != "" {
				g.rules = append(g.rules, newRule(key == "allow", value))
			}
		})
	case "crawl-delay":
		p.apply(&p.forExtensions, func(g *group) { g.delay = max(g.delay, parseDelay(value)) })
	case "content-signal":
		p.apply(&p.forExtensions, func(g *group) { g.signal = cmp.Or(g.signal, quote(value)) })
	case "sitemap":
		if value != "" && !p.listed[value] {
			p.listed[value] = true
			p.sitemaps = append(p.sitemaps, strings.ToValidUTF8(value, "\ufffd"))
		}
	}
}

func (p *parser) addAgent(value string) {
	// "Drover/1.0" names the token "Drover".
	product := value
	if end := strings.IndexFunc(value, func(r rune) bool { return !unicode.IsLetter(r) && r != '-' && r != '_' }); end >= 0 {
		product = value[:end]
	}
	us := product != "" && strings.EqualFold(product, p.token)
	anyone := value == "*" || strings.HasPrefix(value, "* ") || strings.HasPrefix(value, "*\t")
	p.named = p.named || us
	for _, a := range []*audience{&p.forRules, &p.forExtensions} {
		if a.closed {
			*a = audience{}
		}
		a.us = a.us || us
		a.anyone = a.anyone || anyone
	}
}

func (p *parser) apply(a *audience, change func(*group)) {
	a.closed = true
	if a.us {
		change(&p.ours)
	}
	if a.anyone {
		change(&p.everyone)
	}
}

func newRule(allow bool, value string) rule {
	r := rule{pattern: NewPattern(value), verdict: verdict{allow: allow, line: "Disallow: " + quote(value)}}
	r.rank = 2 * r.pattern.length()
	if allow {
		r.line = "Allow: " + quote(value)
		r.rank++
	}
	return r
}

func parseDelay(value string) time.Duration {
	seconds, err := strconv.ParseFloat(strings.Replace(value, ",", ".", 1), 64)
	if err != nil || !(seconds > 0) {
		return 0
	}
	return time.Duration(min(seconds, maxCrawlDelay.Seconds()) * float64(time.Second))
}

// quote makes a value fit to store and show: short, valid and printable.
func quote(value string) string {
	if len(value) > maxQuoted {
		value = strings.ToValidUTF8(value[:maxQuoted], "") + "…"
	}
	return oneline.ReplaceControls(value)
}
