package document

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"
	"unicode/utf8"

	"pgregory.net/rapid"

	"github.com/drover/drover/internal/crawl/weburl"
)

var base, _ = weburl.Parse("https://a.test/docs/")

func paths(urls []weburl.URL) string {
	return strings.ReplaceAll(strings.Trim(fmt.Sprint(urls), "[]"), base.Origin(), "")
}

func TestClassify(t *testing.T) {
	const octets = "application/octet-stream"
	for _, c := range []struct{ contentType, path, head, want string }{
		{"TEXT/HTML; charset=x", "a", "words", "HTML text/html"},
		{"text/html", "a", "", "HTML text/html"},
		{"text/html", "a", "<title>A\x00\x00\x00B</title>", "HTML text/html"},
		{"", "a", "\ufeff\n<!-- c --><meta charset=utf-8>", "HTML text/html"},
		{"", "a", "\xff\xfe<\x00p\x00>\x00", "HTML text/html"},
		{"application/pdf", "a.pdf", "<!DOCTYPE html>", "HTML text/html"},
		{"application/xml", "a", "<?xml version='1.0'?><html>", "HTML text/html"},
		{"text/plain", "a", "<html>", "HTML text/html"},
		{"text/plain", "a.txt", "<html>", "text text/plain"},
		{"text/plain", "a", "<b> means bold", "text text/plain"},
		{"text/plain", "a", strings.Repeat("prose ", 50) + "\x00", "text text/plain"},
		{"", "a", "BMW and ID3 tags", "text text/plain"},
		{"text/html", "a", `[{"a": 1}]`, "text application/json"},
		{"application/x-yaml", "a", "a: 1", "text application/x-yaml"},
		{"", "a", "<?xml version='1.0'?><urlset>", "text application/xml"},
		{"text/plain", "A.MD", "words", "Markdown text/markdown"},
		{octets, "a.md", "<p align=center>", "Markdown text/markdown"},
		{"text/html", "a.md", "<!doctype html>", "HTML text/html"},
		{"text/xml", "a", "<?xml version='1.0'?>\n<rss version='2.0'>", "feed application/rss+xml"},
		{"text/html", "a", "%PDF-1.7", "PDF application/pdf"},
		{octets, "a.md", "PK\x03\x04\x00\x00", "binary application/zip"},
		{"text/html", "a", "\x89PNG\r\n\x1a\n", "binary image/png"},
		{"text/plain", "a", "\x7fELF\x02\x01\x01\x00\x00", "binary " + octets},
		{"audio/mpeg", "a", "", "binary audio/mpeg"},
	} {
		u, _ := base.Resolve(c.path)
		if kind, mediaType := Classify(c.contentType, u, []byte(c.head)); kind.String()+" "+mediaType != c.want {
			t.Errorf("Classify(%q, %q, %q) = %v %s; want %s", c.contentType, c.path, c.head, kind, mediaType, c.want)
		}
	}
	if !DeclaredBinary("Application/Zip; x=1") || DeclaredBinary(octets) || DeclaredBinary("application/pdf") {
		t.Error("DeclaredBinary must hold for archives, and not for what may be readable")
	}
}

func TestDecode(t *testing.T) {
	padding := "<!--" + strings.Repeat(" ", 5000) + "-->"
	for name, c := range map[string]struct{ contentType, body, suffix string }{
		"mark over header": {"text/html; charset=koi8-r", "\ufeffé", "é"},
		"UTF-16":           {"", "\xfe\xff\x00\xe9", "é"},
		"header over meta": {`text/html; charset="windows-1251"`, "<meta charset=utf-8>\xcf", "П"},
		"unknown header":   {"text/html; charset=none", "<meta charset=cp1251>\xcf", "П"},
		"late meta":        {"", padding + "<META CONTENT='text/html; CHARSET=Shift_JIS' HTTP-EQUIV=Content-Type>\x93\xfa", "日"},
		"meta in comment":  {"", "<!-- <meta charset=koi8-r> -->é", "é"},
		"meta says UTF-16": {"", "<meta charset=utf-16>é", "é"},
		"seven bits":       {"", "<meta charset=iso-2022-jp>\x1b$BF|\x1b(B", "日"},
		"XML":              {"", "<?xml version='1.0' encoding='windows-1251'?>\xcf", "П"},
		"late UTF-8":       {"", padding + "é", "é"},
		"late legacy":      {"", padding + "caf\xe9", "café"},
		"cut character":    {"", "日\xe6\x9c", "日"},
		"stray byte":       {"", "é\xff.", "é\ufffd."},
	} {
		got := string(Decode([]byte(c.body), c.contentType, HTML))
		if !strings.HasSuffix(got, c.suffix) || strings.HasPrefix(got, "\ufeff") {
			t.Errorf("%s: got %q", name, got[max(0, len(got)-40):])
		}
	}
}

func TestDecodeLeavesUTF8InPlace(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		body := []byte("x" + rapid.String().Draw(t, "text"))
		if got := Decode(body, "", Text); !bytes.Equal(got, body) || &got[0] != &body[0] {
			t.Fatalf("got %q", got)
		}
	})
}

