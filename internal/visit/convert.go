package visit

import (
	"context"
	"strings"
	"unicode/utf8"

	"github.com/drover/drover/api"

	"github.com/drover/drover/internal/browser"
	"github.com/drover/drover/internal/convert/document"
	"github.com/drover/drover/internal/convert/extract"
	"github.com/drover/drover/internal/crawl/oneline"
	"github.com/drover/drover/internal/crawl/robots"
	"github.com/drover/drover/internal/crawl/weburl"
	"github.com/drover/drover/internal/frontier"
	"github.com/drover/drover/internal/store"
)

// Limits on what a row repeats from a site, in code points.
const (
	titleLength       = 300
	descriptionLength = 500
	fieldLength       = 200
)

// page is an answer with its text, whatever kind of document it was.
type page struct {
	answer
	extract.Document
	kind      document.Kind
	mediaType string
	// raw is the body as sent, and rendered what a browser made of it.
	raw      []byte
	rendered *browser.Result
}

func (p *page) isChallenge() bool { return p.WarningCode == api.WarningChallenge }

func (a answer) classify() (document.Kind, string) {
	kind, mediaType := document.Classify(a.Header.Get("Content-Type"), a.url, a.Body[:min(len(a.Body), document.HeadBytes)])
	if a.Declined {
		kind = document.Binary
	}
	return kind, mediaType
}

// conversionMemory is the most that converting a body of text takes.
func conversionMemory(body []byte, kind document.Kind) int64 {
	need := document.Memory(len(body), kind)
	if kind == document.HTML {
		// The search for a charset is over before extraction begins.
		need = max(need, extract.Memory(body)+int64(len(body)))
	}
	return need
}

func (t *trip) convert(ctx context.Context, a answer) (p *page, err error) {
	p = &page{answer: a, raw: a.Body}
	p.Truncated = a.Truncated // the Document's field hides the answer's
	p.kind, p.mediaType = a.classify()
	switch p.kind {
	case document.Binary:
	case document.PDF:
		err = t.convertPDF(ctx, p)
	default:
		err = t.use.compute(ctx, conversionMemory(p.Body, p.kind), func() error { return t.convertText(ctx, p) })
	}
	if err == nil && t.credentials.Secrets() != nil {
		err = t.use.compute(ctx, int64(len(p.Markdown)+len(p.HTML)), func() error {
			t.redactText(p)
			return nil
		})
	}
	return p, err
}

func (t *trip) convertText(ctx context.Context, p *page) error {
	text := t.wholeSecrets(document.Decode(p.Body, p.Header.Get("Content-Type"), p.kind), p.Truncated)
	if p.kind == document.HTML {
		return t.convertHTML(ctx, p, text)
	}
	content, err := document.Read(ctx, text, p.kind, p.url)
	p.Title, p.Markdown, p.Links, p.MoreLinks = content.Title, content.Markdown, content.Links, content.MoreLinks
	p.Truncated = p.Truncated || content.Truncated
	return err
}

func (t *trip) convertHTML(ctx context.Context, p *page, html []byte) error {
	doc, err := t.extractor.Extract(ctx, html, p.url)
	if ctx.Err() != nil {
		return ctx.Err()
	}
	if err != nil {
		return &failure{cause: api.Errorf(api.CodeUnreadable, "%s", t.credentials.Secrets().RedactString(err.Error())), url: p.url, status: p.Status}
	}
	doc.Truncated = doc.Truncated || p.Truncated
	p.Document = doc
	return nil
}

func (t *trip) convertPDF(ctx context.Context, p *page) error {
	t.lane.Enter(api.WaitConversion)
	text, err := t.PDFs.Text(ctx, p.Body, t.key, t.use.memory)
	t.lane.Leave(api.WaitConversion)
	if ctx.Err() != nil {
		return ctx.Err()
	}
	if err != nil {
		cause := api.Errorf(api.CodeUnreadable, "the PDF cannot be read: %s", t.credentials.Secrets().RedactString(err.Error()))
		if p.Truncated {
			cause = api.Errorf(api.CodeUnreadable, "the PDF is larger than DROVER_MAX_RESPONSE_BYTES (%d), and its beginning cannot be read alone", t.MaxResponseBytes)
		}
		return &failure{cause: cause, url: p.url, status: p.Status}
	}
	p.Title, p.Author, p.Markdown = text.Title, text.Author, text.Text
	p.Truncated = p.Truncated || text.Truncated
	if len(strings.TrimSpace(string(text.Text))) == 0 {
		p.Warning = "The PDF has no text; it may be scanned pictures."
		p.WarningCode = api.WarningNoText
	}
	return nil
}

