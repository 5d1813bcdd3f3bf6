package sitemap

import (
	"bytes"
	"compress/gzip"
	"context"
	"errors"
	"io"
	"strings"
	"testing"
	"testing/iotest"
	"unicode/utf8"

	"github.com/drover/drover/internal/crawl/weburl"
)

var base, _ = weburl.Parse("https://a.test/list")

func list(body io.Reader) (string, error) {
	var entries []string
	_, err := Read(context.Background(), body, base, func(e Entry) {
		entry := strings.TrimPrefix(e.URL.String(), base.Origin())
		if e.Sitemap {
			entry = "map:" + entry
		}
		if e.Title != "" {
			entry += "=" + e.Title
		}
		entries = append(entries, entry)
	})
	return strings.Join(entries, " "), err
}

func zipped(text string) string {
	var out bytes.Buffer
	w, _ := gzip.NewWriterLevel(&out, gzip.BestSpeed)
	_, _ = io.WriteString(w, text)
	_ = w.Close()
	return out.String()
}

const (
	entryA = "<url><loc>https://a.test/a</loc></url>"
	urlset = "<urlset>" + entryA + "</urlset>"
)

var formats = map[string]struct{ body, want string }{
	"empty":          {"", ""},
	"gzip twice":     {zipped(zipped(urlset)), "/a"},
	"index":          {"<sitemapindex><sitemap><loc>\n /s?a=1&amp;b=2\n</loc></sitemap></sitemapindex>", "map:/s?a=1&b=2"},
	"prefixes":       {"<s:urlset><s:url><s:loc><![CDATA[/a]]></s:loc><i:image><i:loc>/i.png</i:loc></i:image><i:loc>/j</i:loc></s:url></s:urlset>", "/a"},
	"bare ampersand": {"<urlset><url><loc>/a?b=1&copy=2</loc></url></urlset>", "/a?b=1&copy=2"},
	"faults":         {"\n<?xml version='1.1'?><urlset><url><x>1 < 2\x00\xff</x></y><loc>/a</loc><url><loc>/b</loc><url><loc>/cu", "/a /b"},
	"huge text":      {"<urlset><x>" + strings.Repeat("a", 5<<20) + "</x>" + entryA, "/a"},
	"warning first":  {"<br /><b>Warning</b>: x<?xml version='1.0'?>" + urlset, "/a"},
	"legacy charset": {"<?xml version='1.0' encoding='ISO-8859-1'?><urlset><url><loc>/\xe9</loc></url></urlset>", "/%C3%A9"},
	"late charset":   {"<?xml version='1.0' encoding='ISO-8859-1'?><urlset>" + strings.Repeat(" ", 9000) + "<url><loc>/\xe9</loc></url></urlset>", "/%C3%A9"},
	"UTF-16":         {"\xff\xfe" + strings.Join(strings.Split(urlset, ""), "\x00") + "\x00", "/a"},
	"text":           {"\ufeff# pages\r\nhttps://a.test/a_(b).\r\n\r\nnoise\rhttps://a.test/b", "/a_(b). /b"},
	"RSS":            {"<rss><channel><link>/</link><item><title>A</title><link>/a</link></item><item><guid>https://a.test/b</guid></item></channel></rss>", "/a=A /b"},
	"Atom":           {`<feed xml:base="/x/"><link href="/"/><entry><link rel="edit" href="e"/><link href="a"/></entry></feed>`, "/x/a"},
	"llms.txt":       {"# Site\n\n- [Guide](/g.md): how\n- [Top](#top)\n- [API](api/llms.txt)\n", "/g.md=Guide map:/api/llms.txt=API"},
}

func TestFormats(t *testing.T) {
	for name, c := range formats {
		if got, err := list(iotest.HalfReader(strings.NewReader(c.body))); got != c.want || err != nil {
			t.Errorf("%s: got %q, %v; want %q", name, got, err, c.want)
		}
	}
}

func TestEntriesBeforeAnErrorAreDelivered(t *testing.T) {
	for name, body := range map[string]io.Reader{
		"XML":      io.MultiReader(strings.NewReader("<urlset>"+entryA+"<url><loc>/cu"), iotest.ErrReader(io.ErrUnexpectedEOF)),
		"text":     io.MultiReader(strings.NewReader("https://a.test/a\nhttps://a.test/cu"), iotest.ErrReader(io.ErrUnexpectedEOF)),
		"Markdown": io.MultiReader(strings.NewReader("# S\n[](/a)\nhttps://a.test/cu"), iotest.ErrReader(io.ErrUnexpectedEOF)),
		"nesting":  strings.NewReader("<urlset>" + entryA + strings.Repeat("<a><b>", 1000)),
	} {
		if got, err := list(body); got != "/a" || err == nil {
			t.Errorf("%s: got %q, %v", name, got, err)
		}
	}
}