func TestMarkdownLinks(t *testing.T) {
	filler := strings.Repeat("Some words.\n\n", 3000)
	for text, want := range map[string]string{
		`[a](a.md) [again](a.md#x) [b](<b c> "t") [c](c\(1\)?x=1&amp;y) [m](mailto:a@b.test)`: "/docs/a.md /docs/b%20c /docs/c(1)?x=1&y",
		"[![logo](i.png)](/home) `[no](code)`\n\n    [no](indented)":                          "/home",
		"See https://a.test/bare, <https://a.test/auto> and <a href='/html'>this</a>.":        "/bare /auto /html",
		"[far][r] and a note[^1]\n\n" + filler + "[r]: /far\n[^1]: Ibid.\n":                   "/far",
		"```\n" + filler + "[no](code)\n```\n[yes](/after)":                                   "/after",
	} {
		if got := paths(linksIn([]byte(text), base)); got != want {
			t.Errorf("%.60q gives %q; want %q", text, got, want)
		}
	}
}

func TestSlowMarkdownEnds(t *testing.T) {
	var found []weburl.URL
	text := "[a](/first)\n\n" + strings.Repeat("[a](", 1<<20)
	err := scanMarkdown(strings.NewReader(text), base, 0, new(weburl.NewBudget(len(text))), func(link Link) error {
		found = append(found, link.URL)
		return nil
	})
	if !errors.Is(err, errTooSlow) || paths(found) != "/first" {
		t.Errorf("got %v, %v", found, err)
	}
}

func TestMarkdownTitle(t *testing.T) {
	for text, want := range map[string]string{
		"## Menu\n# The *real* `a_b` \\& [c](d)": "The real a_b & c", "Setext\n===": "Setext", "```\n# comment\n```\n## Second": "Second",
		"---\ntitle: \"Front\"\n---\n# Other": "Front", "---\nid: 1\n---\nwords": "",
	} {
		if got := MarkdownTitle([]byte(text)); got != want {
			t.Errorf("MarkdownTitle(%q) = %q", text, got)
		}
	}
}

const rss = `<rss><channel><title>News &amp; views</title><image><title>Logo</title></image><description>Daily</description>
<item><title>One [draft]</title><media:title>No</media:title><link>/one</link><pubDate>1 Jan 2027</pubDate>
<description>&lt;p&gt;Tides &lt;b&gt;rise&lt;/b&gt;.&lt;script&gt;x()&lt;/script&gt;</description></item>
<item><description>No link</description></item><item><title>Cut`

func TestFeedMarkdown(t *testing.T) {
	title, markdown, links, err := feedOf([]byte(rss), base)
	want := "# News & views\n\nDaily\n\n- [One \\[draft\\]](https://a.test/one) (1 Jan 2027): Tides rise.\n- No link\n"
	if err != nil || title != "News & views" || string(markdown) != want || paths(links) != "/one" {
		t.Errorf("got %q, %q, %v, %v", title, markdown, links, err)
	}
	_, markdown, _, err = feedOf([]byte(`<feed><entry><link href="a"/><content type="xhtml"><div><p>A</p><p>B</p></div></content></entry></feed>`), base)
	if err != nil || string(markdown) != "- [https://a.test/docs/a](https://a.test/docs/a): A B\n" {
		t.Errorf("got %q, %v", markdown, err)
	}
	if _, _, _, err := feedOf([]byte("<other/>"), base); err == nil {
		t.Error("other XML passed as a feed")
	}
}

func FuzzDocument(f *testing.F) {
	f.Add([]byte(rss), "text/xml")
	f.Add([]byte("---\ntitle: a\n---\n# [a](b) <meta charset=gbk>\xff\n[c]: /d"), "text/html; charset=utf-16")
	f.Fuzz(func(t *testing.T, body []byte, contentType string) {
		kind, mediaType := Classify(contentType, base, body)
		text := Decode(body, contentType, kind)
		linksIn(text, base)
		title, markdown, _, _ := feedOf(text, base)
		if mediaType == "" || !utf8.Valid(text) || !utf8.Valid(markdown) || !utf8.ValidString(title+MarkdownTitle(text)) {
			t.Fatalf("got %q, %q, %q", mediaType, text, markdown)
		}
	})
}

func BenchmarkClassifyAndDecode(b *testing.B) {
	body := []byte("<!doctype html><meta charset=utf-8>" + strings.Repeat("<p>Some ordinary words.</p>\n", 1000) + "é")
	b.SetBytes(int64(len(body)))
	for b.Loop() {
		kind, _ := Classify("text/html", base, body)
		Decode(body, "text/html", kind)
	}
}

func BenchmarkMarkdownLinks(b *testing.B) {
	for name, unit := range map[string]string{"list": "- [Guide](/guide.md): how\n", "unclosed": "[a](", "quotes": "> ", "emphasis": "*a_ ]("} {
		text := []byte(strings.Repeat(unit, 1<<20/len(unit)))
		b.Run(name, func(b *testing.B) {
			b.SetBytes(int64(len(text)))
			for b.Loop() {
				linksIn(text, base)
			}
		})
	}
}

func linksIn(markdown []byte, base weburl.URL) []weburl.URL {
	links, _ := markdownLinks(context.Background(), markdown, base)
	return links
}

func feedOf(text []byte, base weburl.URL) (title string, markdown []byte, links []weburl.URL, err error) {
	feed, err := readFeed(context.Background(), text, base)
	return feed.Title, feed.Markdown, feed.Links, err
}
