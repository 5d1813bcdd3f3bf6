package markdown

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/drover/drover/internal/convert/document"
	"github.com/drover/drover/internal/crawl/weburl"
)

var base, _ = weburl.Parse("https://a.test/docs/")

func paths(urls []weburl.URL) string {
	return strings.ReplaceAll(strings.Trim(fmt.Sprint(urls), "[]"), base.Origin(), "")
}

func TestAFileIsKeptAsItIs(t *testing.T) {
	const file = "# Tides\n\n[Next](next.md)\n"
	if _, match := recognize(document.Sample{Declared: "text/html", Extension: ".md", Head: []byte(file)}); match != document.Likely {
		t.Errorf("sent as HTML, its match is %v", match)
	}
	doc, err := convert(t.Context(), document.Input{Body: []byte(file), URL: base})
	if err != nil || string(doc.Markdown) != file || doc.Title != "Tides" || paths(doc.Links) != "/docs/next.md" {
		t.Errorf("got %+v, %v", doc, err)
	}
}

func TestLinks(t *testing.T) {
	filler := strings.Repeat("Some words.\n\n", 3000)
	for text, want := range map[string]string{
		`[a](a.md) [again](a.md#x) [b](<b c> "t") [c](c\(1\)?x=1&amp;y) [m](mailto:a@b.test)`:             "/docs/a.md /docs/b%20c /docs/c(1)?x=1&y",
		"[![logo](i.png)](/home) `[no](code)`\n\n    [no](indented)":                                      "/home",
		"See https://a.test/bare, <https://a.test/auto> and <a href='/html'>this</a>.":                    "/bare /auto /html",
		"[far][r] and a note[^1]\n\n" + filler + "[r]: /far\n[^1]: Ibid.\n":                               "/far",
		"```\n" + filler + "[no](code)\n```\n[yes](/after)":                                               "/after",
		"- ```\n" + strings.Repeat("  [no](code)\n", 3000) + "  ```\n\n" + filler + "[yes](/after-list)":  "/after-list",
		"> ```\n" + strings.Repeat("> [no](code)\n", 3000) + "> ```\n\n" + filler + "[yes](/after-quote)": "/after-quote",
	} {
		if got := paths(linksIn([]byte(text), base)); got != want {
			t.Errorf("%.60q gives %q; want %q", text, got, want)
		}
	}
}

func TestSlowMarkdownEnds(t *testing.T) {
	var found []weburl.URL
	text := "[a](/first)\n\n" + strings.Repeat("[a](", 1<<20)
	err := scanLinks(strings.NewReader(text), base, 0, new(weburl.NewBudget(len(text))), func(link document.Link) error {
		found = append(found, link.URL)
		return nil
	})
	if !errors.Is(err, errTooSlow) || paths(found) != "/first" {
		t.Errorf("got %v, %v", found, err)
	}
}

func TestTitle(t *testing.T) {
	for text, want := range map[string]string{
		"## Menu\n# The *real* `a_b` \\& [c](d)": "The real a_b & c", "Setext\n===": "Setext", "```\n# comment\n```\n## Second": "Second",
		"---\ntitle: \"Front\"\n---\n# Other": "Front", "---\nid: 1\n---\nwords": "",
	} {
		if got := titleOf([]byte(text)); got != want {
			t.Errorf("titleOf(%q) = %q", text, got)
		}
	}
}

func BenchmarkLinks(b *testing.B) {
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
	links, _ := distinctLinks(context.Background(), markdown, base)
	return links
}