func TestLimits(t *testing.T) {
	bomb := zipped("https://a.test/a\n") + strings.Repeat(zipped(strings.Repeat(" ", 1<<20)), 60)
	if got, err := list(strings.NewReader(bomb)); got != "/a" || !errors.Is(err, ErrTooLarge) {
		t.Errorf("got %q, %v", got, err)
	}
	count := 0
	_, err := Read(t.Context(), strings.NewReader(strings.Repeat("/a\n", MaxEntries+1)), base, func(Entry) { count++ })
	if count != MaxEntries || !errors.Is(err, ErrTooManyEntries) {
		t.Errorf("got %d entries, %v", count, err)
	}
	if _, err := list(strings.NewReader(zipped(zipped(zipped(zipped(urlset)))))); err == nil {
		t.Error("gzip was unwrapped without limit")
	}
}

func TestOtherFilesAreNotLists(t *testing.T) {
	for name, body := range map[string]string{
		"HTML":          "<!doctype html><title>x</title>\n\nhttps://a.test/a <a href=/b>[c](/c)</a>",
		"HTML fragment": "<meta charset=utf-8><a href=/b>b</a>",
		"JSON":          `{"error": "see https://a.test/help"}`,
		"binary":        "\x89PNG\r\n\x1a\n\x00\x00 https://a.test/a",
	} {
		if got, err := list(strings.NewReader(body)); got != "" || !errors.Is(err, ErrNotAList) {
			t.Errorf("%s: got %q, %v", name, got, err)
		}
	}
}

func TestSizeIsAfterDecompression(t *testing.T) {
	text := urlset + strings.Repeat(" ", 100_000)
	for _, body := range []string{text, zipped(text), zipped(zipped(text))} {
		if size, err := Read(t.Context(), strings.NewReader(body), base, func(Entry) {}); size != int64(len(text)) || err != nil {
			t.Errorf("got %d, %v; want %d", size, err, len(text))
		}
	}
}

func TestLongBaseIsNotAmplified(t *testing.T) {
	long, _ := weburl.Parse("https://a.test/" + strings.Repeat("d", 4000) + "/list")
	for name, body := range map[string]string{
		"XML":        "<urlset>" + strings.Repeat("<loc>a</loc>", 100_000),
		"not URLs":   "<urlset>" + strings.Repeat("<loc>tel:1</loc>", 100_000),
		"self links": "# S\n" + strings.Repeat("[a](#)\n\n", 100_000),
		"xml:base":   `<feed xml:base="` + strings.Repeat("b", 1<<20) + `">` + strings.Repeat("<entry><link>/a</link></entry>", 30_000),
	} {
		listed := 0
		size, err := Read(t.Context(), strings.NewReader(body), long, func(e Entry) { listed += len(e.URL.String()) })
		if !errors.Is(err, ErrURLsTooLong) || listed > MaxBytes || size >= int64(len(body)) {
			t.Errorf("%s: %d bytes of URLs from %d of %d, %v", name, listed, size, len(body), err)
		}
	}
}

func TestReadStopsWithItsContextOrItsTime(t *testing.T) {
	for name, body := range map[string]string{
		"XML":      urlset + strings.Repeat("<a/>", 1<<18),
		"text":     "/a\n" + strings.Repeat("](\n", 1<<18),
		"Markdown": "# S\n[](/a)" + strings.Repeat("\n", 1<<20),
	} {
		ctx, cancel := context.WithCancel(t.Context())
		size, err := Read(ctx, strings.NewReader(zipped(body)), base, func(Entry) { cancel() })
		if !errors.Is(err, context.Canceled) || size > 64<<10 {
			t.Errorf("%s: read %d bytes, %v", name, size, err)
		}
		m := &meter{timeLeft: maxParseTime}
		err = read(t.Context(), m, strings.NewReader(body), &lister{base: base, visit: func(Entry) { m.timeLeft = -1 }})
		if !errors.Is(err, ErrTooSlow) || m.size > 64<<10 {
			t.Errorf("%s: read %d bytes, %v", name, m.size, err)
		}
	}
}

func FuzzRead(f *testing.F) {
	for _, c := range formats {
		f.Add([]byte(c.body[:min(len(c.body), 300)]))
	}
	f.Fuzz(func(t *testing.T, body []byte) {
		_, _ = Read(t.Context(), bytes.NewReader(body), base, func(e Entry) {
			if e.URL.IsZero() || !utf8.ValidString(e.Title) || strings.Contains(e.Title, "\x00") {
				t.Fatalf("got %+v", e)
			}
		})
	})
}

func BenchmarkRead50000(b *testing.B) {
	body := "<urlset>" + strings.Repeat("<url><loc>https://a.test/docs/page.html</loc><lastmod>2026-01-01</lastmod></url>\n", 50_000) + "</urlset>"
	b.ReportAllocs()
	for b.Loop() {
		_, _ = Read(b.Context(), strings.NewReader(body), base, func(Entry) {})
	}
}