// result is the row, content and links of a page.
func (t *trip) result(ctx context.Context, p *page) (frontier.Result, error) {
	header := func(name string) string { return t.credentials.Secrets().RedactString(p.Header.Get(name)) }
	noindex, nofollow := robots.Tag(p.Header["X-Robots-Tag"], robotsToken)
	final := t.shown(p.url)
	record := newRecord(t.claim, final, p.Status)
	row := &record.Page
	row.ContentType, row.Truncated, row.Warning = oneline.Shorten(p.mediaType, fieldLength), p.Truncated, oneline.Shorten(p.Warning, descriptionLength)
	row.Title, row.Description = oneline.Shorten(p.Title, titleLength), oneline.Shorten(p.Description, descriptionLength)
	row.Author, row.PublishedDate = oneline.Shorten(p.Author, fieldLength), oneline.Shorten(p.PublishedDate, fieldLength)
	row.Language, row.CanonicalURL = oneline.Shorten(p.Language, fieldLength), t.shownCanonical(p.CanonicalURL)
	row.WarningCode = p.WarningCode
	row.NoIndex = noindex || p.NoIndex
	row.ContentSignal = oneline.Shorten(header("Content-Signal"), fieldLength)
	if row.ContentSignal == "" {
		if rules := t.knownRules(p.url); rules != nil {
			row.ContentSignal = oneline.Shorten(t.credentials.Secrets().RedactString(rules.ContentSignal), fieldLength)
		}
	}
	record.ETag, record.LastModified = validator(header("ETag")), validator(header("Last-Modified"))

	result := frontier.Result{Final: final, Record: record}
	if !nofollow && !p.NoFollow {
		result.Links, result.LongLinks, record.MoreLinks = p.Links, p.LongLinks, p.MoreLinks && t.spec.FollowsLinks()
		for i, link := range result.LongLinks {
			result.LongLinks[i] = LongLink(link)
		}
	}
	if t.claim.Kind == store.Seed && !t.spec.Scrape {
		if err := t.addListings(ctx, p, &result); err != nil {
			return frontier.Result{}, err
		}
	}
	var rawCopies int64
	if t.spec.Wants(api.FormatRawData) {
		rawCopies = 2 * int64(len(p.raw))
	}
	err := t.use.compute(ctx, rawCopies, func() error {
		record.Contents = t.contents(p)
		t.concealLinks(&result)
		return nil
	})
	return result, err
}

// LongLink is the part of an over-long URL that the frontier keeps.
func LongLink(link string) string { return oneline.Shorten(link, 150) }

// validator drops an ETag or date that could not be sent back unchanged.
func validator(value string) string {
	if value != oneline.Shorten(value, fieldLength) {
		return ""
	}
	return value
}

func (t *trip) contents(p *page) (contents []store.Content) {
	add := func(format api.Format, data []byte, binary bool) {
		if t.spec.Wants(format) {
			contents = append(contents, store.NewContent(format, data, binary))
		}
	}
	if p.kind != document.Binary {
		add(api.FormatMarkdown, p.Markdown, false)
		if t.spec.Wants(api.FormatLinks) {
			links, _ := t.concealAll(p.Links) // the frontier tells of those that are too long
			add(api.FormatLinks, linkList(links), false)
		}
	}
	if p.HTML != nil {
		add(api.FormatHTML, p.HTML, false)
	}
	if t.spec.Wants(api.FormatRawData) {
		raw := t.credentials.Redact(t.wholeSecrets(p.raw, p.Truncated))
		add(api.FormatRawData, raw, p.kind == document.Binary || p.kind == document.PDF || !utf8.Valid(raw))
	}
	if p.rendered != nil {
		add(api.FormatScreenshot, p.rendered.Screenshot, true)
		add(api.FormatPDF, p.rendered.PDF, true)
		for _, picture := range p.rendered.ActionScreenshots {
			content := store.NewContent(api.FormatScreenshot, picture, true)
			content.Action = true
			contents = append(contents, content)
		}
	}
	return contents
}

func linkList(links []weburl.URL) (list []byte) {
	for _, link := range links {
		list = append(append(list, link.String()...), '\n')
	}
	return list
}
