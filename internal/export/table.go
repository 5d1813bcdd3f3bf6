package export

import (
	"bufio"
	"cmp"
	"encoding/csv"
	"encoding/json"
	"strconv"
	"strings"
	"time"
	"unicode"

	"github.com/drover/drover/api"
	"github.com/drover/drover/internal/crawl/oneline"
)

// jsonText encodes bytes as a JSON string without copying them first.
type jsonText []byte

func (t jsonText) MarshalText() ([]byte, error) { return t, nil }

func writeJSONL(w *bufio.Writer, _ string, src Source) error {
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false)
	return src.each(Need{Markdown: true}, func(r Record) error {
		return encoder.Encode(struct {
			api.Page
			Markdown jsonText `json:"markdown,omitzero"`
		}{r.Page, r.Markdown})
	})
}

var csvColumns = []struct {
	name  string
	value func(*api.Page) string
}{
	{"url", func(p *api.Page) string { return p.URL }},
	{"title", func(p *api.Page) string { return p.Title }},
	{"status", func(p *api.Page) string { return string(p.Status) }},
	{"statusCode", func(p *api.Page) string { return unlessZero(p.StatusCode, strconv.Itoa) }},
	{"contentType", func(p *api.Page) string { return p.ContentType }},
	{"depth", func(p *api.Page) string { return strconv.Itoa(p.Depth) }},
	{"fetchedAt", func(p *api.Page) string { return unlessZero(p.FetchedAt, timestamp) }},
	{"description", func(p *api.Page) string { return p.Description }},
	{"language", func(p *api.Page) string { return p.Language }},
	{"author", func(p *api.Page) string { return p.Author }},
	{"publishedDate", func(p *api.Page) string { return p.PublishedDate }},
	{"requestedUrl", func(p *api.Page) string { return p.RequestedURL }},
	{"canonicalUrl", func(p *api.Page) string { return p.CanonicalURL }},
	{"duplicateOf", func(p *api.Page) string { return p.DuplicateOf }},
	{"truncated", func(p *api.Page) string { return strconv.FormatBool(p.Truncated) }},
	{"noindex", func(p *api.Page) string { return strconv.FormatBool(p.NoIndex) }},
	{"contentSignal", func(p *api.Page) string { return p.ContentSignal }},
	{"change", func(p *api.Page) string { return string(p.Change) }},
	{"warning", func(p *api.Page) string { return p.Warning }},
	{"errorCode", func(p *api.Page) string { return string(cmp.Or(p.Error, &api.Error{}).Code) }},
	{"errorMessage", func(p *api.Page) string { return cmp.Or(p.Error, &api.Error{}).Message }},
	{"markdownRef", func(p *api.Page) string { return p.MarkdownRef }},
}

func unlessZero[T comparable](value T, format func(T) string) string {
	var zero T
	if value == zero {
		return ""
	}
	return format(value)
}

func timestamp(t time.Time) string { return t.UTC().Format(time.RFC3339) }

// writeCSV leaves the pages' text out, since a spreadsheet cell is too small for it.
func writeCSV(w *bufio.Writer, _ string, src Source) error {
	// Without the mark, Excel reads the file in a legacy encoding.
	_, _ = w.WriteString("\ufeff")
	table := csv.NewWriter(w)
	cells := make([]string, len(csvColumns))
	for i, column := range csvColumns {
		cells[i] = column.name
	}
	if err := table.Write(cells); err != nil {
		return err
	}
	err := src.each(Need{}, func(r Record) error {
		for i, column := range csvColumns {
			cells[i] = asText(column.value(&r.Page))
		}
		return table.Write(cells)
	})
	if err != nil {
		return err
	}
	table.Flush()
	return table.Error()
}

// asText keeps a spreadsheet from running a cell as a formula. One in a language with
// decimal commas begins a cell after each semicolon too, whatever the quotes.
func asText(cell string) string {
	parts := strings.Split(oneline.ReplaceControls(cell), ";")
	for i, part := range parts {
		start := strings.TrimLeftFunc(part, func(r rune) bool { return unicode.IsSpace(r) || r == '"' })
		if strings.IndexAny(start, "=+-@＝＋－＠") == 0 {
			parts[i] = "'" + part
		}
	}
	return strings.Join(parts, ";")
}
