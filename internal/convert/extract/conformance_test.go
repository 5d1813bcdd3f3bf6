//go:build conformance

package extract

import (
	"bytes"
	"slices"
	"strings"
	"testing"

	"github.com/andybalholm/cascadia"
	"golang.org/x/net/html"

	"github.com/drover/drover/internal/convert/extract/corpus"
	"github.com/drover/drover/internal/crawl/weburl"
)

// contentOf selects each manual's own content element.
var contentOf = map[string]string{
	"postgresql-doc-15": "body > div:not(.navheader):not(.navfooter)",
	"python3.11-doc":    "div.body",
	"python-django-doc": "#yui-main",
	"openjdk-17-doc":    "main",
}

// TestManualsHaveNoHoles parses the Markdown back, and looks in it for the text
// of each code block, table row and paragraph of the page's content element.
func TestManualsHaveNoHoles(t *testing.T) {
	kinds := map[string]cascadia.Selector{
		"code blocks": cascadia.MustCompile("pre"),
		"table rows":  cascadia.MustCompile("tr, .summary-table > .col-last"),
		"paragraphs":  cascadia.MustCompile("p:not(nav p), div.block"),
	}
	for name, folder := range corpus.Manuals {
		pages, err := corpus.Folder(folder)
		if err != nil {
			t.Fatal(err)
		}
		content, total, kept := cascadia.MustCompile(contentOf[name]), map[string]int{}, map[string]int{}
		for _, p := range pages {
			source, err := html.Parse(strings.NewReader(p.HTML))
			if err != nil {
				t.Fatal(err)
			}
			found := lettersOf(parseBack(t, convert(t, Options{}, p.HTML).Markdown))
			for _, root := range content.MatchAll(source) {
				for kind, selector := range kinds {
					for _, n := range selector.MatchAll(root) {
						total[kind]++
						if strings.Contains(found, lettersOf(n)) {
							kept[kind]++
						} else if total[kind]-kept[kind] <= 5 {
							t.Logf("%s: %s lacks %.70q", name, p.URL, lettersOf(n))
						}
					}
				}
			}
		}
		for kind := range kinds {
			t.Logf("%s, %d pages: %d of %d %s", name, len(pages), kept[kind], total[kind], kind)
			if 1000*kept[kind] < 995*total[kind] || total[kind] == 0 {
				t.Errorf("%s: fewer than 99.5%% of the %s survive", name, kind)
			}
		}
	}
}

// TestRealPagesParseBack checks that goldmark finds all the letters of each page's
// cleaned HTML in its Markdown, no markup left over as text, and only absolute links.
func TestRealPagesParseBack(t *testing.T) {
	pages, err := corpus.WCXB()
	if err != nil {
		t.Fatal(err)
	}
	e, links := extractor(t, Options{CleanHTML: true}), cascadia.MustCompile("a[href]:not([role]), img")
	for _, p := range pages {
		doc, err := e.Extract(t.Context(), []byte(p.HTML), p.Address())
		if err != nil {
			t.Fatal(err)
		}
		cleaned, err := html.Parse(bytes.NewReader(doc.HTML))
		if err != nil {
			t.Fatal(err)
		}
		parsed := parseBack(t, doc.Markdown)
		relabelled := bytes.Contains(doc.Markdown, []byte("[^1]")) // a note labelled "a" gets a number
		if got, want := len(lettersOf(parsed)), len(lettersOf(cleaned)); got > want || got < want && (!relabelled || 100*got < 99*want) {
			t.Errorf("%s: %d bytes of letters, want %d", p.URL, got, want)
		}
		got, want := textOf(parsed), textOf(cleaned)
		for _, sign := range "*`~[|#" {
			if strings.Count(got, string(sign)) > strings.Count(want, string(sign)) {
				t.Errorf("%s: a %c of the markup is read as text", p.URL, sign)
			}
		}
		for _, link := range links.MatchAll(parsed) {
			if scheme, _, _ := strings.Cut(link.Attr[0].Val, ":"); !slices.Contains([]string{"http", "https", "mailto", "tel"}, scheme) {
				t.Errorf("%s: a link to %.80q", p.URL, link.Attr[0].Val)
			}
		}
	}
}

func BenchmarkCorpus(b *testing.B) {
	bench := func(name string, read func() ([]corpus.Page, error)) {
		b.Run(name, func(b *testing.B) {
			pages, err := read()
			if err != nil {
				b.Fatal(err)
			}
			sources, addresses := make([][]byte, len(pages)), make([]weburl.URL, len(pages))
			for i, p := range pages {
				sources[i], addresses[i] = []byte(p.HTML), p.Address()
			}
			e, i := extractor(b, Options{}), 0
			b.ReportAllocs()
			for b.Loop() {
				if _, err := e.Extract(b.Context(), sources[i], addresses[i]); err != nil {
					b.Fatal(err)
				}
				i = (i + 1) % len(pages)
			}
		})
	}
	bench("wcxb", corpus.WCXB)
	for name, folder := range corpus.Manuals {
		bench(name, func() ([]corpus.Page, error) { return corpus.Folder(folder) })
	}
}
